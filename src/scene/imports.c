#include "scene/imports.h"

#include <stdlib.h>
#include <string.h>

#include "fracture/wreckage.h"
#include "scene/build.h"
#include "scene/bundle.h"
#include "scene/files.h"
#include "scene/section.h"
#include "scene/values.h"

enum {
    DEEPEST_IMPORT = 32,
    MOST_IMPORTS = 4096 /* with those of the imported scenes */
};

static tl_status read_bundled(void *context, const char *path, uint64_t limit, tl_buffer *bytes,
                              tl_error *error)
{
    tl_buffer name = {0};
    tl_buffer_print(&name, TL_BUNDLE_ASSETS "%s", path);
    const tl_state_array *array = tl_state_find(context, name.bytes);
    tl_buffer_free(&name);
    if (array == NULL || array->type != TL_UINT8 || array->count > limit) {
        return tl_fail(error, TL_BAD_INPUT, "the recording does not hold it");
    }
    tl_buffer_append(bytes, array->values, array->count);
    return TL_OK;
}

bool tl_import_damaged(tl_loader *loader, const tl_import *import, const char *name)
{
    tl_diagnostics_error(&loader->diagnostics, import->place,
                         "the snapshot of imports.%.80s is damaged: %s does not fit its scene",
                         import->name, name);
    return false;
}

const void *tl_import_array(tl_loader *loader, const tl_import *import, const char *name,
                            tl_scalar_type type, size_t count)
{
    const tl_state_array *array = NULL;
    tl_error error;
    if (tl_state_get(&import->state, name, type, count, &array, &error) != TL_OK ||
        !tl_state_is_within(array, 1e30)) {
        tl_import_damaged(loader, import, name);
        return NULL;
    }
    return array->values;
}

size_t tl_import_count(const tl_import *import, const char *name)
{
    const tl_state_array *array = tl_state_find(&import->state, name);
    return array != NULL ? array->count : 0;
}

bool tl_import_holds(const tl_import *import, tl_vec3 point)
{
    return !import->has_region ||
           tl_region_distance(&import->region, import->scene.model.dimensions, point) <= 0;
}

const char *tl_import_name(tl_loader *loader, const tl_import *import, const char *name)
{
    tl_buffer text = {0};
    tl_buffer_print(&text, "%s/%s", import->name, name);
    const char *kept = tl_arena_copy(&loader->arena, text.bytes, text.length);
    tl_buffer_free(&text);
    return kept;
}

int tl_imports_compare_names(const void *left, const void *right)
{
    return tl_name_compare(*(const char *const *)left, *(const char *const *)right);
}

static bool load_scene(const tl_cursor *at, tl_import *import)
{
    tl_loader *loader = at->loader;
    const tl_state_array *yaml = tl_state_find(&import->state, TL_BUNDLE_SCENE);
    if (yaml == NULL || yaml->type != TL_UINT8) {
        return tl_import_damaged(loader, import, TL_BUNDLE_SCENE);
    }
    if (loader->depth == DEEPEST_IMPORT || loader->import_total == MOST_IMPORTS) {
        return tl_cursor_fail(at, "brings imports more than %d deep, or more than %d in all",
                              DEEPEST_IMPORT, MOST_IMPORTS);
    }
    const tl_scene_source source = {.path = "its scene",
                                    .text = yaml->values,
                                    .length = yaml->count,
                                    .read = read_bundled,
                                    .context = &import->state,
                                    .usable_memory = loader->source->usable_memory};
    if (tl_scene_load_within(loader, &source, &import->scene) != TL_OK) {
        const tl_diagnostic *first = import->scene.diagnostics;
        while (first->warning &&
               first + 1 < import->scene.diagnostics + import->scene.diagnostic_count) {
            first++;
        }
        return tl_cursor_fail(at, "has a scene that does not load: %.500s", first->message);
    }
    return import->scene.model.dimensions == loader->dimensions ||
           tl_cursor_fail(at, "is a run in %dD, and this scene is in %dD",
                          import->scene.model.dimensions, loader->dimensions);
}

static bool read_clock(tl_loader *loader, tl_import *import)
{
    const int64_t *step = tl_import_array(loader, import, "world/step", TL_INT64, 1);
    const double *origin =
        tl_import_array(loader, import, "world/origin", TL_FLOAT64, (size_t)loader->dimensions);
    if (step == NULL || origin == NULL) {
        return false;
    }
    import->step = *step;
    import->origin = (tl_vec3){origin[0], origin[1], loader->dimensions == 3 ? origin[2] : 0};
    return (*step >= 0 && *step <= import->scene.model.step_count) ||
           tl_import_damaged(loader, import, "world/step");
}

/* The wreckage gets a copy of the model, since imports move. */
static bool break_again(tl_loader *loader, tl_import *import)
{
    tl_model *model = &import->scene.model;
    tl_wreckage *wreckage = import->wreckage =
        tl_wreckage_create((const void *)tl_arena_copy(&loader->arena, model, sizeof *model));
    tl_error error;
    if (tl_wreckage_restore(wreckage, &import->state, import->step, &error) != TL_OK) {
        return tl_import_damaged(loader, import, TL_BREAKS);
    }
    for (size_t i = 0; wreckage != NULL && i < wreckage->count; i++) {
        tl_wreckage_hand_down(wreckage, wreckage->breaks[i]);
        *model = wreckage->model;
    }
    return true;
}

static bool open_import(const tl_cursor *at, tl_import *import)
{
    tl_import_entry entry = {0};
    tl_shape_entry shape = {0};
    if (!tl_read_record(at, &entry)) {
        return false;
    }
    const tl_cursor region = tl_cursor_key(at, "region");
    const tl_cursor file = tl_cursor_key(at, "file");
    import->offset = entry.offset;
    import->has_region = tl_cursor_has(at, "region");
    if (import->has_region &&
        !(tl_read_record(&region, &shape) && tl_build_region(&region, &shape, &import->region))) {
        return false;
    }
    const tl_asset *asset = tl_files_snapshot(&file, entry.at);
    if (asset == NULL) {
        return false;
    }
    if (!tl_bundle_open(asset->bytes, asset->length, &import->state)) {
        return tl_cursor_fail(at, "has a snapshot that is damaged");
    }
    return load_scene(at, import) && read_clock(at->loader, import) &&
           break_again(at->loader, import);
}

static void free_import(tl_import *import)
{
    tl_wreckage_destroy(import->wreckage);
    tl_scene_free(&import->scene);
    tl_state_free(&import->state);
}

static void add_import(const tl_cursor *at, void *context)
{
    tl_loader *loader = at->loader;
    tl_import import = {.name = at->name, .place = at->place};
    if (!open_import(at, &import)) {
        loader->import_failed = true;
        loader->layers = *(const tl_layers *)context; /* their names went with it */
        free_import(&import);
        return;
    }
    *(tl_layers *)context = loader->layers;
    loader->imports = tl_resize(loader->imports, loader->import_count + 1, sizeof import);
    loader->imports[loader->import_count++] = import;
}

void tl_imports_open(const tl_cursor *root)
{
    const tl_cursor section = tl_cursor_key(root, "imports");
    tl_layers layers = root->loader->layers;
    tl_section_visit(&section, add_import, &layers);
}

void tl_imports_check(tl_loader *loader)
{
    for (size_t i = 0; i < loader->import_count && loader->diagnostics.errors == 0; i++) {
        const tl_import *import = &loader->imports[i];
        if (import->taken == 0) {
            tl_diagnostics_error(&loader->diagnostics, import->place,
                                 "imports.%.80s brings nothing%s", import->name,
                                 import->has_region ? ": its region, which is in the other run's "
                                                      "coordinates, holds no body or particle"
                                                    : "");
        }
    }
}

void tl_imports_free(tl_loader *loader)
{
    for (size_t i = 0; i < loader->import_count; i++) {
        free_import(&loader->imports[i]);
    }
    free(loader->imports);
}
