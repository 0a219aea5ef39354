/* Opening a recording, its root, its frames, and its datasets by path. */
#include "record/recording.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/interval.h"
#include "record/disk.h"
#include "record/reading.h"

const char *tl_run_status_name(tl_run_status status)
{
    static const char *const names[] = {"complete", "failed", "partial"};
    return names[status];
}

/* A whole number from `least` to `most`, or -1. */
static int64_t whole_attribute(const tl_node *root, const char *name, double least, double most)
{
    const double value = tl_reading_number(root, name, -1);
    return value >= least && value <= most && value == floor(value) ? (int64_t)value : -1;
}

static tl_status read_format(tl_recording *recording, const tl_node *root, tl_error *error)
{
    if (strcmp(tl_reading_text(root, "format", ""), "talus") != 0) {
        return tl_store_refuse(recording->store, error,
                               "not a talus recording: it lacks the attribute format = \"talus\"");
    }
    const int64_t version = whole_attribute(root, "format_version", 1, 1e15);
    if (version > TL_FORMAT_VERSION) {
        return tl_store_refuse(recording->store, error,
                               "it has format_version %lld, and this talus reads up to %d: use a "
                               "newer talus",
                               (long long)version, TL_FORMAT_VERSION);
    }
    recording->info.format_version = version;
    return TL_OK;
}

/* Returns the name of an attribute that is missing or wrong, or NULL. */
static const char *read_root(const tl_node *root, tl_run_info *info)
{
    info->physics_revision = whole_attribute(root, "physics_revision", 0, 1e15);
    info->talus_version = tl_reading_text(root, "talus_version", "");
    info->title = tl_reading_text(root, "title", "");
    info->message = tl_reading_text(root, "message", "");
    info->dimensions = (int)whole_attribute(root, "dimensions", 2, 3);
    info->step = tl_reading_number(root, "step", 0);
    info->duration = tl_reading_number(root, "duration", 0);
    info->precision = tl_reading_number(root, "precision", 0);
    const tl_attribute *seed = tl_node_attribute(root, "seed");
    if (seed == NULL || seed->text != NULL || seed->count != 1 || seed->type == TL_FLOAT64) {
        return "seed";
    }
    memcpy(&info->seed, seed->values, sizeof info->seed);
    const char *status = tl_reading_text(root, "status", "");
    while (strcmp(status, tl_run_status_name(info->status)) != 0) {
        if (info->status++ == TL_RUN_PARTIAL) {
            return "status";
        }
    }
    const char *method = tl_reading_text(root, "compression", "");
    while (strcmp(method, tl_codec_name(info->compression)) != 0) {
        if (info->compression++ == TL_COMPRESSION_NONE) {
            return "compression";
        }
    }
    info->compression_level =
        (int)whole_attribute(root, "compression_level", 0, tl_codec_top_level(info->compression));
    return info->format_version < 0                    ? "format_version"
           : info->physics_revision < 0                ? "physics_revision"
           : info->dimensions < 0                      ? "dimensions"
           : info->compression_level < 0               ? "compression_level"
           : !(info->step > 0 && isfinite(info->step)) ? "step"
           : !isfinite(info->duration)                 ? "duration"
                                                       : NULL;
}

/* A journal has no `hash`, since that changes with every frame. */
static tl_status read_hash(tl_recording *recording, tl_node *root, tl_error *error)
{
    tl_store *store = recording->store;
    tl_run_info *info = &recording->info;
    uint64_t count = TL_ANY_ROWS;
    const tl_dataset *hashes = NULL;
    TL_TRY(tl_reading_need(recording, "frames", &tl_frame_columns[TL_FRAME_HASH], &count, &hashes,
                           error));
    if (count == 0) {
        return tl_store_damaged(store, error, "it has no frames");
    }
    info->frame_count = count;
    TL_TRY(tl_recording_read(recording, hashes, count - 1, 1, &info->hash, error));
    if (store->is_journal) {
        const tl_hash_text text = tl_reading_hash_text(info->hash);
        const char *digits = tl_arena_copy(&store->arena, text.digits, strlen(text.digits));
        tl_node_set_attribute(root, tl_attribute_text("hash", digits));
    }
    return TL_OK;
}

static tl_status read_info(tl_recording *recording, tl_error *error)
{
    tl_store *store = recording->store;
    tl_run_info *info = &recording->info;
    info->path = store->name;
    info->file_size = store->size;
    info->journal = store->is_journal;
    info->running = store->is_journal && tl_disk_is_locked(store->file);
    tl_node *root = tl_store_known(store, "");
    TL_TRY(read_format(recording, root, error));
    const char *wrong = read_root(root, info);
    if (wrong != NULL) {
        return tl_store_damaged(store, error, "its attribute %s is missing or wrong", wrong);
    }
    TL_TRY(read_hash(recording, root, error));
    uint64_t rows = TL_ANY_ROWS;
    const tl_dataset *dataset = NULL;
    TL_TRY(tl_reading_need(recording, "bodies", &tl_roster_columns[TL_ROSTER_NAME], &rows, &dataset,
                           error));
    recording->body_count = rows;
    /* Tiles may be left out, so nothing else bounds the shapes of these. */
    rows = info->frame_count;
    for (size_t i = 0; i < TL_MOTION_COLUMNS; i++) {
        TL_TRY(tl_reading_need(recording, "bodies", &tl_motion_columns[i], &rows, &dataset, error));
    }
    TL_TRY(tl_recording_find(recording, "joints/name", &dataset, error));
    recording->joint_count = dataset != NULL ? dataset->shape[0] : 0;
    tl_node *joints = NULL;
    TL_TRY(tl_store_find(store, "joints", &joints, error));
    for (size_t i = 0; joints != NULL && i < TL_LOAD_COLUMNS; i++) {
        TL_TRY(tl_reading_need(recording, "joints", &tl_load_columns[i], &rows, &dataset, error));
    }
    return tl_reading_open_wheels(recording, error);
}

tl_status tl_recording_adopt(int file, const char *name, tl_recording **recording, tl_error *error)
{
    return tl_recording_adopt_part(file, name, UINT64_MAX, recording, error);
}

tl_status tl_recording_adopt_part(int file, const char *name, uint64_t size,
                                  tl_recording **recording, tl_error *error)
{
    *recording = NULL;
    tl_store *store = NULL;
    TL_TRY(tl_store_open_part(file, name, size, &store, error));
    tl_recording *opened = tl_allocate(1, sizeof *opened);
    opened->store = store;
    const tl_status status = read_info(opened, error);
    if (status != TL_OK) {
        tl_recording_close(opened);
        return status;
    }
    *recording = opened;
    return TL_OK;
}

/* Opens the output or else its journal, and gives its name. The run may end between the two. */
static int open_either(const char *path, tl_buffer *name)
{
    const char *const suffixes[] = {"", TL_JOURNAL_SUFFIX, ""};
    int file = -1;
    for (size_t i = 0; i < TL_COUNT(suffixes); i++) {
        tl_buffer_truncate(name, 0);
        tl_buffer_print(name, "%s%s", path, suffixes[i]);
        file = open(name->bytes, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
        if (file >= 0 || errno != ENOENT) {
            break;
        }
    }
    return file;
}

tl_status tl_recording_open(const char *path, tl_recording **recording, tl_error *error)
{
    *recording = NULL;
    tl_buffer name = {0};
    const int file = open_either(path, &name);
    const tl_status status =
        file >= 0 ? tl_recording_adopt(file, name.bytes, recording, error)
                  : tl_fail_at(error, tl_file_status(errno), (tl_place){.file = name.bytes},
                               "cannot read: %s", strerror(errno));
    tl_buffer_free(&name);
    return status;
}

bool tl_recording_exists(const char *path)
{
    struct stat facts;
    if (stat(path, &facts) == 0 && !S_ISREG(facts.st_mode)) {
        return false; /* opening a pipe would disturb the scene that is coming through it */
    }
    tl_buffer name = {0};
    const int file = open_either(path, &name);
    tl_buffer_free(&name);
    if (file < 0) {
        return false;
    }
    const bool recognized = tl_store_recognizes(file);
    close(file);
    return recognized;
}

void tl_recording_close(tl_recording *recording)
{
    if (recording == NULL) {
        return;
    }
    tl_reading_free_deformables(recording);
    tl_store_close(recording->store);
    for (int i = 0; i < TL_SECTION_COUNT; i++) {
        tl_lookup_free(&recording->entries[i]);
    }
    tl_lookup_free(&recording->event_kinds);
    tl_buffer_free(&recording->event_kind_texts);
    tl_buffer_free(&recording->scratch);
    for (size_t i = 0; i < TL_COUNT(recording->histories); i++) {
        free(recording->histories[i].items);
    }
    free(recording->poses);
    free(recording->states);
    free(recording);
}

const tl_run_info *tl_recording_info(const tl_recording *recording)
{
    return &recording->info;
}

tl_status tl_recording_scene(tl_recording *recording, const char **yaml, tl_error *error)
{
    if (recording->yaml == NULL) {
        uint64_t rows = 1;
        void *texts = NULL;
        TL_TRY(tl_reading_load(recording, "scene", &tl_yaml_column, &rows, &texts, error));
        recording->yaml = *(const char **)texts;
    }
    *yaml = recording->yaml;
    return TL_OK;
}

tl_status tl_recording_frames(tl_recording *recording, tl_frames *frames, tl_error *error)
{
    if (recording->frames.times == NULL) {
        uint64_t count = recording->info.frame_count;
        void *columns[TL_FRAME_COLUMNS];
        TL_TRY(tl_reading_load_all(recording, "frames", tl_frame_columns, TL_FRAME_COLUMNS, &count,
                                   columns, error));
        TL_TRY(
            tl_reading_check_times(recording, "frames/time", columns[TL_FRAME_TIME], count, error));
        const bool flat = recording->info.dimensions == 2;
        tl_vec3 *origins = flat
                               ? tl_arena_allocate(&recording->store->arena, count, sizeof *origins)
                               : columns[TL_FRAME_ORIGIN];
        for (size_t i = 0; flat && i < count; i++) {
            origins[i] =
                tl_quantity_vector(&tl_frame_columns[TL_FRAME_ORIGIN], recording->info.dimensions,
                                   columns[TL_FRAME_ORIGIN], i);
        }
        recording->frames = (tl_frames){count, columns[TL_FRAME_TIME], columns[TL_FRAME_STEP],
                                        columns[TL_FRAME_HASH], origins};
    }
    *frames = recording->frames;
    return TL_OK;
}

tl_status tl_recording_end_time(tl_recording *recording, double *time, tl_error *error)
{
    uint64_t rows = recording->info.frame_count;
    const tl_dataset *times = NULL;
    TL_TRY(tl_reading_need(recording, "frames", &tl_frame_columns[TL_FRAME_TIME], &rows, &times,
                           error));
    return tl_recording_read(recording, times, rows - 1, 1, time, error);
}

size_t tl_frames_nearest(const tl_frames *frames, double time)
{
    const size_t low = tl_interval_find(frames->times, frames->count - 1, time);
    const size_t high = frames->count > 1 ? low + 1 : low;
    return time - frames->times[low] > frames->times[high] - time ? high : low;
}

tl_status tl_recording_find(tl_recording *recording, const char *path, const tl_dataset **dataset,
                            tl_error *error)
{
    tl_node *node = NULL;
    *dataset = NULL;
    TL_TRY(tl_store_find(recording->store, path, &node, error));
    *dataset = node != NULL && node->is_dataset ? &node->dataset : NULL;
    return TL_OK;
}

tl_status tl_recording_read(tl_recording *recording, const tl_dataset *dataset, uint64_t first,
                            uint64_t count, void *rows, tl_error *error)
{
    return tl_recording_read_columns(recording, dataset, first, count, 0, dataset->shape[1], rows,
                                     error);
}

tl_status tl_recording_read_columns(tl_recording *recording, const tl_dataset *dataset,
                                    uint64_t first, uint64_t count, uint64_t first_column,
                                    uint64_t column_count, void *rows, tl_error *error)
{
    tl_box box = tl_box_of_rows(dataset, first, count);
    box.start[1] = first_column;
    box.count[1] = column_count;
    return tl_store_read(recording->store, (const tl_node *)dataset, &box, rows, error);
}

tl_status tl_recording_attributes(tl_recording *recording, const char *path,
                                  const tl_attribute **attributes, size_t *count, tl_error *error)
{
    tl_node *node = NULL;
    TL_TRY(tl_store_find(recording->store, path, &node, error));
    *attributes = node != NULL ? node->attributes : NULL;
    *count = node != NULL ? node->attribute_count : 0;
    return TL_OK;
}

tl_status tl_recording_members(tl_recording *recording, const char *path, const char *const **names,
                               size_t *count, tl_error *error)
{
    tl_node *node = NULL;
    TL_TRY(tl_store_find(recording->store, path, &node, error));
    if (node != NULL) {
        TL_TRY(tl_store_list(recording->store, node, error));
    }
    *names = node != NULL ? node->members : NULL;
    *count = node != NULL ? node->member_count : 0;
    return TL_OK;
}
