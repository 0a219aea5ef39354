#include "particles/crowd.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/random.h"
#include "base/sort.h"
#include "model/model.h"

/* Cells are over two reaches wide, so a reach meets two on each axis at most. Those that share a
 * key only cost time. */
static uint64_t cell_key(const tl_crowd *crowd, tl_vec3 point)
{
    uint64_t key = 0;
    for (int axis = 0; axis < crowd->dimensions; axis++) {
        key =
            tl_mix_in(key, (uint64_t)(int64_t)floor(tl_vec3_at(point, axis) / 2.5 / crowd->reach));
    }
    return key;
}

tl_crowd tl_crowd_of(tl_vec3 *points, size_t count, int dimensions, double reach)
{
    tl_crowd crowd = {dimensions, reach, points, .count = count};
    crowd.keys = tl_resize(NULL, crowd.count, sizeof *crowd.keys);
    crowd.order = tl_resize(NULL, crowd.count, sizeof *crowd.order);
    for (size_t i = 0; i < crowd.count; i++) {
        crowd.keys[i] = cell_key(&crowd, crowd.points[i]);
        crowd.order[i] = (uint32_t)i;
    }
    tl_sort_keyed(crowd.keys, crowd.order, crowd.count);
    return crowd;
}

tl_crowd tl_crowd_gather(const tl_particles *particles, tl_bounds bounds, tl_vec3 period,
                         double reach)
{
    return tl_crowd_gather_met(particles, NULL, 0, bounds, period, reach);
}

tl_crowd tl_crowd_gather_met(const tl_particles *particles, const tl_fluid_def *fluids,
                             size_t fluid, tl_bounds bounds, tl_vec3 period, double reach)
{
    tl_crowd crowd = {.dimensions = particles->dimensions, .reach = reach};
    const int most[3] = {period.x > 0, period.y > 0, period.z > 0};
    size_t capacity = 0;
    bounds = tl_bounds_widen(bounds, reach);
    for (int image = 0; image < 27; image++) {
        const int by[3] = {image % 3 - 1, image / 3 % 3 - 1, image / 9 - 1};
        if (abs(by[0]) > most[0] || abs(by[1]) > most[1] || abs(by[2]) > most[2]) {
            continue;
        }
        const tl_vec3 shift = {by[0] * period.x, by[1] * period.y, by[2] * period.z};
        for (size_t i = 0; i < particles->count; i++) {
            const tl_vec3 point = tl_vec3_add(tl_particle_position(particles, i), shift);
            if (tl_bounds_overlap(bounds, (tl_bounds){point, point}) &&
                (fluids == NULL || tl_fluids_meet(fluids, fluid, particles->fluid[i]))) {
                crowd.points = tl_reserve(crowd.points, &capacity, crowd.count + 1, sizeof point);
                crowd.points[crowd.count++] = point;
            }
        }
    }
    return tl_crowd_of(crowd.points, crowd.count, crowd.dimensions, reach);
}

void tl_crowd_free(tl_crowd *crowd)
{
    free(crowd->points);
    free(crowd->keys);
    free(crowd->order);
}

static bool cell_takes(const tl_crowd *crowd, uint64_t key, tl_vec3 point)
{
    for (size_t n = tl_sort_find(crowd->keys, crowd->count, key);
         n < crowd->count && crowd->keys[n] == key; n++) {
        if (tl_vec3_length(tl_vec3_sub(crowd->points[crowd->order[n]], point)) < crowd->reach) {
            return true;
        }
    }
    return false;
}

bool tl_crowd_takes(const tl_crowd *crowd, tl_vec3 point)
{
    for (int corner = 0; crowd->count > 0 && corner < 1 << crowd->dimensions; corner++) {
        const tl_vec3 side = {corner & 1 ? 1 : -1, corner & 2 ? 1 : -1, corner & 4 ? 1 : -1};
        if (cell_takes(crowd, cell_key(crowd, tl_vec3_add_scaled(point, side, crowd->reach)),
                       point)) {
            return true;
        }
    }
    return false;
}

tl_vec3 tl_crowd_jostles(const tl_crowd *crowd, tl_vec3 point)
{
    tl_vec3 sum = {0, 0, 0};
    uint64_t keys[8];
    for (int corner = 0; corner < (crowd->dimensions == 3 ? 8 : 4); corner++) {
        const tl_vec3 side = {corner & 1 ? 1 : -1, corner & 2 ? 1 : -1, corner & 4 ? 1 : -1};
        const uint64_t key = cell_key(crowd, tl_vec3_add_scaled(point, side, crowd->reach));
        bool seen = false;
        keys[corner] = key;
        for (int before = 0; before < corner; before++) {
            seen |= keys[before] == key;
        }
        for (size_t n = seen ? crowd->count : tl_sort_find(crowd->keys, crowd->count, key);
             n < crowd->count && crowd->keys[n] == key; n++) {
            const tl_vec3 way = tl_vec3_sub(point, crowd->points[crowd->order[n]]);
            const double distance = tl_vec3_length(way);
            if (distance > 0 && distance < crowd->reach) {
                sum = tl_vec3_add_scaled(sum, way, 1 / distance - 1 / crowd->reach);
            }
        }
    }
    return sum;
}
