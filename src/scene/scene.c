#include "scene/scene.h"

#include <stdlib.h>
#include <string.h>

#include "scene/appetite.h"
#include "scene/build.h"
#include "scene/build_fields.h"
#include "scene/canonical.h"
#include "scene/clusters.h"
#include "scene/compose.h"
#include "scene/imports.h"
#include "scene/names.h"
#include "scene/observers.h"
#include "scene/parameters.h"
#include "scene/prototypes.h"
#include "scene/ragdolls.h"
#include "scene/section.h"
#include "scene/spelling.h"
#include "scene/values.h"
#include "scene/vehicles.h"

static bool read_early(const tl_cursor *root, const char *key, void *field)
{
    const tl_cursor at = tl_cursor_key(root, key);
    return tl_read_field(&at, field);
}

/* Returns early where going on would only bury the cause under errors that follow from it. */
static void build_model(tl_loader *loader, tl_scene *scene)
{
    const tl_cursor root = tl_cursor_root(loader);
    tl_model *model = &scene->model;
    tl_parameters_prepare(loader);
    read_early(&root, "seed", &loader->seed);
    loader->seeded = true;
    int format = 0;
    if (read_early(&root, "format", &format) && format > 1) {
        TL_FAIL_AT_KEY(&root, "format", "is %d, but this version of talus reads format 1", format);
        return;
    }
    tl_spelling_check(loader);
    tl_parameters_list(loader, scene);
    read_early(&root, "expanded", &loader->expanded);
    if (!read_early(&root, "dimensions", &loader->dimensions) || !tl_sections_check(&root)) {
        return;
    }
    model->dimensions = loader->dimensions;
    tl_build_settings(&root, model);
    tl_imports_open(&root);
    if (loader->import_failed) {
        return;
    }
    tl_build_materials(&root);
    tl_prototypes_prepare(&root);
    tl_build_bodies(&root, model);
    tl_appetite_check_crowd(loader, model);
    tl_build_timeline(&root, model);
    tl_build_clusters(&root, model);
    tl_prototypes_check_unused(&root);
    tl_build_joints(&root, model);
    tl_ragdolls_add_joints(&root, model);
    tl_imports_add_joints(loader, model);
    tl_build_deformables(&root, model);
    tl_imports_add_deformables(loader, model);
    tl_build_triggers(&root, model);
    tl_build_fluids(&root, model);
    tl_build_sources(&root, model);
    tl_build_waters(&root, model);
    tl_build_fields(&root, model);
    tl_build_vehicles(&root, model);
    tl_build_observers(&root, model);
    tl_imports_check(loader);
    tl_build_cues(&root, model);
    tl_names_check_actions(loader, model);
    tl_build_check_sources(&root, model);
    tl_build_probes(&root, model);
    model->layer_names = loader->layers.names;
    model->layer_count = loader->layers.count + 1;
    tl_build_expects(&root, model);
    tl_parameters_check_overrides(loader);
}

tl_status tl_scene_load(const tl_scene_source *source, tl_scene *scene)
{
    return tl_scene_load_within(NULL, source, scene);
}

tl_status tl_scene_load_within(tl_loader *outer, const tl_scene_source *source, tl_scene *scene)
{
    tl_loader *loader = tl_allocate(1, sizeof *loader);
    *scene = (tl_scene){.storage = loader};
    tl_origin *origin = tl_arena_allocate(&loader->arena, 1, sizeof *origin);
    *origin =
        (tl_origin){tl_arena_copy(&loader->arena, source->path, strlen(source->path)), "", false};
    tl_diagnostics *diagnostics = &loader->diagnostics;
    diagnostics->arena = &loader->arena;
    loader->source = source;
    loader->origin = origin;
    loader->root = tl_compose_scene(loader);
    if (outer != NULL) {
        loader->layers = outer->layers;
        loader->depth = outer->depth + 1;
        loader->import_total = outer->import_total + 1;
    }
    if (loader->root != NULL) {
        build_model(loader, scene);
    }
    if (outer != NULL) {
        outer->layers = loader->layers;
        outer->import_total = loader->import_total;
    }
    if (diagnostics->errors == 0) {
        tl_canonical_print(loader, false, TL_LARGEST_SCENE, &loader->yaml);
    }
    if (loader->yaml.length > TL_LARGEST_SCENE) {
        tl_diagnostics_error(diagnostics, (tl_place){origin->name, 0, 0},
                             "with its aliases expanded, the scene is larger than 256 MiB");
    }
    loader->source = NULL;
    tl_diagnostics_finish(diagnostics, origin->name);
    scene->yaml = tl_buffer_text(&loader->yaml);
    scene->assets = loader->assets;
    scene->asset_count = loader->asset_count;
    scene->diagnostics = diagnostics->items;
    scene->diagnostic_count = diagnostics->count;
    return diagnostics->errors == 0 ? TL_OK : TL_BAD_INPUT;
}

void tl_scene_print_resolved(const tl_scene *scene, tl_buffer *out)
{
    tl_canonical_print(scene->storage, true, SIZE_MAX, out);
}

void tl_scene_free(tl_scene *scene)
{
    tl_loader *loader = scene->storage;
    if (loader != NULL) {
        tl_imports_free(loader);
        tl_clustering_free(loader);
        for (size_t i = 0; i < loader->asset_count; i++) {
            free((void *)loader->assets[i].bytes);
        }
        free(loader->assets);
        tl_roster_free(&loader->roster);
        free(loader->diagnostics.items);
        tl_buffer_free(&loader->yaml);
        tl_arena_free(&loader->arena);
        free(loader);
    }
    *scene = (tl_scene){0};
}
