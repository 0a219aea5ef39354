/* The files of scenes/examples, built into the program so that it needs no installed folder. */
#ifndef TALUS_CLI_EXAMPLE_FILES_H
#define TALUS_CLI_EXAMPLE_FILES_H

#include <stddef.h>
#include <string.h>

typedef struct tl_example_file {
    const char *name;
    const char *bytes; /* followed by a NUL */
    size_t length;
} tl_example_file;

extern const tl_example_file tl_example_files[];
extern const size_t tl_example_file_count;

/* The length of a scene's name without its ".yaml"; 0 for any other file. */
static inline size_t tl_example_name_length(const tl_example_file *file)
{
    const char *extension = strrchr(file->name, '.');
    const int scene = extension != NULL && strcmp(extension, ".yaml") == 0;
    return scene ? (size_t)(extension - file->name) : 0;
}

#endif
