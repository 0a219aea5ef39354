#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/random.h"
#include "base/text.h"

enum {
    READ_BYTES = 1 << 16,
    LONGEST_EXTENSION = 16,
    MOST_NAME_TRIES = 1000
};

static tl_output_file *volatile open_files;
static void (*sync_notice)(void);

tl_status tl_file_status(int error_number)
{
    switch (error_number) {
    case ENOSPC:
    case EDQUOT:
    case EFBIG:
    case EIO:
    case ENOMEM:
    case EMFILE:
    case ENFILE:
    case EPIPE:
    case ESTALE:
        return TL_SYSTEM;
    default:
        return TL_BAD_INPUT;
    }
}

static tl_status fail_to_read(tl_error *error)
{
    return tl_fail(error, tl_file_status(errno), "%s", strerror(errno));
}

static tl_status fail_as_too_large(uint64_t limit, tl_error *error)
{
    tl_buffer size = {0};
    tl_text_bytes(&size, (double)limit);
    tl_fail(error, TL_BAD_INPUT, "larger than the limit of %s", size.bytes);
    tl_buffer_free(&size);
    return TL_BAD_INPUT;
}

tl_status tl_file_read_stream(FILE *stream, uint64_t limit, tl_buffer *bytes, tl_error *error)
{
    const size_t start = bytes->length;
    size_t count = READ_BYTES;
    while (count == READ_BYTES) {
        const size_t length = bytes->length;
        count = fread(tl_buffer_extend(bytes, READ_BYTES), 1, READ_BYTES, stream);
        tl_buffer_truncate(bytes, length + count);
        if (bytes->length - start > limit) {
            return fail_as_too_large(limit, error);
        }
    }
    return ferror(stream) ? fail_to_read(error) : TL_OK;
}

tl_status tl_file_read(const char *path, uint64_t limit, tl_buffer *bytes, tl_error *error)
{
    struct stat about;
    if (stat(path, &about) != 0) {
        return fail_to_read(error);
    }
    if (!S_ISREG(about.st_mode)) {
        return tl_fail(error, TL_BAD_INPUT, "%s",
                       S_ISDIR(about.st_mode) ? "is a folder, not a file" : "not a regular file");
    }
    if ((uint64_t)about.st_size > limit) {
        return fail_as_too_large(limit, error);
    }
    FILE *stream = fopen(path, "rbe");
    if (stream == NULL) {
        return fail_to_read(error);
    }
    const tl_status status = tl_file_read_stream(stream, limit, bytes, error);
    fclose(stream);
    return status;
}

bool tl_file_same(const char *a, const char *b)
{
    struct stat first;
    struct stat second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

tl_status tl_file_fail_to_write(const char *path, int cause, tl_status status, tl_error *error)
{
    return tl_fail_at(error, status, (tl_place){.file = path}, "cannot write: %s", strerror(cause));
}

static tl_status fail_as_existing(const char *path, tl_error *error)
{
    return tl_fail_at(error, TL_BAD_INPUT, (tl_place){.file = path},
                      "already exists; use --force to replace it");
}

/* Up to and including the last slash. */
static size_t folder_length(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash == NULL ? 0 : (size_t)(slash - path) + 1;
}

/* /dev/stdout may stand for a regular file, which the shell has already emptied for us. */
static bool written_in_place(const char *path)
{
    struct stat about;
    return stat(path, &about) == 0 && !S_ISDIR(about.st_mode) &&
           (!S_ISREG(about.st_mode) || strcmp(path, "/dev/stdout") == 0);
}

static char *follow_links(const char *path)
{
    char *target = realpath(path, NULL);
    return target != NULL ? target : tl_copy_text(path);
}

tl_status tl_file_check(const char *path, bool force, tl_error *error)
{
    if (path[0] == '\0') {
        return tl_fail(error, TL_BAD_INPUT, "the output's name is empty");
    }
    if (written_in_place(path)) {
        return TL_OK;
    }
    struct stat about;
    if (stat(path, &about) == 0 && S_ISDIR(about.st_mode)) {
        return tl_fail_at(error, TL_BAD_INPUT, (tl_place){.file = path}, "is a folder, not a file");
    }
    const bool exists = lstat(path, &about) == 0;
    if (!exists && errno != ENOENT) {
        return tl_file_fail_to_write(path, errno, tl_file_status(errno), error);
    }
    if (exists && !force) {
        return fail_as_existing(path, error);
    }
    char *folder = follow_links(path);
    folder[folder_length(folder)] = '\0';
    const int cause = access(folder[0] != '\0' ? folder : ".", W_OK | X_OK) == 0 ? 0 : errno;
    free(folder);
    if (cause == ENOENT) {
        return tl_fail_at(error, TL_BAD_INPUT, (tl_place){.file = path},
                          "cannot write: its folder does not exist");
    }
    return cause == 0 ? TL_OK : tl_file_fail_to_write(path, cause, tl_file_status(cause), error);
}

/* The name is short whatever the output's is, and hidden, so that no glob takes it. */
static int open_temporary(tl_output_file *file, bool sole)
{
    const char *extension = strrchr(file->path + folder_length(file->path), '.');
    if (extension == NULL || strlen(extension) > LONGEST_EXTENSION) {
        extension = "";
    }
    tl_buffer name = {0};
    int descriptor = -1;
    for (int i = 0; i < MOST_NAME_TRIES; i++) {
        tl_buffer_truncate(&name, 0);
        const size_t folder = folder_length(file->target);
        tl_buffer_print(&name, "%.*s.talus-%" PRIu64 "-%d%s", (int)folder, file->target,
                        sole ? tl_mix_in_text(0, file->target + folder) : (uint64_t)getpid(), i,
                        extension);
        if (sole) {
            unlink(name.bytes);
        }
        descriptor = open(name.bytes, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (descriptor >= 0 || errno != EEXIST) {
            break;
        }
    }
    file->temporary = name.bytes;
    return descriptor;
}

static void release(tl_output_file *file)
{
    tl_output_file *volatile *link = &open_files;
    while (*link != NULL && *link != file) {
        link = &(*link)->next_open;
    }
    if (*link == file) {
        *link = file->next_open;
    }
    free(file->temporary);
    free(file->path);
    free(file->target);
    *file = (tl_output_file){0};
}

static tl_status create(tl_output_file *file, const char *path, bool force, bool sole,
                        tl_error *error)
{
    *file = (tl_output_file){.force = force};
    TL_TRY(tl_file_check(path, force, error));
    file->path = tl_copy_text(path);
    int descriptor = -1;
    if (written_in_place(path)) {
        file->temporary = tl_copy_text(path);
        descriptor = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
    } else {
        file->target = follow_links(path);
        descriptor = open_temporary(file, sole);
    }
    if (descriptor < 0) {
        const tl_status status = tl_file_fail_to_write(path, errno, tl_file_status(errno), error);
        release(file);
        return status;
    }
    file->next_open = open_files;
    open_files = file;
    file->stream = fdopen(descriptor, "wb");
    if (file->stream == NULL) {
        tl_file_fail_to_write(path, errno, TL_SYSTEM, error);
        close(descriptor);
        tl_file_discard(file);
        return TL_SYSTEM;
    }
    return TL_OK;
}

tl_status tl_file_create(tl_output_file *file, const char *path, bool force, tl_error *error)
{
    return create(file, path, force, false, error);
}

tl_status tl_file_create_sole(tl_output_file *file, const char *path, bool force, tl_error *error)
{
    return create(file, path, force, true, error);
}

void tl_file_on_sync(void (*notify)(void))
{
    sync_notice = notify;
}

static bool sync_stream(FILE *stream)
{
    if (sync_notice != NULL) {
        sync_notice();
    }
    return fsync(fileno(stream)) == 0 || errno == EINVAL;
}

/* Returns the errno of the first thing that failed, or 0. */
static int close_stream(tl_output_file *file)
{
    int cause = 0;
    if (fflush(file->stream) != 0 || ferror(file->stream)) {
        cause = errno != 0 ? errno : EIO;
    } else if (file->target != NULL && !sync_stream(file->stream)) {
        cause = errno;
    }
    if (fclose(file->stream) != 0 && cause == 0) {
        cause = errno;
    }
    file->stream = NULL;
    return cause;
}

/* Without `force`, a file that appeared in the meantime is kept: link() never replaces one. Some
 * file systems have no links. */
static tl_status give_name(const tl_output_file *file, tl_error *error)
{
    if (!file->force) {
        if (link(file->temporary, file->target) == 0) {
            unlink(file->temporary);
            return TL_OK;
        }
        if (errno == EEXIST || access(file->target, F_OK) == 0) {
            return fail_as_existing(file->path, error);
        }
    }
    if (rename(file->temporary, file->target) != 0) {
        return tl_file_fail_to_write(file->path, errno, tl_file_status(errno), error);
    }
    return TL_OK;
}

tl_status tl_file_close(tl_output_file *file, tl_error *error)
{
    const int cause = file->stream != NULL ? close_stream(file) : 0;
    return cause == 0 ? TL_OK : tl_file_fail_to_write(file->path, cause, TL_SYSTEM, error);
}

tl_status tl_file_commit(tl_output_file *file, tl_error *error)
{
    tl_status status = tl_file_close(file, error);
    if (status == TL_OK && file->target != NULL) {
        status = give_name(file, error);
    }
    if (status == TL_OK) {
        release(file);
    } else {
        tl_file_discard(file);
    }
    return status;
}

void tl_file_discard(tl_output_file *file)
{
    if (file->stream != NULL) {
        fclose(file->stream);
    }
    if (file->target != NULL) {
        unlink(file->temporary);
    }
    release(file);
}

tl_status tl_file_save(const char *path, bool force, const void *bytes, size_t length,
                       tl_error *error)
{
    tl_output_file file;
    TL_TRY(tl_file_create(&file, path, force, error));
    if (length > 0) {
        fwrite(bytes, 1, length, file.stream);
    }
    return tl_file_commit(&file, error);
}

void tl_file_abandon_all(void)
{
    for (const tl_output_file *file = open_files; file != NULL; file = file->next_open) {
        if (file->target != NULL) {
            unlink(file->temporary);
        }
    }
}
