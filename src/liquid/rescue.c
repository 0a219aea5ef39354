/* The last layer of particles cannot flow out of a gap that closes, and a body may be put where
 * liquid is. Such particles are moved to the nearest free place, and swell there to their volume.
 */
#include "base/random.h"
#include "coupling/escape.h"
#include "coupling/sounding.h"
#include "liquid/passes.h"
#include "particles/shares.h"

/* The liquid gives way to them at this share of the flow's own speed. */
static const double swelling_share = 0.15;
static const double least_room = 0.4; /* spacings, from a wall */

enum {
    MOST_STRIDES = 1000
};

void tl_liquid_note_crush(const tl_liquid *liquid, struct tl_liquid_worker *worker, size_t block)
{
    const tl_bounds box = tl_neighbors_bounds(&liquid->neighbors, block);
    worker->crush = worker->crushed ? tl_bounds_join(worker->crush, box) : box;
    worker->crushed = true;
}

bool tl_liquid_is_crushed(const tl_liquid *liquid)
{
    bool crushed = false;
    for (int i = 0; i < tl_pool_size(liquid->pool); i++) {
        crushed |= liquid->workers[i].crushed;
    }
    return tl_ranks_any(liquid->particles->ranks, crushed);
}

/* All that lie deep in a body would end in one layer on it, so dense that the least motion bursts
 * it. So each goes on by as far again as it has come, or by as much of that as the walls allow. */
static tl_vec3 mirrored(const tl_surfaces *met, double spacing, tl_vec3 start, tl_vec3 place)
{
    const tl_vec3 way = tl_vec3_sub(place, start);
    const double length = tl_vec3_length(way);
    const double least = least_room * spacing;
    const int strides = (int)tl_min((length - spacing) / least, MOST_STRIDES);
    for (int n = 0; n < strides; n++) {
        const tl_vec3 next = tl_vec3_add_scaled(place, way, least / length);
        if (tl_surfaces_clearance(met, next, least).distance < least ||
            tl_surfaces_part(met, place, next)) {
            break;
        }
        place = next;
    }
    return place;
}

/* Returns how far it went. Particles that took one way must not end in one place. */
static double rescue(tl_liquid *liquid, size_t i)
{
    tl_particles *particles = liquid->particles;
    const tl_surfaces met =
        tl_surfaces_met_by(liquid->surfaces, &liquid->model->fluids[particles->fluid[i]]);
    const tl_vec3 start = tl_particle_position(particles, i);
    tl_vec3 place;
    if (!tl_escape_find(&met, TL_CRUSHED_CLEARANCE, false, start, &place)) {
        return 0;
    }
    if (tl_surfaces_clearance(&met, start, particles->spacing).distance < -particles->spacing / 2) {
        place = mirrored(&met, particles->spacing, start, place);
    }
    for (int axis = 0; axis < particles->dimensions; axis++) {
        const double scatter = (tl_random_unit((uint64_t)particles->id[i], (uint64_t)axis) - 0.5) *
                               TL_ESCAPE_STRIDE * particles->spacing;
        particles->position[axis][i] =
            tl_particles_ticks(particles, tl_vec3_at(place, axis) + scatter);
    }
    return tl_vec3_length(tl_vec3_sub(place, start));
}

void tl_liquid_rescue(tl_liquid *liquid, tl_bounds bounds)
{
    const double spacing = liquid->particles->spacing;
    const double radius = liquid->neighbors.radius;
    tl_bounds crowded = tl_bounds_widen(bounds, spacing);
    bounds = crowded;
    for (int i = 0; i < tl_pool_size(liquid->pool); i++) {
        if (liquid->workers[i].crushed) {
            bounds = tl_bounds_join(bounds, tl_bounds_widen(liquid->workers[i].crush, radius));
        }
        liquid->workers[i].crushed = false;
    }
    bounds = tl_ranks_join(liquid->particles->ranks, bounds);
    double furthest = spacing;
    for (size_t i = 0; i < liquid->particles->count; i++) {
        const double way = tl_liquid_is_within(liquid, i, bounds) ? rescue(liquid, i) : 0;
        if (way > 0) {
            const tl_vec3 point = tl_particle_position(liquid->particles, i);
            crowded = tl_bounds_join(crowded, (tl_bounds){point, point});
            furthest = tl_max(furthest, way);
            liquid->strain[i] = 0;
        }
    }
    crowded = tl_ranks_join(liquid->particles->ranks, crowded);
    furthest = tl_ranks_max(liquid->particles->ranks, furthest);
    if (crowded.min.x > crowded.max.x) {
        return;
    }
    tl_grid_drift(&liquid->neighbors.grid, liquid->pool, 0);
    tl_liquid_ease(liquid, crowded);
    const double flow_speed =
        sqrt(liquid->round.modulus / liquid->rules.lightest * liquid->rules.target);
    const float swelling = (float)(furthest / (swelling_share * flow_speed));
    for (size_t i = 0; i < liquid->particles->count; i++) {
        if (liquid->offset[i] > 0 && liquid->swelling[i] < swelling &&
            tl_liquid_is_within(liquid, i, tl_bounds_widen(crowded, radius))) {
            liquid->swelling[i] = swelling;
        }
    }
}
