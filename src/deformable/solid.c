#include "deformable/solid.h"

#include <stdlib.h>

#include "base/memory.h"
#include "deformable/vertex_lanes.h"

static const char memory_name[] = "deformables/cell_memory";

typedef struct solids {
    tl_deformables *all;
    tl_solid *items; /* by id; with no `all` for one that is no solid */
    size_t cell_count;
    float *saved; /* [cell_count, TL_CELL_MEMORY] */
    tl_arena arena;
} solids;

static size_t cell_count(const tl_deformable_def *def, int dimensions)
{
    return dimensions == 3 ? def->tetrahedron_count : def->face_count;
}

static void schedule_cells(tl_solid *solid, int dimensions)
{
    const tl_deformable_def *def = solid->one->def;
    uint32_t *triangles = tl_allocate(dimensions == 2 ? def->face_count : 0, 3 * sizeof(uint32_t));
    for (size_t i = 0; dimensions == 2 && i < 3 * def->face_count; i++) {
        triangles[i] = def->faces[i / 3].corners[i % 3];
    }
    solid->schedule =
        tl_schedule_make(solid->all, solid->one, dimensions == 3 ? def->tetrahedra : triangles,
                         cell_count(def, dimensions), dimensions + 1);
    free(triangles);
}

/* Writes the gradient of each corner's weight, and returns the volume. */
static double measure_cell(const tl_solid *solid, size_t slot, int dimensions, tl_vec3 slopes[4])
{
    const tl_vec3 *at = solid->one->def->vertices;
    const size_t first = solid->one->first;
    tl_vec3 spans[3] = {[2] = {0, 0, 1}};
    for (int n = 0; n < dimensions; n++) {
        spans[n] = tl_vec3_sub(at[solid->schedule.corners[n + 1][slot] - first],
                               at[solid->schedule.corners[0][slot] - first]);
    }
    const double determinant = tl_vec3_dot(spans[0], tl_vec3_cross(spans[1], spans[2]));
    slopes[0] = (tl_vec3){0};
    for (int n = 0; n < dimensions; n++) {
        slopes[n + 1] =
            tl_vec3_scale(tl_vec3_cross(spans[(n + 1) % 3], spans[(n + 2) % 3]), 1 / determinant);
        slopes[0] = tl_vec3_sub(slopes[0], slopes[n + 1]);
    }
    return determinant / (dimensions == 3 ? 6 : 2);
}

/* Adds to each vertex's N/m, by Gershgorin's bound. */
static void fill_slot(tl_solid *solid, size_t slot, int dimensions, double *sums)
{
    tl_vec3 slopes[4];
    const double volume = measure_cell(solid, slot, dimensions, slopes);
    solid->volume[slot] = (float)volume;
    for (int n = 0; n <= dimensions; n++) {
        for (int axis = 0; n > 0 && axis < dimensions; axis++) {
            solid->slopes[n - 1][axis][slot] = (float)tl_vec3_at(slopes[n], axis);
        }
        for (int other = 0; other <= dimensions; other++) {
            sums[solid->schedule.corners[n][slot] - solid->one->first] +=
                volume * (2 * solid->shear * fabs(tl_vec3_dot(slopes[n], slopes[other])) +
                          solid->lame * tl_vec3_length(slopes[n]) * tl_vec3_length(slopes[other]));
        }
    }
}

static void allocate_columns(tl_solid *solid, tl_arena *arena)
{
    const size_t count = solid->schedule.count;
    solid->volume = tl_arena_allocate(arena, count, sizeof(float));
    for (int n = 0; n < 9; n++) {
        solid->base[n / 3][n % 3] = tl_arena_allocate(arena, count, sizeof(float));
        solid->slopes[n / 3][n % 3] = tl_arena_allocate(arena, count, sizeof(float));
    }
    for (int n = 0; n < TL_CELL_MEMORY; n++) {
        solid->memory[n] = tl_arena_allocate(arena, count, sizeof(float));
    }
}

static void make_solid(solids *own, size_t id)
{
    const int dimensions = own->all->model->dimensions;
    const tl_deformable_def *def = own->all->items[id].def;
    const double ratio = def->poisson_ratio;
    const double shear = def->elastic_modulus / (2 * (1 + ratio));
    tl_solid *solid = &own->items[id];
    *solid = (tl_solid){.all = own->all,
                        .one = &own->all->items[id],
                        .shear = shear,
                        .lame = 2 * shear * ratio / (1 - (dimensions - 1) * ratio)};
    schedule_cells(solid, dimensions);
    allocate_columns(solid, &own->arena);
    double *sums = tl_allocate(def->vertex_count, sizeof *sums);
    for (size_t slot = 0; slot < solid->schedule.count; slot++) {
        solid->memory[TL_CELL_MEMORY - 1][slot] = 1;
        if (solid->schedule.items[slot] != TL_NO_INDEX) {
            fill_slot(solid, slot, dimensions, sums);
        }
    }
    solid->stiffness = tl_stiffness_of(def, sums);
    free(sums);
    if (def->tear < HUGE_VAL) {
        tl_solid_list_edges(solid, &own->arena);
    }
    own->cell_count += cell_count(def, dimensions);
}

static void *create(tl_deformables *all)
{
    solids *own = NULL;
    for (size_t id = 0; id < all->count; id++) {
        if (all->items[id].def->type != TL_DEFORMABLE_SOLID) {
            continue;
        }
        if (own == NULL) {
            own = tl_allocate(1, sizeof *own);
            own->all = all;
            own->items = tl_arena_allocate(&own->arena, all->count, sizeof *own->items);
        }
        make_solid(own, id);
    }
    if (own != NULL) {
        own->saved =
            tl_arena_allocate(&own->arena, own->cell_count, TL_CELL_MEMORY * sizeof(float));
    }
    return own;
}

static void destroy(void *context)
{
    solids *own = context;
    for (size_t id = 0; id < own->all->count; id++) {
        tl_schedule_free(&own->items[id].schedule);
    }
    tl_arena_free(&own->arena);
    free(own);
}

static void move_memory(const solids *own, bool to_slots)
{
    float *saved = own->saved;
    for (const tl_solid *solid = own->items; solid < own->items + own->all->count; solid++) {
        if (solid->all != NULL) {
            for (size_t n = 0; n < TL_CELL_MEMORY; n++) {
                tl_schedule_move(&solid->schedule, solid->memory[n], saved + n, TL_CELL_MEMORY,
                                 to_slots);
            }
            saved += TL_CELL_MEMORY * cell_count(solid->one->def, own->all->model->dimensions);
        }
    }
}

static void declare(void *context, tl_state_table *table)
{
    const solids *own = context;
    move_memory(own, false);
    tl_state_add(table,
                 (tl_state_array){memory_name, "1",
                                  "Of each cell of a solid: the six strains that damping "
                                  "adds, and its rotation",
                                  TL_FLOAT32, TL_CELL_MEMORY * own->cell_count, own->saved, false});
}

static tl_status restored(void *context, const tl_state_table *saved, tl_error *error)
{
    const solids *own = context;
    (void)saved;
    for (size_t cell = 0; cell < own->cell_count; cell++) {
        const float *q = own->saved + cell * TL_CELL_MEMORY + TL_CELL_TURN;
        const float size = q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3];
        TL_TRY(tl_state_require(fabsf(size - 1) < 0.01F, memory_name, error));
    }
    move_memory(own, true);
    return TL_OK;
}

static void plan_round(void *context, tl_deformable_plan *plan)
{
    const solids *own = context;
    (void)plan;
    for (size_t id = 0; id < own->all->count; id++) {
        own->all->items[id].stiffness += own->items[id].stiffness;
    }
}

static void measure_base(const void *context, size_t first, size_t end)
{
    const tl_solid *solid = context;
    uint32_t *const *corners = solid->schedule.corners;
    for (int n = 0; n < solid->all->model->dimensions; n++) {
        tl_spans_measure(solid->all, corners[0], corners[n + 1], first, end, solid->base[n]);
    }
}

static void exert_one(void *context, size_t id, tl_pool *pool)
{
    const solids *own = context;
    tl_solid *solid = &own->items[id];
    if (solid->all == NULL) {
        return;
    }
    if (own->all->done == 0) {
        solid->damping = tl_viscous_of(solid->one, own->all->round.substep);
        tl_spans_run(0, solid->schedule.count, pool, measure_base, solid);
    }
    tl_schedule_run(&solid->schedule, pool, TL_VARIANT_FOR(tl_solid_exert, own->all->simd), solid);
    if (solid->tearing != NULL) {
        tl_solid_tear(solid, id);
    }
}

static void exert(void *context)
{
    tl_deformables_each(((solids *)context)->all, exert_one, context);
}

static void tear(void *context, size_t id, uint32_t edge)
{
    tl_solid *solid = &((solids *)context)->items[id];
    if (solid->tearing != NULL) {
        tl_solid_drop_cells(solid, edge);
    }
}

const tl_law tl_solid_law = {.create = create,
                             .destroy = destroy,
                             .state = declare,
                             .restored = restored,
                             .plan = plan_round,
                             .exert = exert,
                             .tear = tear};
