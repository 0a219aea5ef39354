/* Fills that touch each other are one pool. It is still if nothing but the lattice's own faults
 * would set it moving: it has air only above, one level, and its heavier fluids below. */
#include <stdlib.h>

#include "base/memory.h"
#include "liquid/passes.h"

/* Spacings by which the lattices of two fills may differ in height and still be level. */
static const double unevenness = 1.25;

/* Heights, in spacings. */
typedef struct range {
    double low, high;
} range;

/* A fill. The first of a pool has the figures of all. */
typedef struct basin {
    tl_bounds bounds; /* from the origin */
    size_t first;
    bool has_body, spills, still;
    range surface, fluids[TL_MOST_FLUIDS];
} basin;

typedef struct basins {
    basin *items;
    size_t count;
} basins;

static void extend(range *heights, double height)
{
    *heights = (range){tl_min(heights->low, height), tl_max(heights->high, height)};
}

static void add_basin(basins *all, tl_bounds bounds)
{
    const size_t own = all->count++;
    basin *added = &all->items[own];
    *added = (basin){.bounds = bounds, .first = own, .surface = {HUGE_VAL, -HUGE_VAL}};
    for (size_t fluid = 0; fluid < TL_MOST_FLUIDS; fluid++) {
        added->fluids[fluid] = added->surface;
    }
    for (size_t other = 0; other < own; other++) {
        const size_t theirs = all->items[other].first;
        if (theirs != added->first && tl_bounds_overlap(bounds, all->items[other].bounds)) {
            const size_t kept = theirs < added->first ? theirs : added->first;
            const size_t lost = theirs ^ added->first ^ kept;
            for (size_t n = lost; n <= own; n++) {
                all->items[n].first = all->items[n].first == lost ? kept : all->items[n].first;
            }
        }
    }
}

static basins find_basins(const tl_model *model)
{
    size_t count = 0;
    for (size_t fluid = 0; fluid < model->fluid_count; fluid++) {
        count += model->fluids[fluid].fill_count;
    }
    basins all = {tl_allocate(count, sizeof(basin)), 0};
    for (size_t fluid = 0; fluid < model->fluid_count; fluid++) {
        const bool liquid = model->fluids[fluid].granular == NULL;
        for (size_t i = 0; liquid && i < model->fluids[fluid].fill_count; i++) {
            const tl_bounds box =
                tl_region_bounds(&model->fluids[fluid].fills[i].region, model->dimensions);
            const tl_bounds own = {tl_vec3_sub(box.min, model->origin),
                                   tl_vec3_sub(box.max, model->origin)};
            add_basin(&all, tl_bounds_widen(own, model->particles.spacing / 2));
        }
    }
    return all;
}

/* The pool that reaches into a box, or NULL. */
static basin *pool_at(const basins *all, tl_bounds box)
{
    for (size_t n = 0; n < all->count; n++) {
        if (tl_bounds_overlap(all->items[n].bounds, box)) {
            return &all->items[all->items[n].first];
        }
    }
    return NULL;
}

/* NULL unless it has a body. */
static basin *pool_of(const basins *all, const tl_particles *particles, size_t i)
{
    const tl_vec3 point = tl_particle_position(particles, i);
    basin *pool = pool_at(all, (tl_bounds){point, point});
    return pool != NULL && pool->has_body ? pool : NULL;
}

static void note_particle(basin *pool, const tl_liquid *liquid, size_t i, tl_vec3 up)
{
    const tl_particles *particles = liquid->particles;
    const double height = tl_vec3_dot(tl_particle_position(particles, i), up) / particles->spacing;
    extend(&pool->fluids[particles->fluid[i]], height);
    for (int way = 0; way < 2 * particles->dimensions && !pool->spills; way++) {
        const tl_vec3 step = tl_vec3_scale(tl_vec3_axis(way / 2), way % 2 == 0 ? 1 : -1);
        if (tl_liquid_faces_air(liquid, i, step)) {
            pool->spills = tl_vec3_dot(step, up) < 0.5;
            extend(&pool->surface, height);
        }
    }
}

static void pool_range(tl_ranks *ranks, range *heights)
{
    *heights = (range){tl_ranks_min(ranks, heights->low), tl_ranks_max(ranks, heights->high)};
}

/* Adds what the other ranks have noted. */
static void pool_notes(basin *pool, const tl_liquid *liquid)
{
    tl_ranks *ranks = liquid->particles->ranks;
    pool->spills = tl_ranks_any(ranks, pool->spills);
    pool_range(ranks, &pool->surface);
    for (size_t fluid = 0; fluid < liquid->model->fluid_count; fluid++) {
        pool_range(ranks, &pool->fluids[fluid]);
    }
}

static double weight_of(const tl_fluid_def *fluid)
{
    return fluid->density * fluid->traits.gravity_scale;
}

static bool is_still(const basin *pool, const tl_model *model)
{
    bool still = !pool->spills && pool->surface.high - pool->surface.low < unevenness;
    for (size_t a = 0; a < model->fluid_count; a++) {
        const double weight = weight_of(&model->fluids[a]);
        still &= weight > 0 || pool->fluids[a].low > pool->fluids[a].high;
        for (size_t b = 0; b < model->fluid_count; b++) {
            still &= weight <= weight_of(&model->fluids[b]) ||
                     pool->fluids[a].high < pool->fluids[b].low + unevenness;
        }
    }
    return still;
}

static bool drives_round_a_period(const tl_surfaces *surfaces, tl_vec3 gravity)
{
    return tl_vec3_dot(tl_vec3_abs(gravity), surfaces->period) > 0;
}

/* Returns whether there is any. */
static bool note_bodies(const basins *all, const tl_surfaces *surfaces)
{
    bool any = false;
    for (size_t slot = 0; slot < surfaces->owner_count; slot++) {
        const tl_owner *owner = &surfaces->owners[slot];
        basin *pool = tl_owner_is_in_a_fill(surfaces, owner)
                          ? pool_at(all, tl_owner_bounds(surfaces, owner))
                          : NULL;
        if (pool != NULL) {
            pool->has_body = any = true;
        }
    }
    for (size_t id = 0; surfaces->sheets != NULL && id < surfaces->sheets->count; id++) {
        const tl_sheet *sheet = &surfaces->sheets->items[id];
        basin *pool =
            sheet->present && sheet->closed && tl_box_is_in_a_fill(surfaces, sheet->bounds)
                ? pool_at(all, sheet->bounds)
                : NULL;
        if (pool != NULL) {
            pool->has_body = any = true;
        }
    }
    return any;
}

bool *tl_liquid_find_still_pools(const tl_liquid *liquid, tl_vec3 gravity)
{
    const tl_particles *particles = liquid->particles;
    if ((liquid->surfaces->displacers == 0 && liquid->surfaces->sheets == NULL) ||
        tl_vec3_length(gravity) == 0 || drives_round_a_period(liquid->surfaces, gravity)) {
        return NULL;
    }
    const basins all = find_basins(liquid->model);
    const size_t count = note_bodies(&all, liquid->surfaces) ? particles->count : 0;
    const tl_vec3 up = tl_liquid_up(gravity, particles->dimensions);
    for (size_t i = 0; i < count; i++) {
        basin *pool = pool_of(&all, particles, i);
        if (pool != NULL) {
            note_particle(pool, liquid, i, up);
        }
    }
    for (size_t n = 0; n < all.count; n++) {
        if (all.items[n].has_body) {
            pool_notes(&all.items[n], liquid);
            all.items[n].still = is_still(&all.items[n], liquid->model);
        }
    }
    bool *still = NULL;
    for (size_t i = 0; i < count; i++) {
        const basin *pool = pool_of(&all, particles, i);
        if (pool != NULL && pool->still) {
            still = still != NULL ? still : tl_allocate(count, sizeof *still);
            still[i] = true;
        }
    }
    free(all.items);
    const bool any = tl_ranks_any(particles->ranks, still != NULL);
    return any && still == NULL ? tl_allocate(count, sizeof *still) : still;
}
