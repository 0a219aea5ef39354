/* Finds the MPI module: from where the program is, so that a build tree works and a prefix may
 * move. */
#include <dlfcn.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "cli/mpi_module.h"

/* The Makefile gives both, if there is a module. */
#ifndef TL_MPI_FOLDER
#define TL_MPI_FOLDER ""
#define TL_PROGRAM_FOLDER ""
#endif

#define MODULE "talus-mpi.so"

/* Appends the way from one absolute folder to another. */
static void append_way(tl_buffer *path, const char *from, const char *to)
{
    size_t common = 0;
    for (size_t i = 0; from[i] == to[i] && from[i] != '\0'; i++) {
        common = from[i] == '/' ? i : common;
    }
    for (const char *at = from + common; *at != '\0'; at++) {
        tl_buffer_append_text(path, at[0] == '/' && at[1] != '/' && at[1] != '\0' ? "/.." : "");
    }
    tl_buffer_append_text(path, to + common);
}

static bool has_module(tl_buffer *folder)
{
    tl_buffer_append_text(folder, "/" MODULE);
    return access(folder->bytes, F_OK) == 0;
}

/* Gives the place where it was installed, if it is in no other. */
static void find_module(tl_buffer *path)
{
    char program[PATH_MAX] = "";
    const char *slash =
        readlink("/proc/self/exe", program, sizeof program - 1) > 0 ? strrchr(program, '/') : NULL;
    if (slash != NULL) {
        tl_buffer_append(path, program, (size_t)(slash - program));
        if (has_module(path)) {
            return;
        }
        tl_buffer_truncate(path, (size_t)(slash - program));
        append_way(path, TL_PROGRAM_FOLDER, TL_MPI_FOLDER);
        if (has_module(path)) {
            return;
        }
    }
    tl_buffer_truncate(path, 0);
    tl_buffer_append_text(path, TL_MPI_FOLDER "/" MODULE);
}

tl_status tl_mpi_load(const tl_mpi **mpi, tl_error *error)
{
    *mpi = NULL;
    if (TL_MPI_FOLDER[0] == '\0') {
        return tl_fail(error, TL_BAD_INPUT, "this talus was built without MPI");
    }
    tl_buffer path = {0};
    find_module(&path);
    /* Global, since the plugins of an MPI library look for its symbols. */
    void *module = dlopen(path.bytes, RTLD_NOW | RTLD_GLOBAL);
    const tl_mpi *found = module != NULL ? dlsym(module, "tl_mpi_module") : NULL;
    if (found == NULL) {
        tl_fail(error, TL_BAD_INPUT, "MPI cannot be loaded: %s", dlerror());
    } else if (strcmp(found->talus_version, PACKAGE_VERSION) != 0) {
        tl_fail(error, TL_BAD_INPUT, "%s belongs to talus %s", path.bytes, found->talus_version);
    } else {
        *mpi = found;
    }
    tl_buffer_free(&path);
    return *mpi != NULL ? TL_OK : TL_BAD_INPUT;
}
