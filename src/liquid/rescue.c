/* The last layer of particles cannot flow out of a gap that closes, and a body may be put where
 * liquid is. Such particles are moved to the nearest free place, and swell there to their volume.
 */
#include "base/random.h"
#include "coupling/escape.h"
#include "liquid/passes.h"
#include "particles/shares.h"

/* The liquid gives way to them at this share of the flow's own speed. */
static const double swelling_share = 0.15;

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

static bool find_place(const tl_surfaces *met, double spacing, tl_vec3 start, tl_vec3 *place)
{
    const bool deep = tl_surfaces_clearance(met, start, spacing).distance < -spacing / 4;
    if (deep && tl_escape_find_room(met, start, place)) {
        return true;
    }
    /* Under a corner, every straight way may end at the floor or at a seam. */
    const bool found = tl_escape_find(met, TL_CRUSHED_CLEARANCE, false, start, place) ||
                       tl_escape_find(met, TL_CRUSHED_CLEARANCE, true, start, place);
    if (found && deep) {
        tl_escape_go_on(met, start, place);
    }
    return found;
}

/* Returns how far it went. Particles that took one way must not end in one place. */
static double rescue(tl_liquid *liquid, size_t i)
{
    tl_particles *particles = liquid->particles;
    tl_surfaces met =
        tl_surfaces_met_by(liquid->surfaces, &liquid->model->fluids[particles->fluid[i]]);
    met.least_span = TL_WEAK_SPAN * particles->spacing;
    met.least_heft = TL_WEAK_HEFT * liquid->rules.lightest * particles->spacing;
    const tl_vec3 start = tl_particle_position(particles, i);
    tl_vec3 place;
    if (!find_place(&met, particles->spacing, start, &place)) {
        return 0;
    }
    for (int axis = 0; axis < particles->dimensions; axis++) {
        const double scatter = (tl_random_unit((uint64_t)particles->id[i], (uint64_t)axis) - 0.5) *
                               TL_ESCAPE_STRIDE * particles->spacing;
        particles->position[axis][i] =
            tl_particles_ticks(particles, tl_vec3_at(place, axis) + scatter);
    }
    return tl_vec3_length(tl_vec3_sub(place, start));
}

/* `furthest` is the longest way that a particle was moved. */
static void swell(tl_liquid *liquid, tl_bounds crowded, double furthest)
{
    const double flow_speed =
        sqrt(liquid->round.modulus / liquid->rules.lightest * liquid->rules.target);
    const float swelling = (float)(furthest / (swelling_share * flow_speed));
    for (size_t i = 0; i < liquid->particles->count; i++) {
        if (liquid->offset[i] > 0 && liquid->swelling[i] < swelling &&
            tl_liquid_is_within(liquid, i, tl_bounds_widen(crowded, liquid->neighbors.radius))) {
            liquid->swelling[i] = swelling;
        }
    }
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
    const size_t lasting = liquid->particles->column_count;
    float *lags = NULL;
    tl_liquid_measure_lags(liquid, &lags);
    double furthest = spacing;
    for (size_t i = 0; i < liquid->particles->count; i++) {
        const double way = tl_liquid_is_within(liquid, i, bounds) ? rescue(liquid, i) : 0;
        if (way > 0) {
            const tl_vec3 point = tl_particle_position(liquid->particles, i);
            crowded = tl_bounds_join(crowded, (tl_bounds){point, point});
            furthest = tl_max(furthest, way);
            liquid->strain[i] = lags[i] = 0;
        }
    }
    crowded = tl_ranks_join(liquid->particles->ranks, crowded);
    furthest = tl_ranks_max(liquid->particles->ranks, furthest);
    if (crowded.min.x <= crowded.max.x) {
        tl_liquid_ease_beyond(liquid, crowded, &lags);
        swell(liquid, crowded, furthest);
    }
    tl_particles_drop_columns(liquid->particles, lasting);
}
