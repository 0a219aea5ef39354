#include "view/export/outputs.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"

enum {
    POUR_BYTES = 1 << 16
};

static tl_status fail_to_write(const tl_outputs *outputs, tl_error *error)
{
    return tl_file_fail_to_write(outputs->latest->path, errno != 0 ? errno : EIO, TL_SYSTEM, error);
}

tl_status tl_outputs_check(const tl_outputs *outputs, const char *path, tl_error *error)
{
    if (tl_file_same(path, outputs->input)) {
        return tl_fail_at(error, TL_BAD_INPUT, (tl_place){.file = path},
                          "is the recording itself; choose another name");
    }
    return tl_file_check(path, outputs->force, error);
}

static void close_spools(tl_outputs *outputs)
{
    while (outputs->spool_count > 0) {
        fclose(outputs->spools[--outputs->spool_count]);
    }
}

static tl_status close_latest(tl_outputs *outputs, tl_error *error)
{
    close_spools(outputs);
    return outputs->latest != NULL ? tl_file_close(outputs->latest, error) : TL_OK;
}

tl_status tl_outputs_open(tl_outputs *outputs, const char *path, tl_error *error)
{
    TL_TRY(close_latest(outputs, error));
    TL_TRY(tl_outputs_check(outputs, path, error));
    outputs->files = tl_reserve(outputs->files, &outputs->capacity, outputs->count + 1,
                                sizeof(tl_output_file *));
    outputs->latest = tl_allocate(1, sizeof *outputs->latest);
    outputs->files[outputs->count++] = outputs->latest;
    return tl_file_create(outputs->latest, path, outputs->force, error);
}

tl_status tl_outputs_folder(tl_outputs *outputs, const char *path, tl_error *error)
{
    if (mkdir(path, 0777) == 0) {
        outputs->folder = tl_copy_text(path);
    } else if (errno != EEXIST) {
        return tl_fail_at(error, tl_file_status(errno), (tl_place){.file = path},
                          "cannot make this folder: %s", strerror(errno));
    }
    return TL_OK;
}

/* Beside the output, where there is room for it: /tmp is often small, or memory. */
static FILE *open_spool(const tl_output_file *beside)
{
    if (beside->target == NULL) {
        return tmpfile();
    }
    tl_buffer name = {0};
    tl_buffer_print(&name, "%s-XXXXXX", beside->temporary);
    const int descriptor = mkstemp(name.bytes);
    FILE *spool = NULL;
    if (descriptor >= 0) {
        unlink(name.bytes);
        spool = fdopen(descriptor, "w+b");
        if (spool == NULL) {
            close(descriptor);
        }
    }
    tl_buffer_free(&name);
    return spool;
}

tl_status tl_outputs_spools(tl_outputs *outputs, FILE **spools, size_t count, tl_error *error)
{
    outputs->spools = tl_reserve(outputs->spools, &outputs->spool_capacity,
                                 outputs->spool_count + count, sizeof(FILE *));
    for (size_t i = 0; i < count; i++) {
        spools[i] = open_spool(outputs->latest);
        if (spools[i] == NULL) {
            return fail_to_write(outputs, error);
        }
        outputs->spools[outputs->spool_count++] = spools[i];
    }
    return TL_OK;
}

tl_status tl_outputs_pour(tl_outputs *outputs, FILE *spool, tl_error *error)
{
    if (ferror(spool) || fseeko(spool, 0, SEEK_SET) != 0) {
        return fail_to_write(outputs, error);
    }
    char bytes[POUR_BYTES];
    for (size_t count = POUR_BYTES; count == POUR_BYTES;) {
        count = fread(bytes, 1, POUR_BYTES, spool);
        if (ferror(spool) || fwrite(bytes, 1, count, outputs->latest->stream) != count) {
            return fail_to_write(outputs, error);
        }
    }
    if (fseeko(spool, 0, SEEK_SET) != 0 || ftruncate(fileno(spool), 0) != 0) {
        return fail_to_write(outputs, error);
    }
    return TL_OK;
}

tl_status tl_outputs_health(const tl_outputs *outputs, tl_error *error)
{
    bool failed = ferror(outputs->latest->stream);
    for (size_t i = 0; i < outputs->spool_count; i++) {
        failed |= ferror(outputs->spools[i]) != 0;
    }
    return failed ? fail_to_write(outputs, error) : TL_OK;
}

tl_status tl_outputs_commit(tl_outputs *outputs, tl_error *error)
{
    TL_TRY(close_latest(outputs, error));
    for (size_t i = outputs->count; i > 0; i--) {
        TL_TRY(tl_file_commit(outputs->files[i - 1], error));
    }
    return TL_OK;
}

void tl_outputs_discard(tl_outputs *outputs)
{
    close_spools(outputs);
    while (outputs->count > 0) {
        tl_file_discard(outputs->files[--outputs->count]);
        free(outputs->files[outputs->count]);
    }
    if (outputs->folder != NULL) {
        rmdir(outputs->folder);
    }
    free(outputs->folder);
    free(outputs->files);
    free(outputs->spools);
    *outputs = (tl_outputs){0};
}
