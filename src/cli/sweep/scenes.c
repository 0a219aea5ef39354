#include "cli/sweep/scenes.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/random.h"
#include "base/text.h"
#include "cli/assets.h"

typedef struct tl_held_file {
    char *path;
    double time; /* s, of a recording's snapshot; negative for a file as it is */
    tl_buffer bytes;
} held_file;

static tl_status fetch(tl_sweep_scenes *scenes, const char *path, double time, uint64_t limit,
                       tl_buffer *bytes, tl_error *error)
{
    for (size_t i = 0; i < scenes->file_count; i++) {
        const held_file *file = &scenes->files[i];
        if (file->time == time && file->bytes.length <= limit && strcmp(file->path, path) == 0) {
            tl_buffer_append(bytes, tl_buffer_text(&file->bytes), file->bytes.length);
            return TL_OK;
        }
    }
    const size_t start = bytes->length;
    TL_TRY(time < 0 ? tl_file_read(path, limit, bytes, error)
                    : tl_assets_bundle(path, time, bytes, error));
    if (scenes->holding) {
        scenes->files =
            tl_reserve(scenes->files, &scenes->capacity, scenes->file_count + 1, sizeof(held_file));
        held_file *file = &scenes->files[scenes->file_count++];
        *file = (held_file){.path = tl_copy_text(path), .time = time};
        tl_buffer_append(&file->bytes, tl_buffer_text(bytes) + start, bytes->length - start);
    }
    return TL_OK;
}

static tl_status read_file(void *context, const char *path, uint64_t limit, tl_buffer *bytes,
                           tl_error *error)
{
    return fetch(context, path, -1, limit, bytes, error);
}

static tl_status read_snapshot(void *context, const char *path, double time, tl_buffer *bytes,
                               tl_error *error)
{
    return fetch(context, path, time, UINT64_MAX, bytes, error);
}

tl_status tl_sweep_scenes_load(tl_sweep_scenes *scenes, tl_words sets, const char *seed,
                               tl_scene *scene)
{
    tl_scene_options options = scenes->options;
    const tl_words given = options.sets;
    options.sets.count = given.count + sets.count;
    options.sets.items = tl_allocate(options.sets.count, sizeof *options.sets.items);
    for (size_t i = 0; i < options.sets.count; i++) {
        options.sets.items[i] = i < given.count ? given.items[i] : sets.items[i - given.count];
    }
    options.seed = seed != NULL ? seed : options.seed;
    const tl_scene_source source = {.path = scenes->name,
                                    .text = tl_buffer_text(&scenes->text),
                                    .length = scenes->text.length,
                                    .read = read_file,
                                    .context = scenes,
                                    .read_snapshot = read_snapshot};
    const tl_status status = tl_load_stored(source, options, scene);
    free(options.sets.items);
    return status;
}

uint64_t tl_sweep_assets_hash(const tl_scene *scene)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < scene->asset_count; i++) {
        hash = tl_mix_in_text(tl_mix_in_text(hash, scene->assets[i].name), scene->assets[i].hash);
    }
    return hash;
}

static uint64_t mix_in_bytes(uint64_t hash, const tl_buffer *bytes)
{
    tl_asset asset = {.bytes = tl_buffer_text(bytes), .length = bytes->length};
    tl_asset_sign(&asset);
    return tl_mix_in_text(hash, asset.hash);
}

/* For a scene that is not whole without a case's values, and so has no canonical text. */
static uint64_t hash_as_written(const tl_sweep_scenes *scenes)
{
    const tl_scene_options *options = &scenes->options;
    uint64_t hash = mix_in_bytes(0, &scenes->text);
    for (size_t i = 0; i < scenes->file_count; i++) {
        hash = mix_in_bytes(hash, &scenes->files[i].bytes);
    }
    for (size_t i = 0; i < options->sets.count; i++) {
        hash = tl_mix_in_text(hash, options->sets.items[i]);
    }
    hash = tl_mix_in_text(hash, options->seed != NULL ? options->seed : "");
    return tl_mix_in_text(hash, options->duration != NULL ? options->duration : "");
}

tl_status tl_sweep_scenes_open(tl_sweep_scenes *scenes, const char *path, tl_scene_options options,
                               tl_error *error)
{
    *scenes = (tl_sweep_scenes){.name = tl_load_name(path), .options = options, .holding = true};
    TL_TRY(tl_load_bytes(path, "scene", &scenes->text, error));
    tl_scene scene;
    const bool whole = tl_sweep_scenes_load(scenes, (tl_words){0}, NULL, &scene) == TL_OK;
    scenes->holding = false;
    scenes->seed = scene.model.seed;
    tl_buffer_print(&scenes->identity, "the scene with its options: %016" PRIx64 "\n",
                    whole ? tl_mix_in_text(0, scene.yaml) : hash_as_written(scenes));
    for (size_t i = 0; i < scene.asset_count; i++) {
        tl_buffer_append_text(&scenes->identity, "the asset ");
        tl_text_printable(&scenes->identity, scene.assets[i].name);
        tl_buffer_print(&scenes->identity, ": %s\n", scene.assets[i].hash);
    }
    tl_scene_free(&scene);
    return TL_OK;
}

void tl_sweep_scenes_free(tl_sweep_scenes *scenes)
{
    for (size_t i = 0; i < scenes->file_count; i++) {
        free(scenes->files[i].path);
        tl_buffer_free(&scenes->files[i].bytes);
    }
    free(scenes->files);
    tl_buffer_free(&scenes->text);
    tl_buffer_free(&scenes->identity);
}
