#include "granular/spread.h"

#include "base/memory.h"
#include "particles/crowd.h"

static const int interval = 8; /* substeps between two looks at who overlaps */

/* Spacings: nearer particles overlap, in 2D and then 3D. These keep the volume of blocks of sand, 6
 * to 16 spacings across, that fall into a pool. */
static const double overlaps[2] = {0.83, 0.67};

/* Spacings from a wall within which a particle stays where it is. */
static const double wall_room = 0.6;

/* Spacings moved for a whole overlap in a unit of strain, and the most and least in a substep. */
static const double gain = 20;
static const double longest_step = 0.01;
static const double shortest_step = 1e-5;

static bool is_pressed(const tl_granular *granular, size_t row)
{
    bool pressed = false;
    for (int axis = 0; axis < granular->particles.dimensions; axis++) {
        pressed |= granular->borne[axis][row] != 0;
    }
    return pressed;
}

/* Spacings a substep, for a whole overlap. */
static double pace_of(const tl_granular *granular, size_t row)
{
    double sum = 0;
    for (int a = 0; a < granular->particles.dimensions; a++) {
        for (int b = 0; b < granular->particles.dimensions; b++) {
            const double rate = granular->gradient[a][b][row] + granular->gradient[b][a][row];
            sum += rate * rate / 2;
        }
    }
    return gain * sqrt(sum) * granular->round.substep;
}

/* Those of solids that flow and keep their volume. Returns whether any of them is straining. */
static bool list_pressed(const tl_granular *granular, tl_spreading *spreading)
{
    bool straining = false;
    for (uint32_t index = 0; index < granular->cells.block_count; index++) {
        const tl_cell_block *block = &granular->cells.blocks[index];
        const tl_granular_material *material = &granular->materials[block->fluid];
        const uint32_t end = material->yields && !material->packs ? block->first + block->count : 0;
        for (uint32_t row = block->first; row < end; row++) {
            if (is_pressed(granular, row)) {
                spreading->items = tl_reserve(spreading->items, &spreading->capacity,
                                              spreading->count + 1, sizeof *spreading->items);
                spreading->items[spreading->count++] = (tl_spreader){index, row, {0}};
                straining = straining || pace_of(granular, row) > shortest_step;
            }
        }
    }
    return tl_ranks_any(granular->particles.ranks, straining);
}

/* Returns whether it moves. */
static bool find_step(const tl_granular *granular, const tl_crowd *crowd, tl_vec3 point,
                      tl_spreader *item)
{
    const double pace = pace_of(granular, item->row);
    if (!(pace > shortest_step)) {
        return false;
    }
    tl_vec3 step = tl_vec3_scale(tl_crowd_jostles(crowd, point), pace);
    const double length = tl_vec3_length(step);
    const tl_surfaces walls = tl_surfaces_met_by(
        granular->surfaces, &granular->model->fluids[granular->particles.fluid[item->row]]);
    if (!(length > shortest_step && length < HUGE_VAL) ||
        tl_surfaces_near(&walls, point, wall_room * granular->particles.spacing)) {
        return false;
    }
    step = tl_vec3_scale(step, tl_min(longest_step / length, 1) * TL_TICKS_A_SPACING);
    for (int axis = 0; axis < 3; axis++) {
        item->step[axis] = (int32_t)tl_vec3_at(step, axis);
    }
    return true;
}

static tl_vec3 point_of(const tl_cell_grid *cells, const tl_spreader *item)
{
    return tl_block_position(cells, &cells->blocks[item->block], item->row);
}

/* Of the items of all ranks. */
static tl_crowd gather_crowd(const tl_granular *granular, const tl_spreading *spreading)
{
    const tl_particles *particles = &granular->particles;
    tl_roll points = {0};
    for (size_t n = 0; n < spreading->count; n++) {
        const tl_vec3 point = point_of(&granular->cells, &spreading->items[n]);
        tl_roll_add(&points, granular->cells.blocks[spreading->items[n].block].number, &point, 1,
                    sizeof point);
    }
    tl_roll_pool(&points, particles->ranks, sizeof(tl_vec3));
    tl_buffer_free(&points.runs);
    return tl_crowd_of(points.items, points.count, particles->dimensions,
                       overlaps[particles->dimensions == 3] * particles->spacing);
}

static void look(const tl_granular *granular, tl_spreading *spreading)
{
    spreading->sorts = granular->particles.sorts;
    spreading->count = 0;
    if (!list_pressed(granular, spreading)) {
        spreading->count = 0;
        return;
    }
    tl_crowd crowd = gather_crowd(granular, spreading);
    const size_t count = spreading->count;
    spreading->count = 0;
    for (size_t n = 0; n < count; n++) {
        tl_spreader item = spreading->items[n];
        if (find_step(granular, &crowd, point_of(&granular->cells, &item), &item)) {
            spreading->items[spreading->count++] = item;
        }
    }
    tl_crowd_free(&crowd);
}

void tl_granular_spread(tl_granular *granular, tl_spreading *spreading)
{
    if (granular->round.done % interval == 0 || spreading->sorts != granular->particles.sorts) {
        look(granular, spreading);
    }
    for (size_t n = 0; n < spreading->count; n++) {
        const tl_spreader *item = &spreading->items[n];
        tl_cell_block *block = &granular->cells.blocks[item->block];
        for (int axis = 0; axis < (granular->particles.dimensions == 3 ? 3 : 2); axis++) {
            const int32_t place = granular->cells.place[axis][item->row] += item->step[axis];
            block->least[axis] = place < block->least[axis] ? place : block->least[axis];
            block->most[axis] = place > block->most[axis] ? place : block->most[axis];
        }
    }
}
