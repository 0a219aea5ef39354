/* The grid's measures, and particles between their blocks and the world. */
#include "granular/blocks.h"

#include <stdlib.h>

#include "base/columns.h"
#include "base/memory.h"
#include "granular/halo.h"

static int64_t cells_in(double period, double spacing)
{
    return (int64_t)tl_max(floor(period / (TL_CELL_SPACINGS * spacing) + 0.5), 1);
}

static double period_of(const tl_model *model, int axis)
{
    return tl_vec3_at(model->bounds.box.max, axis) - tl_vec3_at(model->bounds.box.min, axis);
}

double tl_cell_grid_least_width(const tl_model *model)
{
    double least = TL_CELL_SPACINGS * model->particles.spacing;
    for (int axis = 0; axis < model->dimensions; axis++) {
        if (model->bounds.periodic[axis]) {
            const double period = period_of(model, axis);
            least = tl_min(least, period / (double)cells_in(period, model->particles.spacing));
        }
    }
    return least;
}

void tl_cell_grid_init(tl_cell_grid *cells, const tl_model *model, tl_particles *particles)
{
    *cells = (tl_cell_grid){
        .model = model, .particles = particles, .wrap = tl_wrap_of(model, particles)};
    for (int axis = 0; axis < 3; axis++) {
        cells->width[axis] = TL_CELL_SPACINGS * TL_TICKS_A_SPACING;
        if (cells->wrap.period[axis] > 0) {
            cells->period_cells[axis] = cells_in(period_of(model, axis), particles->spacing);
            cells->width[axis] =
                (double)cells->wrap.period[axis] / (double)cells->period_cells[axis];
        }
        cells->inverse_width[axis] = (float)(1 / cells->width[axis]);
    }
}

void tl_cell_grid_free(tl_cell_grid *cells)
{
    for (size_t i = 0; i < cells->block_capacity; i++) {
        const tl_block_lists *lists = &cells->blocks[i].lists;
        free(lists->nodes);
        free(lists->planes);
        free(lists->reactions);
        free(lists->ties);
    }
    for (int axis = 0; axis < 3; axis++) {
        free(cells->place[axis]);
    }
    free(cells->hidden);
    free(cells->blocks);
    free(cells->neighbors);
    tl_cell_halo_destroy(cells->halo);
}

void tl_cell_grid_reserve(tl_cell_grid *cells, size_t block_count)
{
    const size_t before = cells->block_capacity;
    cells->blocks =
        tl_reserve(cells->blocks, &cells->block_capacity, block_count, sizeof *cells->blocks);
    for (size_t i = before; i < cells->block_capacity; i++) {
        cells->blocks[i] = (tl_cell_block){0};
    }
}

size_t tl_block_node_count(const tl_cell_block *block)
{
    size_t count = block->parted ? 2 : 1;
    for (int axis = 0; axis < 3; axis++) {
        count *= (size_t)(block->box.high[axis] - block->box.low[axis]);
    }
    return count;
}

void tl_block_reserve_nodes(tl_cell_block *block)
{
    tl_block_lists *lists = &block->lists;
    const size_t count = tl_block_node_count(block);
    if (count > lists->node_capacity) {
        free(lists->nodes);
        lists->nodes = tl_allocate_aligned(count, sizeof *lists->nodes);
        lists->node_capacity = count;
    }
}

static void settle_block(void *context, size_t index, int worker)
{
    const tl_cell_grid *cells = context;
    const tl_cell_block *block = &cells->blocks[index];
    const size_t end = (size_t)block->first + block->count;
    (void)worker;
    for (int axis = 0; axis < cells->particles->dimensions; axis++) {
        int64_t *position = cells->particles->position[axis];
        const int32_t *place = cells->place[axis];
        const int64_t origin = block->origin[axis];
        for (size_t row = block->first; row < end; row++) {
            position[row] = origin + place[row];
        }
        for (size_t row = block->first; cells->wrap.period[axis] > 0 && row < end; row++) {
            position[row] = tl_wrap_ticks(&cells->wrap, axis, position[row]);
        }
    }
}

void tl_cell_grid_settle(tl_cell_grid *cells, tl_pool *pool)
{
    tl_parallel_for(pool, cells->block_count, settle_block, cells);
}

bool tl_block_find_box(const tl_cell_grid *cells, const tl_cell_block *block, tl_tile_box *box)
{
    const int dimensions = cells->particles->dimensions;
    bool within = true;
    *box = (tl_tile_box){.high = {1, 1, 1}};
    for (int axis = 0; axis < (dimensions == 3 ? 3 : 2); axis++) {
        box->low[axis] = tl_nearest_node(cells, axis, block->least[axis]) - 1;
        box->high[axis] = tl_nearest_node(cells, axis, block->most[axis]) + 2;
        within &= box->low[axis] >= 0 &&
                  box->high[axis] <= tl_block_cells(dimensions) + 2 * TL_TILE_MARGIN;
    }
    return within;
}

tl_bounds tl_block_bounds(const tl_cell_grid *cells, const tl_cell_block *block)
{
    const tl_vec3 origin = tl_block_origin(cells, block);
    const double tick = cells->particles->tick;
    const int32_t *least = block->least;
    const int32_t *most = block->most;
    return (tl_bounds){tl_vec3_add_scaled(origin, (tl_vec3){least[0], least[1], least[2]}, tick),
                       tl_vec3_add_scaled(origin, (tl_vec3){most[0], most[1], most[2]}, tick)};
}
