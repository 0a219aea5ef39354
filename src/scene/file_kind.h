/* Tells what a file is by its first bytes, for the message when it is of the wrong kind. */
#ifndef TALUS_SCENE_FILE_KIND_H
#define TALUS_SCENE_FILE_KIND_H

#include <stddef.h>

/* Such as "a JPEG image"; NULL for plain text, and for what is not known. */
const char *tl_file_kind(const char *bytes, size_t length);

#endif
