#define _GNU_SOURCE
#include "cli/sweep/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/random.h"
#include "base/text.h"

#define SIGNATURE "sweep.txt"
#define FIRST_LINE "A talus sweep, whose folder has the format: "
#define DIGITS "0123456789"

enum {
    LARGEST_SIGNATURE = 1 << 26
};

const char *tl_folder_path(const tl_sweep *sweep, const char *name, tl_buffer *path)
{
    tl_buffer_truncate(path, 0);
    tl_buffer_print(path, "%s/%s", sweep->folder, name);
    return path->bytes;
}

const char *tl_folder_group(const tl_sweep *sweep, uint64_t index, tl_buffer *path)
{
    tl_folder_path(sweep, "", path);
    tl_buffer_print(path, "%03" PRIu64, index / TL_CASES_A_FOLDER);
    return path->bytes;
}

const char *tl_folder_case(const tl_sweep *sweep, uint64_t index, tl_buffer *path)
{
    tl_folder_group(sweep, index, path);
    tl_buffer_print(path, "/%06" PRIu64 ".h5", index);
    return path->bytes;
}

const char *tl_folder_shard(const tl_sweep *sweep, tl_shard shard, const char *ending,
                            tl_buffer *path)
{
    tl_folder_path(sweep, "shards/", path);
    tl_buffer_print(path, "%" PRIu64 "-of-%" PRIu64 "%s", shard.index, shard.count, ending);
    return path->bytes;
}

const char *tl_folder_table(const tl_sweep *sweep, tl_buffer *path)
{
    return sweep->shard.count > 1 ? tl_folder_shard(sweep, sweep->shard, ".csv", path)
                                  : tl_folder_path(sweep, "cases.csv", path);
}

static tl_buffer signature_of(const tl_sweep *sweep)
{
    tl_buffer text = {0};
    tl_buffer_print(&text, FIRST_LINE "1\nphysics_revision: %d\n%s", TL_PHYSICS_REVISION,
                    sweep->scenes.identity.bytes);
    tl_cases_identify(&sweep->cases, &text);
    return text;
}

uint64_t tl_folder_identity(const tl_sweep *sweep)
{
    tl_buffer text = signature_of(sweep);
    const uint64_t hash = tl_mix_in_text(0, text.bytes);
    tl_buffer_free(&text);
    return hash;
}

static tl_status refuse(const tl_sweep *sweep, const char *then, const char *now, tl_error *error)
{
    const tl_place place = {.file = sweep->folder};
    if (strncmp(then, FIRST_LINE, strlen(FIRST_LINE)) != 0) {
        return tl_fail_at(error, TL_BAD_INPUT, place,
                          "holds a " SIGNATURE " that is no sweep's" TL_SWEEP_ADVICE);
    }
    while (*now != '\0' && strncmp(then, now, strcspn(now, "\n") + 1) == 0) {
        then = tl_text_next_line(then);
        now = tl_text_next_line(now);
    }
    const char *line = *now != '\0' ? now : then;
    const char *colon = memrchr(line, ':', strcspn(line, "\n"));
    return tl_fail_at(error, TL_BAD_INPUT, place,
                      "holds other cases: %.*s has changed" TL_SWEEP_ADVICE,
                      colon != NULL ? (int)(colon - line) : 0, line);
}

static bool has(const tl_sweep *sweep, const char *name)
{
    tl_buffer path = {0};
    struct stat facts;
    const bool found = lstat(tl_folder_path(sweep, name, &path), &facts) == 0;
    tl_buffer_free(&path);
    return found;
}

tl_status tl_folder_compare(const tl_sweep *sweep, bool *signed_already, tl_error *error)
{
    /* In this order, since a shard that is starting signs the folder before it writes those. */
    const char *used = has(sweep, "cases.csv") ? "cases.csv" : has(sweep, "000") ? "000" : NULL;
    *signed_already = has(sweep, SIGNATURE);
    if (!*signed_already) {
        return used == NULL ? TL_OK
                            : tl_fail_at(error, TL_BAD_INPUT, (tl_place){.file = sweep->folder},
                                         "holds %s, but no " SIGNATURE
                                         " that says of which cases" TL_SWEEP_ADVICE,
                                         used);
    }
    tl_buffer path = {0};
    tl_buffer then = {0};
    tl_buffer now = signature_of(sweep);
    tl_error cause;
    tl_status status =
        tl_file_read(tl_folder_path(sweep, SIGNATURE, &path), LARGEST_SIGNATURE, &then, &cause);
    if (status != TL_OK) {
        tl_fail_at(error, status, (tl_place){.file = path.bytes}, "cannot read: %s", cause.message);
    } else if (strcmp(tl_buffer_text(&then), now.bytes) != 0) {
        status = refuse(sweep, tl_buffer_text(&then), now.bytes, error);
    }
    tl_buffer_free(&path);
    tl_buffer_free(&then);
    tl_buffer_free(&now);
    return status;
}

tl_status tl_folder_make(const char *path, bool *made, tl_error *error)
{
    const int cause = mkdir(path, 0777) == 0 ? 0 : errno;
    if (made != NULL) {
        *made = cause == 0;
    }
    struct stat facts;
    if (cause == 0 || (stat(path, &facts) == 0 && S_ISDIR(facts.st_mode))) {
        return TL_OK;
    }
    return tl_fail_at(error, tl_file_status(cause), (tl_place){.file = path},
                      "cannot make the folder: %s",
                      cause == EEXIST   ? "a file has its name"
                      : cause == ENOENT ? "the one above it does not exist"
                                        : strerror(cause));
}

tl_status tl_folder_sign(const tl_sweep *sweep, bool replace, tl_error *error)
{
    tl_buffer path = {0};
    tl_buffer text = signature_of(sweep);
    tl_status status = tl_file_save(tl_folder_path(sweep, SIGNATURE, &path), replace, text.bytes,
                                    text.length, error);
    if (status != TL_OK && !replace && has(sweep, SIGNATURE)) {
        *error = (tl_error){0};
        status = tl_folder_compare(sweep, &(bool){false}, error);
    }
    tl_buffer_free(&path);
    tl_buffer_free(&text);
    return status;
}

static int compare_shards(const void *first, const void *second)
{
    const tl_shard *a = first;
    const tl_shard *b = second;
    return a->count != b->count ? (a->count > b->count) - (a->count < b->count)
                                : (a->index > b->index) - (a->index < b->index);
}

static bool is_log(const char *name, tl_shard *shard)
{
    char *end = NULL;
    shard->index = strtoull(name, &end, 10);
    if (end == name || strncmp(end, "-of-", strlen("-of-")) != 0) {
        return false;
    }
    shard->count = strtoull(end + strlen("-of-"), &end, 10);
    return strcmp(end, ".log") == 0 && shard->index < shard->count;
}

tl_shard *tl_folder_list_shards(const tl_sweep *sweep, size_t *count)
{
    size_t capacity = 0;
    tl_shard *shards = tl_reserve(NULL, &capacity, 1, sizeof *shards);
    tl_buffer path = {0};
    DIR *folder = opendir(tl_folder_path(sweep, "shards", &path));
    tl_buffer_free(&path);
    *count = 0;
    if (folder == NULL) {
        return shards;
    }
    for (const struct dirent *entry = readdir(folder); entry != NULL; entry = readdir(folder)) {
        shards = tl_reserve(shards, &capacity, *count + 1, sizeof *shards);
        *count += is_log(entry->d_name, &shards[*count]);
    }
    closedir(folder);
    qsort(shards, *count, sizeof *shards, compare_shards);
    return shards;
}

static bool is_own_file(const tl_sweep *sweep, const char *name)
{
    static const char *const endings[] = {".h5",         ".h5.partial", ".h5.partnew", ".h5.lock",
                                          ".h5.ckptnew", ".h5.ckpt",    ".h5.ckptold"};
    const size_t digits = strspn(name, DIGITS);
    for (size_t i = 0; i < TL_COUNT(endings) && digits >= strlen("000000"); i++) {
        if (strcmp(name + digits, endings[i]) == 0) {
            return strtoull(name, NULL, 10) % sweep->shard.count == sweep->shard.index;
        }
    }
    return sweep->shard.count == 1 && strncmp(name, ".talus-", strlen(".talus-")) == 0;
}

/* Returns the errno of a file that would not go, or 0. */
static int clear_group(const tl_sweep *sweep, const char *path)
{
    DIR *folder = opendir(path);
    if (folder == NULL) {
        return errno == ENOTDIR || errno == ENOENT ? 0 : errno;
    }
    int cause = 0;
    for (const struct dirent *entry = readdir(folder); entry != NULL; entry = readdir(folder)) {
        if (is_own_file(sweep, entry->d_name) && unlinkat(dirfd(folder), entry->d_name, 0) != 0 &&
            errno != ENOENT) {
            cause = errno;
        }
    }
    closedir(folder);
    if (sweep->shard.count == 1) {
        rmdir(path);
    }
    return cause;
}

tl_status tl_folder_clear(const tl_sweep *sweep, tl_error *error)
{
    tl_buffer path = {0};
    unlink(tl_folder_path(sweep, "cases.csv", &path));
    DIR *folder = opendir(tl_folder_path(sweep, "", &path));
    int cause = folder != NULL ? 0 : errno;
    for (const struct dirent *entry = NULL;
         cause == 0 && folder != NULL && (entry = readdir(folder)) != NULL;) {
        const size_t digits = strspn(entry->d_name, DIGITS);
        if (digits >= strlen("000") && entry->d_name[digits] == '\0') {
            cause = clear_group(sweep, tl_folder_path(sweep, entry->d_name, &path));
        }
    }
    if (folder != NULL) {
        closedir(folder);
    }
    const tl_status status =
        cause == 0 ? TL_OK : tl_file_fail_to_write(path.bytes, cause, TL_SYSTEM, error);
    tl_buffer_free(&path);
    return status;
}

void tl_folder_prune(const tl_sweep *sweep)
{
    tl_buffer path = {0};
    for (uint64_t index = 0; index < sweep->cases.count; index += TL_CASES_A_FOLDER) {
        rmdir(tl_folder_group(sweep, index, &path));
    }
    tl_buffer_free(&path);
}
