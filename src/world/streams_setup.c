/* The sources of instances, made from the clusters of the model. */
#include <stdlib.h>

#include "base/random.h"
#include "collision/overlap.h"
#include "world/streams_parts.h"

static tl_bounds box_of_kind(const tl_instance_kind *kind, int dimensions)
{
    tl_bounds box = tl_bounds_of(NULL, 0);
    for (size_t i = 0; i < kind->body.collider_count; i++) {
        const tl_shape *shape = &kind->body.colliders[i].shape;
        box = tl_bounds_join(box, shape->type == TL_SHAPE_HEIGHTFIELD
                                      ? tl_region_bounds(shape, dimensions)
                                      : tl_collider_bounds(shape, dimensions));
    }
    return box;
}

static tl_stream_source make_source(const tl_model *model, size_t cluster)
{
    const tl_cluster_def *def = &model->clusters[cluster];
    tl_stream_source source = {def, tl_model_cluster_first(model, cluster),
                               tl_mix_in_text(model->seed, def->name), tl_plots_make(def),
                               .boxes = tl_allocate(def->kind_count, sizeof(tl_bounds))};
    for (size_t i = 0; i < def->kind_count; i++) {
        source.boxes[i] = box_of_kind(&def->kinds[i], model->dimensions);
        source.farthest =
            tl_max(source.farthest, def->kinds[i].visible_distance + def->fade_distance);
    }
    return source;
}

static bool is_constant(const tl_model *model)
{
    bool constant = model->observer_count == 0;
    for (size_t i = 0; i < model->observer_count; i++) {
        constant |= !model->observers[i].looks && model->observers[i].body < 0;
    }
    for (size_t cluster = 0; cluster < model->cluster_count; cluster++) {
        for (size_t i = 0; i < model->clusters[cluster].kind_count; i++) {
            constant &= isinf(model->clusters[cluster].kinds[i].visible_distance) != 0;
        }
    }
    return constant;
}

static void find_changes(tl_streams *streams, const tl_model *model)
{
    for (size_t id = 0; id < tl_model_first_instance(model); id++) {
        streams->driven |= tl_model_body(model, id)->motion != NULL;
    }
    for (size_t cluster = 0; cluster < model->cluster_count; cluster++) {
        for (size_t i = 0; i < model->clusters[cluster].kind_count; i++) {
            streams->mortal |= model->clusters[cluster].kinds[i].body.lifetime != INT64_MAX;
        }
    }
}

static bool can_be_frugal(const tl_streams *streams, const tl_model *model)
{
    bool frugal =
        !streams->constant && !streams->hoards && model->water_count + model->character_count == 0;
    for (size_t i = 0; i < model->probe_count; i++) {
        frugal &= model->probes[i].type != TL_PROBE_RAY && model->probes[i].type != TL_PROBE_COUNT;
    }
    return frugal;
}

void tl_streams_init(tl_world *world)
{
    const tl_model *model = world->model;
    if (model->cluster_count == 0) {
        return;
    }
    tl_streams *streams = world->streams = tl_allocate(1, sizeof *streams);
    tl_tenancy_init(&streams->tenancy, model);
    streams->model = *model;
    tl_wreckage *wreckage = world->fracture.wreckage;
    tl_model *own = wreckage != NULL ? &wreckage->model : &streams->model;
    own->tenancy = &streams->tenancy;
    world->model = own;
    streams->sources = tl_allocate(model->cluster_count, sizeof *streams->sources);
    for (size_t cluster = 0; cluster < model->cluster_count; cluster++) {
        streams->sources[cluster] = make_source(model, cluster);
        streams->digest = tl_mix_in(streams->digest, model->clusters[cluster].hash);
    }
    streams->constant = is_constant(model);
    find_changes(streams, model);
    streams->hoards = tl_world_has_walls(model) || model->deformable_count > 0;
    streams->frugal = can_be_frugal(streams, model);
    streams->kept_places =
        tl_allocate(tl_body_ids(model) - streams->tenancy.first, sizeof *streams->kept_places);
    streams->sights = tl_allocate(model->observer_count, sizeof *streams->sights);
}

void tl_streams_free(tl_world *world)
{
    tl_streams *streams = world->streams;
    if (streams == NULL) {
        return;
    }
    for (size_t cluster = 0; cluster < streams->model.cluster_count; cluster++) {
        tl_plots_free(&streams->sources[cluster].plots);
        free(streams->sources[cluster].boxes);
    }
    tl_tenancy_free(&streams->tenancy);
    void *const arrays[] = {streams->sources,       streams->kept,     streams->kept_places,
                            streams->sights,        streams->readings, streams->holders.items,
                            (void *)streams->wanted};
    for (size_t i = 0; i < TL_COUNT(arrays); i++) {
        free(arrays[i]);
    }
    free(streams);
}
