#include "cli/sweep/ledger.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "base/random.h"
#include "cli/console.h"
#include "cli/stopwatch.h"
#include "cli/sweep/folder.h"
#include "record/disk.h"
#include "scene/memo.h"

enum {
    READ_BYTES = 512,
    LOCK_TRIES = 100 /* at 10 ms: the workers of a sweep that was just killed may still be dying */
};

static const double sync_interval = 5; /* s */

typedef struct tl_ledger_log {
    tl_shard shard;
    int file; /* -1 until a line is read back */
} ledger_log;

/* The reading of the logs. */
typedef struct audit {
    tl_ledger *ledger;
    tl_memo verified; /* hashes of assets */
    tl_arena arena;
    bool other_columns;
} audit;

static const char *path_of(tl_ledger *ledger, size_t log)
{
    return tl_folder_shard(ledger->sweep, ledger->logs[log].shard, ".log", &ledger->line);
}

static tl_status fail_to_read(tl_ledger *ledger, size_t log, int cause, tl_error *error)
{
    return tl_fail_at(error, TL_SYSTEM, (tl_place){.file = path_of(ledger, log)}, "cannot read: %s",
                      cause != 0 ? strerror(cause) : "it has changed meanwhile");
}

static tl_status fail_to_write(tl_ledger *ledger, int cause, tl_status status, tl_error *error)
{
    const char *path = tl_folder_shard(ledger->sweep, ledger->sweep->shard, ".log", &ledger->line);
    return tl_file_fail_to_write(path, cause, status, error);
}

/* Those that may have some of our cases: not the others of as many shards. */
static void list_logs(tl_ledger *ledger)
{
    const tl_shard own = ledger->sweep->shard;
    size_t count = 0;
    tl_shard *shards = tl_folder_list_shards(ledger->sweep, &count);
    ledger->logs = tl_resize(ledger->logs, count + 1, sizeof *ledger->logs);
    ledger->log_count = 0;
    for (size_t i = 0; i < count; i++) {
        if (shards[i].count != own.count) {
            ledger->logs[ledger->log_count++] = (ledger_log){shards[i], -1};
        }
    }
    ledger->logs[ledger->log_count++] = (ledger_log){own, -1};
    free(shards);
}

static bool is_locked(tl_ledger *ledger, size_t log)
{
    const int file = open(path_of(ledger, log), O_RDONLY | O_CLOEXEC);
    const bool locked = file >= 0 && tl_disk_is_locked(file);
    if (file >= 0) {
        close(file);
    }
    return locked;
}

/* Each takes its own lock and then looks at the others', so of two at least one gives way. */
static tl_status lock(tl_ledger *ledger, tl_error *error)
{
    for (int i = 0; i < LOCK_TRIES; i++) {
        bool alone = tl_disk_lock(ledger->file);
        list_logs(ledger);
        for (size_t log = 0; log + 1 < ledger->log_count && alone; log++) {
            alone = !is_locked(ledger, log);
        }
        if (alone) {
            return TL_OK;
        }
        nanosleep(&(struct timespec){.tv_nsec = 10000000}, NULL);
    }
    return tl_fail_at(error, TL_BAD_INPUT, (tl_place){.file = ledger->sweep->folder},
                      "another process is running these cases");
}

/* Sets `*made` if the log is new. */
static tl_status claim(tl_ledger *ledger, bool *made, tl_error *error)
{
    const tl_sweep *sweep = ledger->sweep;
    TL_TRY(tl_folder_make(tl_folder_path(sweep, "shards", &ledger->line), NULL, error));
    const char *path = tl_folder_shard(sweep, sweep->shard, ".log", &ledger->line);
    ledger->file = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    *made = ledger->file >= 0;
    if (!*made && errno == EEXIST) {
        ledger->file = open(path, O_RDWR | O_NOFOLLOW | O_CLOEXEC);
    }
    if (ledger->file < 0) {
        return fail_to_write(ledger, errno, tl_file_status(errno), error);
    }
    TL_TRY(lock(ledger, error));
    const tl_job_options *options = &sweep->given->job;
    if (!options->resume && !options->force && (!*made || ledger->log_count > 1)) {
        return tl_fail_at(error, TL_BAD_INPUT, (tl_place){.file = sweep->folder},
                          "these cases have been started there; use --resume to go on, or --force "
                          "to start again");
    }
    return TL_OK;
}

/* The folder's signature has the scene's own assets. Those that only some cases read are checked by
 * loading one case of each set of them. */
static tl_status verify_assets(audit *books, const tl_case_result *result, tl_error *error)
{
    const tl_sweep *sweep = books->ledger->sweep;
    uint64_t assets = result->assets;
    const tl_buffer key = {.bytes = (char *)&assets, .length = sizeof assets};
    bool fresh = false;
    tl_memo_find(&books->verified, &books->arena, &key, 1, &fresh);
    if (!fresh) {
        return TL_OK;
    }
    tl_scene scene;
    const bool same = tl_case_load(&sweep->cases, result->index, &scene) == TL_OK &&
                      tl_sweep_assets_hash(&scene) == assets;
    tl_scene_free(&scene);
    return same ? TL_OK
                : tl_fail_at(error, TL_BAD_INPUT, (tl_place){.file = sweep->folder},
                             "holds other cases: a file that case %" PRIu64
                             " reads has changed" TL_SWEEP_ADVICE,
                             result->index);
}

static tl_status enter(audit *books, const tl_case_result *result, tl_ledger_entry found,
                       tl_error *error)
{
    tl_ledger *ledger = books->ledger;
    const tl_shard shard = ledger->sweep->shard;
    if (result->index >= ledger->sweep->cases.count || result->index % shard.count != shard.index) {
        return TL_OK;
    }
    tl_ledger_entry *entry = &ledger->entries[result->index / shard.count];
    if (tl_case_is_finished(result->state)) {
        TL_TRY(verify_assets(books, result, error));
        if (result->columns != ledger->columns) {
            books->other_columns = true;
            return TL_OK;
        }
    }
    if (!tl_case_is_finished(entry->state)) {
        *entry = found;
    }
    return TL_OK;
}

static tl_status read_log(audit *books, size_t log, tl_error *error)
{
    tl_ledger *ledger = books->ledger;
    FILE *stream = fopen(path_of(ledger, log), "rbe");
    if (stream == NULL) {
        return errno == ENOENT ? TL_OK : fail_to_read(ledger, log, errno, error);
    }
    char *line = NULL;
    size_t capacity = 0;
    tl_status status = TL_OK;
    uint64_t offset = 0;
    for (ssize_t length = 0; status == TL_OK && (length = getline(&line, &capacity, stream)) > 0;) {
        tl_case_result result;
        if (tl_case_result_read(line, ledger->key, &result)) {
            const tl_ledger_entry found = {offset, (uint32_t)log, (uint8_t)result.state, false};
            status = enter(books, &result, found, error);
        }
        offset += (uint64_t)length;
    }
    if (status == TL_OK && ferror(stream)) {
        status = fail_to_read(ledger, log, errno, error);
    }
    free(line);
    fclose(stream);
    return status;
}

static void forget(tl_ledger *ledger)
{
    for (uint64_t i = 0; i < ledger->count; i++) {
        ledger->entries[i] = (tl_ledger_entry){.state = TL_CASE_PENDING};
    }
}

static tl_status read_logs(tl_ledger *ledger, tl_error *error)
{
    audit books = {.ledger = ledger};
    tl_status status = TL_OK;
    for (size_t log = 0; log < ledger->log_count && status == TL_OK; log++) {
        status = read_log(&books, log, error);
    }
    tl_arena_free(&books.arena);
    bool lacking = false;
    for (uint64_t i = 0; i < ledger->count; i++) {
        lacking = lacking || ledger->entries[i].state == TL_CASE_PENDING;
    }
    const tl_sweep_settings *given = ledger->sweep->given;
    if (status == TL_OK && books.other_columns && lacking && (given->merge || !given->job.quiet)) {
        tl_console_message((tl_place){.file = ledger->sweep->folder},
                           given->merge ? "warning" : "note",
                           "some cases had another --collect; %s",
                           given->merge ? "they are pending until --resume has collected them"
                                        : "they are read from their files, or else run again");
    }
    return status;
}

/* A recording that should be there and is not is made again. */
static void miss_files(tl_ledger *ledger)
{
    const tl_sweep *sweep = ledger->sweep;
    for (uint64_t i = 0; i < ledger->count; i++) {
        tl_ledger_entry *entry = &ledger->entries[i];
        if (tl_case_is_finished(entry->state) && tl_case_is_kept(sweep, entry->state) &&
            access(tl_folder_case(sweep, tl_sweep_own_case(sweep, i), &ledger->line), F_OK) != 0) {
            entry->state = TL_CASE_PENDING;
        }
    }
}

/* A line that a kill has torn gets its end, so that the next is whole. */
static tl_status go_on(tl_ledger *ledger, tl_error *error)
{
    TL_TRY(read_logs(ledger, error));
    miss_files(ledger);
    struct stat facts = {0};
    char last = '\n';
    int cause = fstat(ledger->file, &facts) == 0 ? 0 : errno;
    ledger->size = (uint64_t)facts.st_size;
    if (ledger->size > 0) {
        cause = tl_disk_read(ledger->file, &last, 1, ledger->size - 1);
    }
    if (cause == 0 && last != '\n') {
        cause = tl_disk_write(ledger->file, "\n", 1, ledger->size++);
    }
    ledger->resumed = true;
    return cause == 0 ? TL_OK : fail_to_write(ledger, cause, TL_SYSTEM, error);
}

/* The logs go before the files that they speak of, and the signature comes last. Those of other
 * shardings stay unless this is the whole sweep: their lines are either right or of another key. */
static tl_status start_again(tl_ledger *ledger, tl_error *error)
{
    const tl_sweep *sweep = ledger->sweep;
    forget(ledger);
    if (ftruncate(ledger->file, 0) != 0) {
        return fail_to_write(ledger, errno, TL_SYSTEM, error);
    }
    for (size_t log = 0; log + 1 < ledger->log_count && sweep->shard.count == 1; log++) {
        unlink(tl_folder_shard(sweep, ledger->logs[log].shard, ".csv", &ledger->line));
        unlink(path_of(ledger, log));
    }
    TL_TRY(tl_folder_clear(sweep, error));
    return tl_folder_sign(sweep, true, error);
}

static tl_status take_over(tl_ledger *ledger, bool same, tl_error *error)
{
    const tl_job_options *options = &ledger->sweep->given->job;
    if (same && options->resume) {
        const tl_status status = go_on(ledger, error);
        if (status != TL_BAD_INPUT || !options->force) {
            return status;
        }
        *error = (tl_error){0};
    }
    return options->force ? start_again(ledger, error) : TL_OK;
}

static tl_status open_to_run(tl_ledger *ledger, tl_error *error)
{
    const tl_sweep *sweep = ledger->sweep;
    bool signed_already = false;
    tl_status status = tl_folder_compare(sweep, &signed_already, error);
    if (status == TL_OK && !signed_already) {
        status = tl_folder_sign(sweep, false, error);
    }
    if (status != TL_OK && !sweep->given->job.force) {
        return status;
    }
    *error = (tl_error){0};
    const bool same = status == TL_OK;
    bool made = false;
    status = claim(ledger, &made, error);
    status = status ? status : take_over(ledger, same, error);
    if (status != TL_OK && made && tl_disk_lock(ledger->file)) {
        unlink(tl_folder_shard(sweep, sweep->shard, ".log", &ledger->line));
    }
    if (status == TL_OK && sweep->shard.count > 1) {
        unlink(tl_folder_table(sweep, &ledger->line)); /* it says that the shard is done */
    }
    return status;
}

tl_status tl_ledger_open(tl_ledger *ledger, const tl_sweep *sweep, tl_error *error)
{
    *ledger = (tl_ledger){.sweep = sweep,
                          .key = tl_folder_identity(sweep),
                          .count = tl_sweep_own_count(sweep),
                          .file = -1,
                          .synced_at = tl_stopwatch_elapsed()};
    tl_collection_header(&sweep->collection, &ledger->line);
    ledger->columns = tl_mix_in_text(0, tl_buffer_text(&ledger->line));
    ledger->entries = tl_allocate(ledger->count, sizeof *ledger->entries);
    forget(ledger);
    if (!sweep->given->merge) {
        return open_to_run(ledger, error);
    }
    bool signed_already = false;
    TL_TRY(tl_folder_compare(sweep, &signed_already, error));
    if (!signed_already) {
        return tl_fail_at(error, TL_BAD_INPUT, (tl_place){.file = sweep->folder},
                          "holds no sweep to merge");
    }
    list_logs(ledger);
    return read_logs(ledger, error);
}

static void close_logs(tl_ledger *ledger)
{
    for (size_t log = 0; log < ledger->log_count; log++) {
        if (ledger->logs[log].file >= 0) {
            close(ledger->logs[log].file);
        }
        ledger->logs[log].file = -1;
    }
}

void tl_ledger_close(tl_ledger *ledger)
{
    close_logs(ledger);
    if (ledger->file >= 0) {
        close(ledger->file);
    }
    free(ledger->logs);
    free(ledger->entries);
    tl_buffer_free(&ledger->line);
}

tl_status tl_ledger_sync(tl_ledger *ledger, tl_error *error)
{
    if (ledger->file >= 0 && fdatasync(ledger->file) != 0 && errno != EINVAL) {
        return fail_to_write(ledger, errno, TL_SYSTEM, error);
    }
    ledger->synced_at = tl_stopwatch_elapsed();
    return TL_OK;
}

tl_status tl_ledger_add(tl_ledger *ledger, const tl_case_result *result, tl_error *error)
{
    tl_case_result entered = *result;
    entered.columns = ledger->columns;
    tl_buffer_truncate(&ledger->line, 0);
    tl_case_result_write(&entered, ledger->key, &ledger->line);
    const int cause =
        tl_disk_write(ledger->file, ledger->line.bytes, ledger->line.length, ledger->size);
    if (cause != 0) {
        return fail_to_write(ledger, cause, TL_SYSTEM, error);
    }
    ledger->entries[result->index / ledger->sweep->shard.count] = (tl_ledger_entry){
        ledger->size, (uint32_t)ledger->log_count - 1, (uint8_t)result->state, true};
    ledger->size += ledger->line.length;
    const bool due = tl_stopwatch_elapsed() - ledger->synced_at >= sync_interval;
    return due ? tl_ledger_sync(ledger, error) : TL_OK;
}

/* Returns an errno, or 0. There may be more logs than a process can hold open. */
static int read_line(tl_ledger *ledger, const tl_ledger_entry *entry)
{
    int *file = &ledger->logs[entry->log].file;
    for (int i = 0; i < 2 && *file < 0; i++) {
        if (i > 0) {
            close_logs(ledger);
        }
        *file = open(path_of(ledger, entry->log), O_RDONLY | O_CLOEXEC);
    }
    int cause = *file >= 0 ? 0 : errno;
    tl_buffer *line = &ledger->line;
    tl_buffer_truncate(line, 0);
    for (size_t start = 0; cause == 0 && line->length == start; start += READ_BYTES) {
        char *part = tl_buffer_extend(line, READ_BYTES);
        cause = tl_disk_read(*file, part, READ_BYTES, entry->offset + start);
        tl_buffer_truncate(line, start + (cause == 0 ? strcspn(part, "\n") : 0));
    }
    return cause;
}

tl_status tl_ledger_get(tl_ledger *ledger, uint64_t position, tl_case_result *result,
                        tl_error *error)
{
    const tl_ledger_entry *entry = &ledger->entries[position];
    const uint64_t index = tl_sweep_own_case(ledger->sweep, position);
    *result = (tl_case_result){.index = index,
                               .state = TL_CASE_PENDING,
                               .seed = tl_case_seed(&ledger->sweep->cases, index),
                               .cells = "",
                               .message = ""};
    if (entry->state == TL_CASE_PENDING) {
        return TL_OK;
    }
    const int cause = read_line(ledger, entry);
    if (cause != 0 || !tl_case_result_read(ledger->line.bytes, ledger->key, result) ||
        result->index != index) {
        return fail_to_read(ledger, entry->log, cause, error);
    }
    return TL_OK;
}
