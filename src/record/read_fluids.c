/* A recording's fluids and probes: the groups that it has one of for each name. */
#include <stdlib.h>
#include <string.h>

#include "record/granular.h"
#include "record/reading.h"

static tl_status gather_indexed(void *context, tl_node *node, bool *descend, tl_error *error)
{
    (void)error;
    if (!node->is_dataset && tl_node_attribute(node, "index") != NULL) {
        tl_buffer_append(context, &node, sizeof(tl_node *));
        *descend = false;
    }
    return TL_OK;
}

static int compare_indices(const void *a, const void *b)
{
    const tl_node *first = *(const tl_node *const *)a;
    const tl_node *second = *(const tl_node *const *)b;
    const double gap = tl_reading_number(first, "index", 0) - tl_reading_number(second, "index", 0);
    return gap < 0 ? -1 : gap > 0 ? 1 : strcmp(first->dataset.path, second->dataset.path);
}

tl_status tl_reading_entries(tl_recording *recording, const char *section, const tl_node ***nodes,
                             size_t *count, tl_error *error)
{
    tl_store *store = recording->store;
    tl_buffer *found = &recording->scratch;
    tl_buffer_truncate(found, 0);
    TL_TRY(tl_store_walk(store, section, gather_indexed, found, error));
    *nodes = (void *)tl_arena_copy(&store->arena, found->bytes, found->length);
    *count = found->length / sizeof(tl_node *);
    for (size_t i = 0; i < *count; i++) {
        const tl_node *node = (*nodes)[i];
        if (!tl_layout_is_under(node->dataset.path, section) ||
            !isfinite(tl_reading_number(node, "index", (double)NAN))) {
            return tl_store_damaged(store, error, "/%s has a wrong index", node->dataset.path);
        }
    }
    qsort(*nodes, *count, sizeof(tl_node *), compare_indices);
    return TL_OK;
}

static tl_status load_offsets(tl_recording *recording, const char *group, tl_recorded_fluid *fluid,
                              tl_error *error)
{
    uint64_t count = TL_ANY_ROWS;
    void *frames = NULL;
    void *offsets = NULL;
    TL_TRY(tl_reading_load(recording, group, &tl_particle_frame_column, &count, &frames, error));
    fluid->frame_count = count++;
    TL_TRY(tl_reading_load(recording, group, &tl_particle_offset_column, &count, &offsets, error));
    fluid->frames = frames;
    fluid->offsets = offsets;
    bool sound = fluid->offsets[0] == 0;
    for (size_t i = 0; i < fluid->frame_count && sound; i++) {
        sound = fluid->offsets[i + 1] >= fluid->offsets[i] &&
                fluid->frames[i] > (i > 0 ? fluid->frames[i - 1] : -1) &&
                (uint64_t)fluid->frames[i] < recording->info.frame_count;
    }
    if (!sound) {
        return tl_store_damaged(recording->store, error,
                                "/%s/frame or /%s/offset is out of order or range", group, group);
    }
    return TL_OK;
}

static tl_status need_field(tl_recording *recording, const tl_recorded_fluid *fluid, int field,
                            const tl_dataset **dataset, tl_error *error)
{
    uint64_t rows = (uint64_t)fluid->offsets[fluid->frame_count];
    tl_buffer_truncate(&recording->scratch, 0);
    tl_buffer_print(&recording->scratch, "fluids/%s", fluid->name);
    return tl_reading_need(recording, recording->scratch.bytes, &tl_particle_columns[field], &rows,
                           dataset, error);
}

static tl_status load_fluid(tl_recording *recording, const tl_node *node, tl_recorded_fluid *fluid,
                            tl_error *error)
{
    const char *group = node->dataset.path;
    fluid->name = group + sizeof "fluids";
    fluid->spacing = tl_reading_number(node, "spacing", 0);
    fluid->density = tl_reading_number(node, "density", (double)NAN);
    fluid->particle_mass = tl_reading_number(node, "particle_mass", (double)NAN);
    fluid->intersection = tl_reading_layers(node);
    if (!(fluid->spacing > 0 && isfinite(fluid->spacing))) {
        return tl_store_damaged(recording->store, error, "/%s has no sound spacing", group);
    }
    tl_granular_read_material(node, fluid);
    TL_TRY(load_offsets(recording, group, fluid, error));
    for (int field = 0; field < TL_PARTICLE_FIELD_COUNT; field++) {
        const tl_dataset *dataset = NULL;
        tl_buffer_truncate(&recording->scratch, 0);
        tl_buffer_print(&recording->scratch, "%s/%s", group, tl_particle_columns[field].name);
        TL_TRY(tl_recording_find(recording, recording->scratch.bytes, &dataset, error));
        if (dataset != NULL) {
            TL_TRY(need_field(recording, fluid, field, &dataset, error));
            fluid->fields |= 1U << field;
        }
    }
    fluid->frame_count = fluid->fields != 0 ? fluid->frame_count : 0;
    return TL_OK;
}

tl_status tl_recording_fluids(tl_recording *recording, const tl_recorded_fluid **fluids,
                              size_t *count, tl_error *error)
{
    if (recording->fluids == NULL) {
        const tl_node **nodes = NULL;
        size_t found = 0;
        TL_TRY(tl_reading_entries(recording, "fluids", &nodes, &found, error));
        if (found > TL_MOST_FLUIDS) {
            return tl_store_damaged(recording->store, error, "it has over %d fluids",
                                    TL_MOST_FLUIDS);
        }
        tl_recorded_fluid *all = tl_arena_allocate(&recording->store->arena, found, sizeof *all);
        for (size_t i = 0; i < found; i++) {
            TL_TRY(load_fluid(recording, nodes[i], &all[i], error));
        }
        recording->fluids = all;
        recording->fluid_count = found;
    }
    *fluids = recording->fluids;
    *count = recording->fluid_count;
    return TL_OK;
}

size_t tl_recorded_fluid_nearest(const tl_recorded_fluid *fluid, size_t frame)
{
    const int64_t wanted = (int64_t)frame;
    size_t low = 0;
    size_t high = fluid->frame_count - 1;
    while (high - low > 1) {
        const size_t middle = low + (high - low) / 2;
        *(fluid->frames[middle] <= wanted ? &low : &high) = middle;
    }
    return wanted - fluid->frames[low] > fluid->frames[high] - wanted ? high : low;
}

tl_status tl_recording_particles(tl_recording *recording, size_t fluid, size_t frame,
                                 tl_particle_field field, tl_particle_rows *rows, tl_error *error)
{
    const tl_recorded_fluid *fluids = NULL;
    size_t fluid_count = 0;
    rows->count = 0;
    TL_TRY(tl_recording_fluids(recording, &fluids, &fluid_count, error));
    if (fluid >= fluid_count) {
        return tl_store_refuse(recording->store, error, "it has no fluid number %zu", fluid);
    }
    const tl_recorded_fluid *of = &fluids[fluid];
    if (((of->fields ^ tl_recorded_fluid_shown(of)) >> field & 1) != 0) {
        return tl_store_refuse(recording->store, error, "only solids have a %s, and %s is a liquid",
                               tl_particle_columns[field].name, of->name);
    }
    if ((of->fields >> field & 1) == 0) {
        return tl_store_refuse(recording->store, error,
                               "the %s of particles was not recorded; list it in output.particles",
                               tl_particle_columns[field].name);
    }
    const size_t index = of->frame_count > 0 ? tl_recorded_fluid_nearest(of, frame) : 0;
    if (of->frame_count == 0 || (size_t)of->frames[index] != frame) {
        return tl_store_refuse(recording->store, error,
                               "frame %zu has no particles recorded; see output.particles_every",
                               frame);
    }
    const tl_dataset *dataset = NULL;
    TL_TRY(need_field(recording, of, (int)field, &dataset, error));
    const size_t count = (size_t)(of->offsets[index + 1] - of->offsets[index]);
    void *out = NULL;
    if (field == TL_PARTICLE_ID) {
        out = rows->ids = tl_resize(rows->ids, count, sizeof *rows->ids);
    } else {
        out = rows->values = tl_resize(rows->values, count, tl_dataset_row_size(dataset));
    }
    TL_TRY(tl_recording_read(recording, dataset, (uint64_t)of->offsets[index], count, out, error));
    rows->count = count;
    rows->width = (int)tl_dataset_width(dataset);
    return TL_OK;
}

void tl_particle_rows_free(tl_particle_rows *rows)
{
    free(rows->ids);
    free(rows->values);
    *rows = (tl_particle_rows){0};
}

static tl_status load_probe(tl_recording *recording, const tl_node *node, tl_recorded_probe *probe,
                            tl_error *error)
{
    const char *group = node->dataset.path;
    uint64_t rows = TL_ANY_ROWS;
    const tl_dataset *dataset = NULL;
    TL_TRY(tl_reading_need(recording, group, &tl_probe_time_column, &rows, &dataset, error));
    tl_buffer_truncate(&recording->scratch, 0);
    tl_buffer_print(&recording->scratch, "%s/value", group);
    TL_TRY(tl_recording_find(recording, recording->scratch.bytes, &dataset, error));
    const tl_quantity value = tl_probe_any_value_column(dataset != NULL && dataset->rank > 1);
    TL_TRY(tl_reading_need(recording, group, &value, &rows, &dataset, error));
    *probe = (tl_recorded_probe){.name = group + sizeof "probes",
                                 .type = tl_reading_text(node, "type", ""),
                                 .units = dataset->units,
                                 .width = (int)tl_dataset_width(dataset),
                                 .sample_count = rows};
    return TL_OK;
}

tl_status tl_recording_probes(tl_recording *recording, const tl_recorded_probe **probes,
                              size_t *count, tl_error *error)
{
    if (recording->probes == NULL) {
        const tl_node **nodes = NULL;
        size_t found = 0;
        TL_TRY(tl_reading_entries(recording, "probes", &nodes, &found, error));
        tl_recorded_probe *all = tl_arena_allocate(&recording->store->arena, found, sizeof *all);
        for (size_t i = 0; i < found; i++) {
            TL_TRY(load_probe(recording, nodes[i], &all[i], error));
        }
        recording->probes = all;
        recording->probe_count = found;
    }
    *probes = recording->probes;
    *count = recording->probe_count;
    return TL_OK;
}
