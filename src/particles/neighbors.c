#include "particles/neighbors.h"

#include <stdlib.h>

#include "base/lanes.h"
#include "base/memory.h"

/* A wider margin makes sorts rarer and each list dearer to build. */
static double cell_margin = 0.3;

/* Kept back from the margin for the rounding of floats and of cell indices. */
static const double rounding = 1e-3;

double tl_neighbors_cell_width(double radius)
{
    if (getenv("MARGIN"))
        cell_margin = atof(getenv("MARGIN"));
    return radius * (1 + cell_margin);
}

void tl_neighbors_init(tl_neighbors *neighbors, tl_particles *particles, double radius,
                       tl_wrap wrap, tl_pool *pool)
{
    tl_neighbors_cell_width(1);
    *neighbors = (tl_neighbors){
        .radius = radius,
        .scale = (float)(particles->tick / radius),
        .margin = (float)(cell_margin - rounding),
        .workspaces = tl_allocate((size_t)tl_pool_size(pool), sizeof *neighbors->workspaces),
        .pool = pool,
    };
    tl_grid_init(&neighbors->grid, particles, tl_neighbors_cell_width(radius), wrap);
}

void tl_neighbors_free(tl_neighbors *neighbors)
{
    for (int i = 0; i < tl_pool_size(neighbors->pool); i++) {
        free(neighbors->workspaces[i].layers[0]);
        free(neighbors->workspaces[i].found);
        free(neighbors->workspaces[i].entries);
    }
    for (size_t i = 0; i < neighbors->list_capacity; i++) {
        free(neighbors->lists[i].entries);
    }
    free(neighbors->workspaces);
    free(neighbors->lists);
    tl_grid_free(&neighbors->grid);
}

bool tl_neighbors_sort(tl_neighbors *neighbors, double lifetime)
{
    if (!tl_grid_sort(&neighbors->grid, neighbors->pool)) {
        return false;
    }
    const size_t before = neighbors->list_capacity;
    neighbors->lists = tl_reserve(neighbors->lists, &neighbors->list_capacity,
                                  neighbors->grid.block_count, sizeof *neighbors->lists);
    for (size_t i = 0; i < neighbors->list_capacity; i++) {
        if (i >= before) {
            neighbors->lists[i] = (tl_list){0};
        }
        neighbors->lists[i].skin = -1;
    }
    neighbors->lifetime = (float)lifetime;
    return true;
}

tl_workspace *tl_neighbors_workspace(const tl_neighbors *neighbors, size_t block, int worker)
{
    tl_workspace *workspace = &neighbors->workspaces[worker];
    const size_t needed = neighbors->grid.blocks[block].tile_count + 4 * (size_t)TL_COLUMN_PADDING;
    if (needed > workspace->capacity) {
        const size_t capacity = workspace->capacity = needed + needed / 4;
        free(workspace->layers[0]);
        workspace->layers[0] = tl_allocate(TL_MOST_LAYERS * capacity, sizeof(tl_record));
        for (size_t layer = 1; layer < TL_MOST_LAYERS; layer++) {
            workspace->layers[layer] = workspace->layers[0] + layer * capacity;
        }
        workspace->found =
            tl_resize(workspace->found, TL_COLUMN_PADDING * capacity, sizeof *workspace->found);
    }
    return workspace;
}

/* Two particles that share no tile lay at least a cell apart on two axes, or two cells on one. For
 * them, what counts is how far apart the displacements of the whole world lie. */
double tl_neighbors_wear(const tl_neighbors *neighbors)
{
    if (neighbors->grid.block_count == 0) {
        return 0;
    }
    tl_span world = neighbors->lists[0].moved;
    double worst = 0;
    for (size_t i = 0; i < neighbors->grid.block_count; i++) {
        const tl_span *moved = &neighbors->lists[i].moved;
        worst = tl_max(worst, tl_span_diagonal(moved));
        for (int axis = 0; axis < 3; axis++) {
            world.low[axis] = (float)tl_min(world.low[axis], moved->low[axis]);
            world.high[axis] = (float)tl_max(world.high[axis], moved->high[axis]);
        }
    }
    const double far_margin = sqrt(2) * (1 + (double)neighbors->margin) - 1;
    return tl_max(worst / neighbors->margin, tl_span_diagonal(&world) / far_margin);
}

double tl_neighbors_wear_rate(const tl_neighbors *neighbors)
{
    double worst = 0;
    for (size_t i = 0; i < neighbors->grid.block_count; i++) {
        worst = tl_max(worst, neighbors->lists[i].shear);
    }
    return worst / neighbors->margin;
}

tl_vec3 tl_neighbors_center(const tl_neighbors *neighbors, size_t block)
{
    const int64_t *center = neighbors->grid.blocks[block].center;
    return tl_vec3_scale((tl_vec3){(double)center[0], (double)center[1], (double)center[2]},
                         neighbors->grid.particles->tick);
}

tl_bounds tl_neighbors_bounds(const tl_neighbors *neighbors, size_t block)
{
    const tl_span *span = &neighbors->lists[block].occupied;
    const tl_vec3 center = tl_neighbors_center(neighbors, block);
    const tl_vec3 low = {span->low[0], span->low[1], span->low[2]};
    const tl_vec3 high = {span->high[0], span->high[1], span->high[2]};
    return (tl_bounds){tl_vec3_add_scaled(center, low, neighbors->radius),
                       tl_vec3_add_scaled(center, high, neighbors->radius)};
}
