#include <inttypes.h>
#include <stdlib.h>

#include "record/clusters.h"
#include "record/reading.h"

static const char *subgroup(tl_recording *recording, const char *group, const char *name)
{
    tl_buffer *path = &recording->scratch;
    tl_buffer_truncate(path, 0);
    tl_buffer_print(path, "%s/%s", group, name);
    return tl_arena_copy(&recording->store->arena, path->bytes, path->length);
}

static tl_status load_cluster(tl_recording *recording, tl_recorded_cluster *cluster,
                              tl_error *error)
{
    const char *instances = subgroup(recording, cluster->group, "instances");
    uint64_t rows = cluster->instance_count = cluster->kind_count = TL_ANY_ROWS;
    for (int i = 0; i < TL_BAKED_COLUMNS; i++) {
        TL_TRY(tl_reading_need(recording, instances, &tl_baked_columns[i], &cluster->instance_count,
                               &cluster->baked[i], error));
    }
    for (int i = 0; i < TL_LOADED_COLUMNS; i++) {
        TL_TRY(tl_reading_need(recording, cluster->group, &tl_loaded_columns[i], &rows,
                               &cluster->loaded[i], error));
    }
    TL_TRY(tl_reading_offsets(recording, cluster->group, &tl_contact_offset_column,
                              recording->info.frame_count, rows, &cluster->offsets, error));
    return tl_reading_load_all(recording, subgroup(recording, cluster->group, "prototypes"),
                               tl_kind_columns, TL_KIND_COLUMNS, &cluster->kind_count,
                               cluster->kinds, error);
}

tl_status tl_recording_clusters(tl_recording *recording, const tl_recorded_cluster **clusters,
                                size_t *count, tl_error *error)
{
    if (recording->clusters == NULL) {
        const tl_node **nodes = NULL;
        size_t found = 0;
        TL_TRY(tl_reading_entries(recording, "clusters", &nodes, &found, error));
        tl_recorded_cluster *all = tl_arena_allocate(&recording->store->arena, found, sizeof *all);
        for (size_t i = 0; i < found; i++) {
            const char *group = nodes[i]->dataset.path;
            all[i] = (tl_recorded_cluster){
                group + sizeof "clusters", group,
                .first = i > 0 ? all[i - 1].first + all[i - 1].instance_count : 0};
            TL_TRY(load_cluster(recording, &all[i], error));
        }
        recording->clusters = all;
        recording->cluster_count = found;
    }
    *clusters = recording->clusters;
    *count = recording->cluster_count;
    return TL_OK;
}

static void set_member(int column, int dimensions, const void *values, size_t row,
                       tl_loaded_instance *instance)
{
    const tl_quantity *quantity = &tl_loaded_columns[column];
    if (column == TL_LOADED_INSTANCE) {
        *instance = (tl_loaded_instance){((const uint64_t *)values)[row], .state = TL_BODY_AWAKE};
    } else if (column == TL_LOADED_POSITION) {
        instance->pose.position = tl_quantity_vector(quantity, dimensions, values, row);
    } else if (column == TL_LOADED_ROTATION) {
        instance->pose.rotation = tl_quantity_rotation(quantity, dimensions, values, row);
    } else {
        instance->state = (tl_body_state)((const uint8_t *)values)[row];
    }
}

tl_status tl_recording_loaded(tl_recording *recording, const tl_recorded_cluster *cluster,
                              size_t frame, bool poses, tl_loaded_rows *rows, tl_error *error)
{
    const size_t count = rows->count = cluster->offsets[frame + 1] - cluster->offsets[frame];
    rows->items = tl_resize(rows->items, count + 1, sizeof *rows->items);
    for (int column = 0; column < (poses ? TL_LOADED_COLUMNS : 1); column++) {
        const tl_dataset *dataset = cluster->loaded[column];
        tl_buffer_truncate(&recording->scratch, 0);
        void *values = tl_buffer_extend(&recording->scratch, count * tl_dataset_row_size(dataset));
        TL_TRY(
            tl_recording_read(recording, dataset, cluster->offsets[frame], count, values, error));
        for (size_t i = 0; i < count; i++) {
            set_member(column, recording->info.dimensions, values, i, &rows->items[i]);
        }
    }
    for (const tl_loaded_instance *one = rows->items; one < rows->items + count; one++) {
        if (one->row >= cluster->instance_count || (one > rows->items && one->row <= one[-1].row) ||
            one->state == TL_BODY_ABSENT || one->state > TL_BODY_FROZEN ||
            !tl_reading_pose_is_finite(one->pose)) {
            return tl_store_damaged(recording->store, error,
                                    "/%s has an instance that is not sound in frame %zu",
                                    cluster->group, frame);
        }
    }
    return TL_OK;
}

tl_status tl_recording_baked(tl_recording *recording, const tl_recorded_cluster *cluster,
                             uint64_t row, tl_baked_instance *instance, tl_error *error)
{
    uint64_t kind = 0;
    float scale = 0;
    TL_TRY(tl_recording_read(recording, cluster->baked[TL_BAKED_PROTOTYPE], row, 1, &kind, error));
    TL_TRY(tl_recording_read(recording, cluster->baked[TL_BAKED_SCALE], row, 1, &scale, error));
    *instance = (tl_baked_instance){kind, scale};
    return kind < cluster->kind_count && scale > 1e-6F && scale < 1e6F
               ? TL_OK
               : tl_store_damaged(recording->store, error,
                                  "row %" PRIu64 " of /%s/instances is not sound", row,
                                  cluster->group);
}

const char *tl_recording_contact_name(const tl_recording *recording, int64_t row, tl_buffer *text)
{
    if (row >= 0) {
        return recording->bodies[row].name;
    }
    uint64_t number = (uint64_t)(-1 - row);
    for (size_t i = 0; i < recording->cluster_count; i++) {
        const tl_recorded_cluster *cluster = &recording->clusters[i];
        if (number < cluster->instance_count) {
            tl_buffer_truncate(text, 0);
            tl_buffer_print(text, "%s/%" PRIu64, cluster->name, number);
            return text->bytes;
        }
        number -= cluster->instance_count;
    }
    return recording->deformables[number].name;
}
