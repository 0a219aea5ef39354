#include "cli/load.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/text.h"
#include "cli/assets.h"
#include "cli/console.h"
#include "cli/machine.h"
#include "cli/value.h"

#define MOST_SCENE_BYTES (UINT64_C(256) << 20)

const char *tl_load_name(const char *path)
{
    return strcmp(path, "-") == 0 ? "<stdin>" : path;
}

static tl_status read_named_file(void *context, const char *path, uint64_t limit, tl_buffer *bytes,
                                 tl_error *error)
{
    const tl_scene_options *options = context;
    if (options->output != NULL && tl_file_same(path, options->output)) {
        return tl_fail(error, TL_BAD_INPUT, "it is also the output; choose another with -o");
    }
    return tl_file_read(path, limit, bytes, error);
}

static tl_status read_named_snapshot(void *context, const char *path, double time, tl_buffer *bytes,
                                     tl_error *error)
{
    const tl_scene_options *options = context;
    if (options->output != NULL && tl_file_same(path, options->output)) {
        return tl_fail(error, TL_BAD_INPUT, "it is also the output; choose another with -o");
    }
    return tl_assets_bundle(path, time, bytes, error);
}

/* Unlike the files that it names, the scene itself may be a pipe: talus run <(make-scene). */
static tl_status read_file_or_pipe(const char *path, tl_buffer *text, tl_error *error)
{
    if (strcmp(path, "-") == 0) {
        return tl_file_read_stream(stdin, MOST_SCENE_BYTES, text, error);
    }
    struct stat about;
    FILE *pipe = stat(path, &about) == 0 && S_ISFIFO(about.st_mode) ? fopen(path, "rbe") : NULL;
    if (pipe == NULL) {
        return tl_file_read(path, MOST_SCENE_BYTES, text, error);
    }
    const tl_status status = tl_file_read_stream(pipe, MOST_SCENE_BYTES, text, error);
    fclose(pipe);
    return status;
}

tl_status tl_load_bytes(const char *path, const char *what, tl_buffer *bytes, tl_error *error)
{
    tl_error cause;
    if (read_file_or_pipe(path, bytes, &cause) != TL_OK) {
        return tl_fail_at(error, cause.status, (tl_place){.file = tl_load_name(path)},
                          "cannot read the %s: %s", what, cause.message);
    }
    return TL_OK;
}

static tl_words list_overrides(const tl_scene_options *options, tl_arena *arena)
{
    tl_words list = {tl_arena_allocate(arena, options->sets.count + 2, sizeof *list.items), 0};
    for (size_t i = 0; i < options->sets.count; i++) {
        list.items[list.count++] = options->sets.items[i];
    }
    tl_buffer text = {0};
    if (options->seed != NULL) {
        tl_buffer_print(&text, "seed=%s", options->seed);
        list.items[list.count++] = tl_arena_copy(arena, text.bytes, text.length);
    }
    if (options->duration != NULL) {
        double seconds = 0;
        tl_buffer_truncate(&text, 0);
        tl_buffer_append_text(&text, "duration=");
        if (!tl_value_number(options->duration, &seconds) &&
            tl_value_time(options->duration, &seconds) && isfinite(seconds)) {
            tl_text_double(&text, seconds);
        } else {
            tl_buffer_append_text(&text, options->duration);
        }
        list.items[list.count++] = tl_arena_copy(arena, text.bytes, text.length);
    }
    tl_buffer_free(&text);
    return list;
}

static bool is_hdf5(const tl_buffer *text)
{
    return strncmp(tl_buffer_text(text), "\211HDF\r\n", 6) == 0;
}

static tl_status parse_scene(const char *name, const tl_buffer *text, tl_scene_options options,
                             tl_scene *scene)
{
    tl_arena arena = {0};
    const tl_words overrides = list_overrides(&options, &arena);
    const tl_scene_source source = {.path = name,
                                    .text = tl_buffer_text(text),
                                    .length = text->length,
                                    .overrides = overrides.items,
                                    .override_count = overrides.count,
                                    .read = read_named_file,
                                    .context = &options,
                                    .read_snapshot = read_named_snapshot,
                                    .usable_memory = tl_machine_memory};
    const tl_status status = tl_scene_load(&source, scene);
    tl_arena_free(&arena);
    return status;
}

tl_status tl_load_scene_silently(const char *path, const tl_scene_options *options, tl_scene *scene,
                                 tl_error *error)
{
    const tl_scene_options chosen = options != NULL ? *options : (tl_scene_options){0};
    const tl_place place = {.file = tl_load_name(path)};
    *scene = (tl_scene){0};
    error->message[0] = '\0';
    if (chosen.output != NULL &&
        tl_file_same(strcmp(path, "-") == 0 ? "/dev/stdin" : path, chosen.output)) {
        return tl_fail_at(error, TL_BAD_INPUT, (tl_place){.file = chosen.output},
                          "the output would replace the scene itself; choose another with -o");
    }
    tl_buffer text = {0};
    tl_status status = tl_load_bytes(path, "scene", &text, error);
    if (status == TL_OK && is_hdf5(&text)) {
        status = tl_fail_at(error, TL_BAD_INPUT, place, "this is an HDF5 file, not a YAML scene");
    } else if (status == TL_OK) {
        status = parse_scene(place.file, &text, chosen, scene);
    }
    tl_buffer_free(&text);
    return status;
}

tl_status tl_load_stored(tl_scene_source source, tl_scene_options options, tl_scene *scene)
{
    tl_arena arena = {0};
    const tl_words overrides = list_overrides(&options, &arena);
    const tl_scene_source disk = {
        .read = read_named_file, .context = &options, .read_snapshot = read_named_snapshot};
    source.overrides = overrides.items;
    source.override_count = overrides.count;
    source.for_overrides = &disk;
    source.usable_memory = tl_machine_memory;
    const tl_status status = tl_scene_load(&source, scene);
    tl_arena_free(&arena);
    return status;
}

void tl_load_print_diagnostics(const tl_scene *scene)
{
    for (size_t i = 0; i < scene->diagnostic_count; i++) {
        const tl_diagnostic *item = &scene->diagnostics[i];
        tl_console_message(item->place, item->warning ? "warning" : "error", "%s", item->message);
    }
}

tl_status tl_load_scene(const char *path, const tl_scene_options *options, tl_scene *scene,
                        tl_error *error)
{
    const tl_status status = tl_load_scene_silently(path, options, scene, error);
    tl_load_print_diagnostics(scene);
    return status;
}
