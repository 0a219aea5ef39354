#include "cli/assets.h"

#include <dirent.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "cli/value.h"
#include "scene/bundle.h"
#include "scene/scene.h"

enum {
    DEEPEST_FOLDER = 32,
    DEEPEST_BUNDLE = 8 /* of those that are looked for while another is made */
};

static const uint64_t largest_asset = UINT64_C(4) << 30;

typedef struct search {
    const char *name; /* a base name, perhaps with "@TIME" */
    const char *hash;
    tl_words folders;
    int depth;
    tl_buffer bytes;
    bool changed; /* a file of that name has other bytes */
} search;

static tl_status bundle(const char *path, double time, tl_words folders, int depth,
                        tl_buffer *bytes, tl_error *error);

static bool try_file(search *wanted, const char *path, const char *name)
{
    const size_t length = strlen(name);
    if (strncmp(wanted->name, name, length) != 0) {
        return false;
    }
    const char *rest = wanted->name + length;
    double time = 0;
    tl_error ignored;
    tl_buffer_truncate(&wanted->bytes, 0);
    const bool read = rest[0] == '\0'
                          ? tl_file_read(path, largest_asset, &wanted->bytes, &ignored) == TL_OK
                          : rest[0] == '@' && tl_value_time(rest + 1, &time) &&
                                wanted->depth < DEEPEST_BUNDLE &&
                                bundle(path, time, wanted->folders, wanted->depth + 1,
                                       &wanted->bytes, &ignored) == TL_OK;
    tl_asset asset = {.bytes = tl_buffer_text(&wanted->bytes), .length = wanted->bytes.length};
    tl_asset_sign(&asset);
    wanted->changed |= read;
    return read && strcmp(asset.hash, wanted->hash) == 0;
}

static bool try_folder(search *wanted, const char *path, int depth)
{
    DIR *folder = depth < DEEPEST_FOLDER ? opendir(path) : NULL;
    tl_buffer inner = {0};
    bool found = false;
    for (const struct dirent *item; !found && folder != NULL && (item = readdir(folder)) != NULL;) {
        struct stat about;
        tl_buffer_truncate(&inner, 0);
        tl_buffer_print(&inner, "%s/%s", path, item->d_name);
        if (lstat(inner.bytes, &about) != 0 || !S_ISDIR(about.st_mode)) {
            found = try_file(wanted, inner.bytes, item->d_name);
        } else if (strcmp(item->d_name, ".") != 0 && strcmp(item->d_name, "..") != 0) {
            found = try_folder(wanted, inner.bytes, depth + 1);
        }
    }
    if (folder != NULL) {
        closedir(folder);
    }
    tl_buffer_free(&inner);
    return found;
}

static tl_status read_asset(tl_recording *recording, const char *name, const char *hash,
                            tl_words folders, int depth, tl_buffer *bytes, tl_error *error)
{
    bool found = false;
    TL_TRY(tl_recording_asset(recording, hash, bytes, &found, error));
    const char *slash = strrchr(name, '/');
    search wanted = {
        .name = slash != NULL ? slash + 1 : name, .hash = hash, .folders = folders, .depth = depth};
    for (size_t i = 0; !found && i < folders.count; i++) {
        found = try_folder(&wanted, folders.items[i], 0);
        if (found) {
            tl_buffer_append(bytes, tl_buffer_text(&wanted.bytes), wanted.bytes.length);
        }
    }
    tl_buffer_free(&wanted.bytes);
    if (found) {
        return TL_OK;
    }
    return tl_fail(error, TL_BAD_INPUT, "the recording holds only the hash of \"%.300s\", and %s%s",
                   wanted.name,
                   folders.count == 0 ? "--assets DIR must say where it is"
                   : wanted.changed   ? "the file of that name has changed in "
                                      : "no file of that name is in or below ",
                   folders.count == 1  ? folders.items[0]
                   : folders.count > 1 ? "the folders given"
                                       : "");
}

tl_status tl_assets_read(tl_recording *recording, const tl_recorded_assets *assets, size_t index,
                         tl_words folders, tl_buffer *bytes, tl_error *error)
{
    return read_asset(recording, assets->names[index], assets->hashes[index], folders, 0, bytes,
                      error);
}

static tl_status find_snapshot(tl_recording *recording, double time, int64_t *step, tl_error *error)
{
    const tl_run_info *info = tl_recording_info(recording);
    tl_frames frames;
    TL_TRY(tl_recording_frames(recording, &frames, error));
    if (isinf(time) && info->status != TL_RUN_COMPLETE) {
        return tl_fail(error, TL_BAD_INPUT,
                       "its run is %s, so it has no end; give the time of a snapshot",
                       tl_run_status_name(info->status));
    }
    const int64_t wanted = isinf(time)
                               ? frames.steps[frames.count - 1]
                               : (int64_t)tl_clamp(ceil(time / info->step - 1e-6), 0, 0x1p40);
    TL_TRY(tl_recording_last_snapshot(recording, wanted, step, error));
    if (*step == wanted) {
        return TL_OK;
    }
    if (*step < 0) {
        TL_TRY(tl_recording_last_snapshot(recording, INT64_MAX, step, error));
    }
    tl_buffer other = {0};
    if (*step >= 0) {
        tl_buffer_print(&other, ", though one at %.9g s", (double)*step * info->step);
    }
    tl_fail(error, TL_BAD_INPUT,
            "it has no snapshot at %.9g s%s; talus replay -o with --set "
            "output.snapshot_every=T makes more",
            (double)wanted * info->step, tl_buffer_text(&other));
    tl_buffer_free(&other);
    return TL_BAD_INPUT;
}

/* Contacts are found anew. */
static bool is_imported(const char *name)
{
    static const char *const groups[] = {"world/",
                                         "bodies/",
                                         "fracture/",
                                         "joints/",
                                         "grains/",
                                         "liquid/",
                                         "particles/",
                                         "deformables/position",
                                         "deformables/velocity",
                                         "deformables/torn",
                                         "deformables/sleep"};
    bool found = false;
    for (size_t i = 0; i < TL_COUNT(groups); i++) {
        found |= strncmp(name, groups[i], strlen(groups[i])) == 0;
    }
    return found;
}

static tl_status bundle_state(tl_recording *recording, double time, tl_buffer *bytes,
                              tl_error *error)
{
    int64_t step = 0;
    TL_TRY(find_snapshot(recording, time, &step, error));
    tl_state_table state = {0};
    const tl_status status = tl_recording_snapshot(recording, step, NULL, &state, error);
    for (size_t i = 0; i < state.count && status == TL_OK; i++) {
        const tl_state_array *array = &state.arrays[i];
        if (is_imported(array->name)) {
            tl_bundle_add(bytes, array->name, array->type, array->count, array->values);
        }
    }
    tl_state_free(&state);
    return status;
}

static tl_status bundle_scene(tl_recording *recording, tl_words folders, int depth,
                              tl_buffer *bytes, tl_error *error)
{
    const char *yaml = NULL;
    tl_recorded_assets assets;
    TL_TRY(tl_recording_scene(recording, &yaml, error));
    TL_TRY(tl_recording_assets(recording, &assets, error));
    tl_bundle_add(bytes, TL_BUNDLE_SCENE, TL_UINT8, strlen(yaml), yaml);
    tl_status status = TL_OK;
    for (size_t i = 0; i < assets.count && status == TL_OK; i++) {
        tl_buffer name = {0};
        tl_buffer asset = {0};
        tl_buffer_print(&name, TL_BUNDLE_ASSETS "%s", assets.names[i]);
        status =
            read_asset(recording, assets.names[i], assets.hashes[i], folders, depth, &asset, error);
        tl_bundle_add(bytes, name.bytes, TL_UINT8, asset.length, asset.bytes);
        tl_buffer_free(&name);
        tl_buffer_free(&asset);
        if (status == TL_OK && bytes->length > largest_asset) {
            status =
                tl_fail(error, TL_BAD_INPUT, "with its assets, the snapshot is larger than 4 GiB");
        }
    }
    return status;
}

static tl_status bundle(const char *path, double time, tl_words folders, int depth,
                        tl_buffer *bytes, tl_error *error)
{
    tl_recording *recording = NULL;
    TL_TRY(tl_recording_open(path, &recording, error));
    tl_status status = bundle_state(recording, time, bytes, error);
    if (status == TL_OK) {
        status = bundle_scene(recording, folders, depth, bytes, error);
    }
    tl_recording_close(recording);
    return status;
}

tl_status tl_assets_bundle(const char *path, double time, tl_buffer *bytes, tl_error *error)
{
    const char *slash = strrchr(path, '/');
    tl_buffer folder = {0};
    tl_buffer_print(&folder, "%.*s.", slash != NULL ? (int)(slash + 1 - path) : 0, path);
    const char *name = folder.bytes;
    const tl_status status = bundle(path, time, (tl_words){&name, 1}, 0, bytes, error);
    tl_buffer_free(&folder);
    if (status != TL_OK && strncmp(error->message, "cannot read: ", 13) == 0) {
        memmove(error->message, error->message + 13, strlen(error->message + 13) + 1);
    }
    return status;
}
