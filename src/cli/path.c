/* talus path: where the files that were installed with this program are. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/buffer.h"
#include "cli/command.h"
#include "cli/console.h"
#include "cli/installed.h"

#define NAMES "plugin|manual|examples|python|documents"

typedef struct part {
    const char *name;
    const tl_installed_folder *folder;
    const char *file;  /* that tells the folder from any other of its name */
    const char *built; /* its folder before it is installed, from the program's; or NULL */
} part;

static const part PARTS[] = {
    {"plugin", &tl_installed_plugin, "libtalus_zstd.so", "plugin"},
    {"manual", &tl_installed_manual, "man1/talus.1", NULL},
    {"examples", &tl_installed_examples, "dam-break.yaml", NULL},
    {"python", &tl_installed_python, "pyproject.toml", NULL},
    {"documents", &tl_installed_documents, "output.md", NULL},
};

/* Packagers compress manuals and documents. */
static bool holds(const char *folder, const char *file)
{
    tl_buffer path = {0};
    tl_buffer_print(&path, "%s/%s", folder, file);
    bool found = access(path.bytes, F_OK) == 0;
    tl_buffer_append_text(&path, ".gz");
    found = found || access(path.bytes, F_OK) == 0;
    tl_buffer_free(&path);
    return found;
}

static bool print_if_there(const char *start, const char *rest, const char *file)
{
    tl_buffer path = {0};
    tl_buffer_print(&path, "%s/%s", start, rest);
    char *folder = realpath(path.bytes, NULL);
    const bool found = folder != NULL && holds(folder, file);
    if (found) {
        tl_console_print("%s\n", folder);
    }
    free(folder);
    tl_buffer_free(&path);
    return found;
}

static bool print_if_near_program(const part *wanted)
{
    char *program = realpath("/proc/self/exe", NULL);
    if (program == NULL) {
        return false;
    }
    *strrchr(program, '/') = '\0';
    const bool found =
        (wanted->built != NULL && print_if_there(program, wanted->built, wanted->file)) ||
        print_if_there(program, wanted->folder->relative, wanted->file);
    free(program);
    return found;
}

static tl_status run(const void *settings, tl_words operands, tl_error *error)
{
    (void)settings;
    for (const part *item = PARTS; item < PARTS + TL_COUNT(PARTS); item++) {
        if (strcmp(operands.items[0], item->name) != 0) {
            continue;
        }
        const char *configured = item->folder->absolute;
        if (print_if_near_program(item) || print_if_there("", configured, item->file)) {
            return TL_OK;
        }
        return tl_fail(error, TL_SYSTEM,
                       "%s is neither in %s, from this program's folder, nor in %s; \"make "
                       "install\" puts it there",
                       item->file, item->folder->relative, configured);
    }
    return tl_fail(error, TL_BAD_INPUT, "no path for \"%s\": expected " NAMES, operands.items[0]);
}

const tl_command tl_command_path = {
    .name = "path",
    .summary = "Print where the HDF5 plugin, the manual or the examples are",
    .usage = NAMES,
    .description = "Prints the folder of the HDF5 plugin, the manual, the example scenes, the "
                   "Python package or the specifications that were installed with this talus. It "
                   "finds them also after the prefix has been moved.",
    .examples = "export HDF5_PLUGIN_PATH=$(talus path plugin)\n"
                "man -M \"$(talus path manual)\" talus-scene\n"
                "pip install \"$(talus path python)\"\n",
    .least_operands = 1,
    .most_operands = 1,
    .operand_kinds = TL_OPERAND_VERB,
    .run = run,
};
