/* A recording's deformables: their meshes, and their vertices in a frame. */
#include <stdlib.h>
#include <string.h>

#include "record/deformables.h"
#include "record/reading.h"

enum {
    MOST_HELD_VERTICES = 1 << 22 /* of one deformable, over all the frames held */
};

/* The frames that share their tiles with the last one read. */
typedef struct tl_held_frames {
    size_t first, count;
    float *values;
    struct tl_held_frames *next; /* among those that have values */
} held_frames;

typedef struct tl_deformable_reader {
    const char *group;
    const tl_dataset *vertices[TL_VERTEX_COLUMNS];
    const uint8_t *states; /* NULL until one is asked for */
    held_frames held[TL_VERTEX_COLUMNS];
} reader;

static tl_status count_rows(tl_recording *recording, const char *group, const tl_quantity *quantity,
                            size_t *count, tl_error *error)
{
    uint64_t rows = TL_ANY_ROWS;
    const tl_dataset *dataset = NULL;
    TL_TRY(tl_reading_need(recording, group, quantity, &rows, &dataset, error));
    *count = rows;
    return rows < INT32_MAX ? TL_OK
                            : tl_store_damaged(recording->store, error,
                                               "/%s has an impossible size", dataset->path);
}

static tl_status load_outline(tl_recording *recording, const tl_node *node,
                              tl_recorded_deformable *one, reader *own, tl_error *error)
{
    const char *group = own->group = node->dataset.path;
    *one = (tl_recorded_deformable){.name = group + sizeof "deformables",
                                    .type = tl_reading_text(node, "type", ""),
                                    .radius = tl_reading_number(node, "radius", 0),
                                    .closed = tl_reading_number(node, "closed", 0) == 1,
                                    .intersection = tl_reading_layers(node)};
    if (!(one->radius > 0 && isfinite(one->radius))) {
        return tl_store_damaged(recording->store, error, "/%s has no sound radius", group);
    }
    TL_TRY(count_rows(recording, group, &tl_vertex_mass_column, &one->vertex_count, error));
    TL_TRY(count_rows(recording, group, &tl_edge_columns[TL_EDGE_ENDS], &one->edge_count, error));
    TL_TRY(count_rows(recording, group, &tl_triangle_column, &one->face_count, error));
    TL_TRY(count_rows(recording, group, &tl_tetrahedron_column, &one->tetrahedron_count, error));
    TL_TRY(count_rows(recording, group, &tl_pin_column, &one->pin_count, error));
    if (one->vertex_count == 0) {
        return tl_store_damaged(recording->store, error, "/%s has no vertices", group);
    }
    for (size_t column = 0; column < TL_VERTEX_COLUMNS; column++) {
        uint64_t rows = recording->info.frame_count;
        TL_TRY(tl_reading_need_tiled(recording, group, &tl_vertex_columns[column], &rows,
                                     one->vertex_count, &own->vertices[column], error));
    }
    return TL_OK;
}

tl_status tl_recording_deformables(tl_recording *recording,
                                   const tl_recorded_deformable **deformables, size_t *count,
                                   tl_error *error)
{
    if (recording->deformables == NULL) {
        tl_arena *arena = &recording->store->arena;
        const tl_node **nodes = NULL;
        size_t found = 0;
        TL_TRY(tl_reading_entries(recording, "deformables", &nodes, &found, error));
        tl_recorded_deformable *all = tl_arena_allocate(arena, found, sizeof *all);
        reader *readers = tl_arena_allocate(arena, found, sizeof *readers);
        for (size_t i = 0; i < found; i++) {
            TL_TRY(load_outline(recording, nodes[i], &all[i], &readers[i], error));
        }
        recording->deformables = all;
        recording->deformable_readers = readers;
        recording->deformable_count = found;
    }
    *deformables = recording->deformables;
    *count = recording->deformable_count;
    return TL_OK;
}

static tl_status find_reader(tl_recording *recording, size_t id, reader **found, tl_error *error)
{
    const tl_recorded_deformable *all = NULL;
    size_t count = 0;
    TL_TRY(tl_recording_deformables(recording, &all, &count, error));
    if (id >= count) {
        tl_store_refuse(recording->store, error, "it has no deformable number %zu", id);
        return TL_BAD_INPUT;
    }
    *found = &recording->deformable_readers[id];
    return TL_OK;
}

static tl_status load_corners(tl_recording *recording, size_t id, const tl_quantity *quantity,
                              uint64_t rows, const uint32_t **corners, tl_error *error)
{
    const tl_dataset *dataset = NULL;
    TL_TRY(tl_reading_need(recording, recording->deformable_readers[id].group, quantity, &rows,
                           &dataset, error));
    const size_t count = rows * tl_dataset_width(dataset);
    uint64_t *wide = tl_allocate(count, sizeof *wide);
    uint32_t *narrow = tl_arena_allocate(&recording->store->arena, count, sizeof *narrow);
    tl_status status = tl_recording_read(recording, dataset, 0, rows, wide, error);
    for (size_t i = 0; i < count && status == TL_OK; i++) {
        narrow[i] = (uint32_t)wide[i];
        if (wide[i] >= recording->deformables[id].vertex_count) {
            status = tl_store_damaged(recording->store, error, "/%s reaches beyond the vertices",
                                      dataset->path);
        }
    }
    free(wide);
    *corners = narrow;
    return status;
}

static tl_status load_mesh(tl_recording *recording, size_t id, tl_error *error)
{
    tl_recorded_deformable *one = &recording->deformables[id];
    const char *group = recording->deformable_readers[id].group;
    tl_recorded_mesh *mesh = tl_arena_allocate(&recording->store->arena, 1, sizeof *mesh);
    TL_TRY(load_corners(recording, id, &tl_edge_columns[TL_EDGE_ENDS], one->edge_count,
                        &mesh->edges, error));
    TL_TRY(load_corners(recording, id, &tl_triangle_column, one->face_count, &mesh->faces, error));
    TL_TRY(load_corners(recording, id, &tl_tetrahedron_column, one->tetrahedron_count,
                        &mesh->tetrahedra, error));
    void *masses = NULL;
    void *columns[TL_EDGE_COLUMNS] = {0};
    TL_TRY(tl_reading_load(recording, group, &tl_vertex_mass_column, &(uint64_t){one->vertex_count},
                           &masses, error));
    TL_TRY(tl_reading_load_all(recording, group, tl_edge_columns + 1, TL_EDGE_COLUMNS - 1,
                               &(uint64_t){one->edge_count}, columns + 1, error));
    mesh->masses = masses;
    mesh->rest_lengths = columns[TL_EDGE_REST_LENGTH];
    mesh->exposed = columns[TL_EDGE_EXPOSED];
    mesh->slack = columns[TL_EDGE_SLACK];
    mesh->torn_at = columns[TL_EDGE_TORN_AT];
    mesh->first_tear = HUGE_VAL;
    for (size_t i = 0; i < one->edge_count; i++) {
        mesh->first_tear = fmin(mesh->first_tear, mesh->torn_at[i]);
    }
    tl_reading_facets(&recording->store->arena, one, mesh);
    one->mesh = mesh;
    return TL_OK;
}

tl_status tl_recording_deformable(tl_recording *recording, size_t id,
                                  const tl_recorded_deformable **deformable, tl_error *error)
{
    reader *own = NULL;
    TL_TRY(find_reader(recording, id, &own, error));
    *deformable = &recording->deformables[id];
    return (*deformable)->mesh == NULL ? load_mesh(recording, id, error) : TL_OK;
}

tl_status tl_recording_deformable_state(tl_recording *recording, size_t id, size_t frame,
                                        tl_body_state *state, tl_error *error)
{
    reader *own = NULL;
    TL_TRY(find_reader(recording, id, &own, error));
    if (own->states == NULL) {
        void *states = NULL;
        TL_TRY(tl_reading_load(recording, own->group, &tl_motion_columns[TL_MOTION_STATE],
                               &(uint64_t){recording->info.frame_count}, &states, error));
        own->states = states;
    }
    if (frame >= recording->info.frame_count || own->states[frame] > TL_BODY_FROZEN) {
        return tl_store_damaged(recording->store, error, "/%s has no sound state in frame %zu",
                                own->group, frame);
    }
    *state = (tl_body_state)own->states[frame];
    return TL_OK;
}

static tl_status hold(tl_recording *recording, const tl_dataset *dataset, size_t frame,
                      held_frames *held, tl_error *error)
{
    size_t most = TL_TILE_ROWS;
    while (most > 1 && most * dataset->shape[1] > MOST_HELD_VERTICES) {
        most /= 2;
    }
    const size_t first = frame - frame % most;
    const size_t count = tl_most(tl_least(first + most, dataset->shape[0]), frame + 1) - first;
    if (held->values == NULL) {
        held->next = recording->held_vertices;
        recording->held_vertices = held;
    }
    held->count = 0;
    held->values = tl_resize(held->values, count, tl_dataset_row_size(dataset));
    TL_TRY(tl_recording_read(recording, dataset, first, count, held->values, error));
    held->first = first;
    held->count = count;
    return TL_OK;
}

static tl_status read_vectors(tl_recording *recording, size_t id, size_t frame, size_t column,
                              tl_vec3 *vectors, tl_error *error)
{
    reader *own = NULL;
    TL_TRY(find_reader(recording, id, &own, error));
    const tl_dataset *dataset = own->vertices[column];
    held_frames *held = &own->held[column];
    if (frame < held->first || frame >= held->first + held->count) {
        TL_TRY(hold(recording, dataset, frame, held, error));
    }
    const float *row = held->values + (frame - held->first) * tl_dataset_width(dataset);
    for (size_t i = 0; i < dataset->shape[1]; i++, row += dataset->shape[2]) {
        vectors[i] = (tl_vec3){row[0], row[1], dataset->shape[2] == 3 ? (double)row[2] : 0};
    }
    return TL_OK;
}

tl_status tl_recording_vertex_positions(tl_recording *recording, size_t id, size_t frame,
                                        tl_vec3 *positions, tl_error *error)
{
    tl_frames frames;
    TL_TRY(tl_recording_frames(recording, &frames, error));
    TL_TRY(read_vectors(recording, id, frame, TL_VERTEX_POSITION, positions, error));
    for (size_t i = 0; i < recording->deformables[id].vertex_count; i++) {
        positions[i] = tl_vec3_add(positions[i], frames.origins[frame]);
    }
    return TL_OK;
}

tl_status tl_recording_vertex_velocities(tl_recording *recording, size_t id, size_t frame,
                                         tl_vec3 *velocities, tl_error *error)
{
    return read_vectors(recording, id, frame, TL_VERTEX_VELOCITY, velocities, error);
}

tl_status tl_reading_vertex_history(tl_recording *recording, size_t id, size_t column,
                                    size_t vertex, tl_vec3 *vectors, tl_error *error)
{
    reader *own = NULL;
    TL_TRY(find_reader(recording, id, &own, error));
    const tl_dataset *dataset = own->vertices[column];
    const size_t count = dataset->shape[0];
    float *rows = tl_allocate(count, dataset->shape[2] * sizeof *rows);
    const tl_status status =
        tl_recording_read_columns(recording, dataset, 0, count, vertex, 1, rows, error);
    for (size_t i = 0; i < count; i++) {
        vectors[i] =
            tl_quantity_vector(&tl_vertex_columns[column], recording->info.dimensions, rows, i);
    }
    free(rows);
    return status;
}

void tl_reading_free_deformables(tl_recording *recording)
{
    for (held_frames *held = recording->held_vertices; held != NULL;) {
        held_frames *next = held->next;
        free(held->values);
        *held = (held_frames){0};
        held = next;
    }
    recording->held_vertices = NULL;
}

double tl_deformable_mass(const tl_recorded_deformable *deformable)
{
    double mass = 0;
    for (size_t i = 0; i < deformable->vertex_count; i++) {
        mass += deformable->mesh->masses[i];
    }
    return mass;
}

size_t tl_deformable_torn_count(const tl_recorded_deformable *deformable, double time)
{
    size_t count = 0;
    for (size_t i = 0; i < deformable->edge_count && deformable->mesh->first_tear <= time; i++) {
        count += tl_edge_is_torn(deformable->mesh, i, time);
    }
    return count;
}
