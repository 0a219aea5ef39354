/* Finding the grains near a block of liquid, and the pairs that they may make. */
#include <stdlib.h>
#include <string.h>

#include "base/buckets.h"
#include "base/memory.h"
#include "coupling/sounding.h"
#include "liquid/banks.h"

typedef struct search {
    const tl_liquid *liquid;
    const tl_block *block;
    tl_shore *shore;
    tl_vec3 center; /* m from the origin */
    float reach;
    tl_span box;   /* round the block's particles, by the reach */
    tl_span found; /* round the grains in that */
    bool screened; /* whether a thin wall may stand between a pair */

    /* Cells as wide as the reach, over `found`, with x running fastest. */
    int cells[3];
    uint32_t *starts;
} search;

static bool is_inside(const tl_span *span, const float at[3], float margin)
{
    bool inside = true;
    for (int axis = 0; axis < 3; axis++) {
        inside &= at[axis] >= span->low[axis] - margin && at[axis] <= span->high[axis] + margin;
    }
    return inside;
}

static void gather_bank(search *it, size_t index, const int image[3])
{
    const tl_liquid *liquid = it->liquid;
    const tl_bank *bank = &liquid->banks->items[index];
    tl_shore *shore = it->shore;
    tl_shore_grain grain = {.bank = (uint32_t)index,
                            .lightness = (float)(1 / liquid->model->fluids[bank->fluid].density)};
    for (int axis = 0; axis < 3; axis++) {
        const int64_t shift = image[axis] * liquid->neighbors.grid.wrap.period[axis];
        grain.base[axis] = (uint32_t)(bank->origin[axis] + shift - it->block->center[axis]);
    }
    shore->grains = tl_reserve(shore->grains, &shore->grain_capacity,
                               shore->grain_count + bank->count, sizeof grain);
    for (; grain.index < bank->count; grain.index++) {
        tl_shore_place_grain(liquid, &grain);
        if (!is_inside(&it->box, grain.at, it->reach)) {
            continue;
        }
        shore->grains[shore->grain_count++] = grain;
        for (int axis = 0; axis < 3; axis++) {
            it->found.low[axis] = (float)tl_min(it->found.low[axis], grain.at[axis]);
            it->found.high[axis] = (float)tl_max(it->found.high[axis], grain.at[axis]);
        }
    }
}

static void gather_grains(search *it, tl_bounds region)
{
    const tl_banks *banks = it->liquid->banks;
    const tl_vec3 period = it->liquid->surfaces->period;
    const int most[3] = {period.x > 0, period.y > 0, period.z > 0};
    for (int z = -most[2]; z <= most[2]; z++) {
        for (int y = -most[1]; y <= most[1]; y++) {
            for (int x = -most[0]; x <= most[0]; x++) {
                const tl_vec3 shift = {x * period.x, y * period.y, z * period.z};
                const tl_bounds there = {tl_vec3_sub(region.min, shift),
                                         tl_vec3_sub(region.max, shift)};
                const size_t count = tl_bounds_overlap(there, banks->bounds) ? banks->count : 0;
                for (size_t index = 0; index < count; index++) {
                    if (tl_bounds_overlap(there, banks->items[index].bounds)) {
                        gather_bank(it, index, (const int[]){x, y, z});
                    }
                }
            }
        }
    }
}

/* From -1 to one past the last, for a point within reach of the grains. */
static int cell_along(const search *it, const float at[3], int axis)
{
    return (int)((at[axis] - it->found.low[axis]) / it->reach + 2) - 2;
}

static size_t cell_of(const search *it, const float at[3])
{
    const int line = cell_along(it, at, 1) + it->cells[1] * cell_along(it, at, 2);
    const int cell = cell_along(it, at, 0) + it->cells[0] * line;
    return (size_t)cell;
}

static void sort_grains(search *it)
{
    tl_shore *shore = it->shore;
    size_t cell_count = 1;
    for (int axis = 0; axis < 3; axis++) {
        it->cells[axis] = cell_along(it, it->found.high, axis) + 1;
        cell_count *= (size_t)it->cells[axis];
    }
    it->starts = tl_allocate(cell_count + 2, sizeof *it->starts);
    for (size_t n = 0; n < shore->grain_count; n++) {
        tl_buckets_count(it->starts, cell_of(it, shore->grains[n].at));
    }
    tl_buckets_open(it->starts, cell_count);
    tl_shore_grain *sorted = tl_resize(NULL, shore->grain_count, sizeof *sorted);
    for (size_t n = 0; n < shore->grain_count; n++) {
        sorted[tl_buckets_place(it->starts, cell_of(it, shore->grains[n].at))] = shore->grains[n];
    }
    free(shore->grains);
    shore->grains = sorted;
    shore->grain_capacity = shore->grain_count;
}

/* Adds those within reach of a point to the list from `count` on, and returns its new length. */
static size_t list_near(const search *it, const float at[3], size_t count)
{
    tl_shore *shore = it->shore;
    int first[3];
    int last[3];
    for (int axis = 0; axis < 3; axis++) {
        const int cell = cell_along(it, at, axis);
        first[axis] = cell > 0 ? cell - 1 : 0;
        last[axis] = cell + 1 < it->cells[axis] ? cell + 1 : it->cells[axis] - 1;
    }
    shore->listed = tl_reserve(shore->listed, &shore->listed_capacity, count + shore->grain_count,
                               sizeof *shore->listed);
    for (int z = first[2]; z <= last[2]; z++) {
        for (int y = first[1]; y <= last[1]; y++) {
            const uint32_t *line = it->starts + (ptrdiff_t)it->cells[0] * (y + it->cells[1] * z);
            for (uint32_t n = line[first[0]], end = line[last[0] + 1]; n < end; n++) {
                const float *other = shore->grains[n].at;
                const float way[3] = {at[0] - other[0], at[1] - other[1], at[2] - other[2]};
                shore->listed[count] = n;
                count +=
                    way[0] * way[0] + way[1] * way[1] + way[2] * way[2] < it->reach * it->reach;
            }
        }
    }
    return count;
}

/* Takes the grains that a particle passes through, or that are behind a thin wall, off its list. */
static size_t keep_met(const search *it, size_t row, const float at[3], size_t first, size_t end)
{
    const tl_liquid *liquid = it->liquid;
    const tl_fluid_def *fluids = liquid->model->fluids;
    const size_t fluid = liquid->particles->fluid[row];
    const double radius = liquid->neighbors.radius;
    const tl_surfaces walls = tl_surfaces_met_by(liquid->surfaces, &fluids[fluid]);
    const tl_vec3 point = tl_vec3_add_scaled(it->center, tl_vec3_load(at), radius);
    const bool screened = it->screened && tl_surfaces_near(&walls, point, it->reach * radius);
    size_t kept = first;
    for (size_t n = first; n < end; n++) {
        const tl_shore_grain *grain = &it->shore->grains[it->shore->listed[n]];
        const tl_vec3 other = tl_vec3_add_scaled(it->center, tl_vec3_load(grain->at), radius);
        it->shore->listed[kept] = it->shore->listed[n];
        kept += tl_fluids_meet(fluids, fluid, liquid->banks->items[grain->bank].fluid) &&
                !(screened && tl_surfaces_part(&walls, point, other));
    }
    return kept;
}

static void list_pairs(const search *it)
{
    const tl_liquid *liquid = it->liquid;
    tl_shore *shore = it->shore;
    const bool choosy = it->screened || !tl_fluids_all_meet(liquid->model);
    size_t count = 0;
    shore->particles = tl_reserve(shore->particles, &shore->particle_capacity, it->block->count,
                                  sizeof *shore->particles);
    for (uint32_t index = 0; index < it->block->count; index++) {
        float at[3];
        tl_shore_place_particle(liquid, it->block, index, at);
        size_t end = is_inside(&it->found, at, it->reach) ? list_near(it, at, count) : count;
        if (end > count && choosy) {
            end = keep_met(it, it->block->first + index, at, count, end);
        }
        if (end > count) {
            shore->particles[shore->particle_count++] =
                (tl_shore_particle){.index = index, .listed_end = (uint32_t)end};
        }
        count = end;
    }
    shore->pairs = tl_reserve(shore->pairs, &shore->pair_capacity, count, sizeof *shore->pairs);
}

/* Most of a bank lies deeper than any particle reaches. */
static void drop_unlisted(tl_shore *shore)
{
    const size_t count =
        shore->particle_count > 0 ? shore->particles[shore->particle_count - 1].listed_end : 0;
    uint32_t *numbers = tl_allocate(shore->grain_count, sizeof *numbers);
    for (size_t n = 0; n < count; n++) {
        numbers[shore->listed[n]] = 1;
    }
    uint32_t kept = 0;
    for (size_t n = 0; n < shore->grain_count; n++) {
        if (numbers[n] != 0) {
            shore->grains[kept] = shore->grains[n];
            numbers[n] = kept++;
        }
    }
    for (size_t n = 0; n < count; n++) {
        shore->listed[n] = numbers[shore->listed[n]];
    }
    shore->grain_count = kept;
    free(numbers);
}

static void keep_anchors(const search *it)
{
    const size_t count = it->block->count;
    const size_t dimensions = (size_t)it->liquid->particles->dimensions;
    tl_shore *shore = it->shore;
    shore->anchors = tl_reserve(shore->anchors, &shore->anchor_capacity, dimensions * count,
                                sizeof *shore->anchors);
    for (size_t axis = 0; axis < dimensions; axis++) {
        memcpy(shore->anchors + axis * count,
               it->liquid->neighbors.grid.now[axis] + it->block->first, count * sizeof(uint32_t));
    }
}

static void search_shore(const tl_liquid *liquid, size_t block, tl_bounds bounds)
{
    const tl_neighbors *neighbors = &liquid->neighbors;
    tl_shore *shore = &liquid->banks->shores[block];
    search it = {.liquid = liquid,
                 .block = &neighbors->grid.blocks[block],
                 .shore = shore,
                 .center = tl_neighbors_center(neighbors, block),
                 .reach = (float)(1 + TL_SHORE_SKIN / liquid->kernel.radius),
                 .box = neighbors->lists[block].occupied,
                 .found = {{HUGE_VALF, HUGE_VALF, HUGE_VALF}, {-HUGE_VALF, -HUGE_VALF, -HUGE_VALF}},
                 .screened = liquid->surfaces->faceted || liquid->surfaces->sheets != NULL};
    shore->edition = liquid->banks->edition;
    shore->travel = liquid->banks->travel;
    shore->searched = bounds;
    shore->grain_count = shore->particle_count = 0;
    gather_grains(&it, tl_bounds_widen(bounds, it.reach * neighbors->radius));
    shore->anchored = shore->grain_count > 0;
    if (shore->anchored) {
        sort_grains(&it);
        list_pairs(&it);
        drop_unlisted(shore);
        keep_anchors(&it);
        free(it.starts);
    }
}

/* m; the furthest that a particle has come since the search. If no grain was near their box, only
 * how far that has grown matters. */
static double way_since(const tl_liquid *liquid, size_t index, tl_bounds bounds)
{
    const tl_shore *shore = &liquid->banks->shores[index];
    const tl_grid *grid = &liquid->neighbors.grid;
    const tl_block *block = &grid->blocks[index];
    if (!shore->anchored) {
        const tl_vec3 growth = tl_vec3_max(tl_vec3_sub(shore->searched.min, bounds.min),
                                           tl_vec3_sub(bounds.max, shore->searched.max));
        return tl_vec3_length(tl_vec3_max(growth, (tl_vec3){0, 0, 0}));
    }
    float furthest = 0;
    for (size_t n = 0; n < block->count; n++) {
        float squared = 0;
        for (size_t axis = 0; axis < (size_t)liquid->particles->dimensions; axis++) {
            const float ticks = (float)(int32_t)(grid->now[axis][block->first + n] -
                                                 shore->anchors[axis * block->count + n]);
            squared += ticks * ticks;
        }
        furthest = squared > furthest ? squared : furthest;
    }
    return sqrt((double)furthest) * liquid->particles->tick;
}

void tl_shore_renew(const tl_liquid *liquid, size_t block)
{
    const tl_banks *banks = liquid->banks;
    const tl_shore *shore = &banks->shores[block];
    const tl_bounds bounds = tl_neighbors_bounds(&liquid->neighbors, block);
    if (shore->edition != banks->edition ||
        way_since(liquid, block, bounds) + (banks->travel - shore->travel) >
            TL_SHORE_SKIN * liquid->particles->spacing) {
        search_shore(liquid, block, bounds);
    }
}
