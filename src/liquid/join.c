/* Particles that join a liquid which has started. */
#include "liquid/passes.h"
#include "particles/shares.h"

/* A strain that rises by less than this many times the target is the liquid's own noise. */
static const double least_rise = 2;

static double modulus_of(const tl_stiffness *stiffness)
{
    return stiffness->applied > 0 ? stiffness->applied : stiffness->modulus;
}

/* Keeps the pressures of some particles as the modulus rises from `before` to `after`. */
static void stiffen(tl_liquid *liquid, size_t first, size_t end, double before, double after)
{
    for (size_t i = first; i < end && before < after; i++) {
        if (liquid->strain[i] > 0) {
            const float strain = (float)(liquid->strain[i] * before / after);
            liquid->offset[i] += liquid->strain[i] - strain;
            liquid->strain[i] = strain;
        }
    }
}

/* The whole takes the stiffer part's figures, and softens by itself if it can. */
void tl_liquid_merge(tl_liquid *liquid, size_t old_count, tl_stiffness other)
{
    const tl_stiffness own = liquid->stiffness;
    const size_t count = liquid->particles->count;
    const size_t old_total = tl_ranks_total(liquid->particles->ranks, old_count);
    if (old_total == 0) {
        liquid->stiffness = other;
        return;
    }
    const double modulus = tl_max(modulus_of(&own), modulus_of(&other));
    stiffen(liquid, 0, old_count, modulus_of(&own), modulus);
    stiffen(liquid, old_count, count, modulus_of(&other), modulus);
    const double share = (double)old_total / (double)tl_particles_total(liquid->particles);
    liquid->stiffness = modulus_of(&other) > modulus_of(&own) ? other : own;
    liquid->stiffness.overburden = share * own.overburden + (1 - share) * other.overburden;
    liquid->stiffness.width = tl_max(own.width, other.width);
}

void tl_liquid_adapt(tl_liquid *liquid, double speed)
{
    const double notable = 1.1; /* rise of a speed or of the modulus */
    const size_t count = liquid->particles->count;
    tl_stiffness *stiffness = &liquid->stiffness;
    const double total = (double)tl_particles_total(liquid->particles);
    while (tl_particle_volume(stiffness->width, liquid->particles->dimensions) < total) {
        stiffness->width++;
    }
    if (speed <= notable * liquid->flow.top_speed) {
        return;
    }
    const double before = modulus_of(stiffness);
    tl_liquid_plan(liquid, liquid->flow.gravity, liquid->flow.horizon);
    if (stiffness->modulus > notable * before) {
        stiffen(liquid, 0, count, before, stiffness->modulus);
        stiffness->compression *= before / stiffness->modulus;
        stiffness->usual *= before / stiffness->modulus;
        stiffness->applied = stiffness->modulus;
    }
}

bool tl_liquid_is_within(const tl_liquid *liquid, size_t i, tl_bounds bounds)
{
    const tl_vec3 middle = tl_vec3_scale(tl_vec3_add(bounds.min, bounds.max), 0.5);
    const tl_vec3 point = tl_particle_position(liquid->particles, i);
    const tl_vec3 image = tl_surfaces_image_near(liquid->surfaces, point, middle);
    /* An endless box has no middle, and so no nearest image. */
    return tl_bounds_overlap(bounds, (tl_bounds){point, point}) ||
           tl_bounds_overlap(bounds, (tl_bounds){image, image});
}

/* The strain of a moving particle is that of half a substep ago, and so differs from a fresh one by
 * up to its speed over that of sound. A liquid that meets only walls, `alone`, keeps that much. */
static tl_liquid_fault ease(tl_liquid *liquid, tl_bounds bounds, bool alone)
{
    liquid->round = (tl_liquid_round){
        .substep = liquid->model->step, .count = 1, .modulus = modulus_of(&liquid->stiffness)};
    const double sound = sqrt(liquid->round.modulus / liquid->rules.lightest);
    tl_liquid_pass pass = tl_liquid_pass_make(liquid);
    const tl_liquid_fault fault = tl_liquid_measure(&pass);
    for (size_t i = 0; fault == TL_LIQUID_SOUND && i < liquid->particles->count; i++) {
        const float allowed = liquid->strain[i] > 0 ? liquid->strain[i] : 0;
        const float rise = liquid->fresh_strain[i] - allowed;
        const double lag =
            alone ? tl_vec3_length(tl_particle_velocity(liquid->particles, i)) / sound : 0;
        if (rise > lag + least_rise * liquid->rules.target &&
            tl_liquid_is_within(liquid, i, bounds)) {
            liquid->offset[i] += rise;
            liquid->strain[i] = allowed;
        }
    }
    return fault;
}

/* A crowd is for the next substep to report. */
void tl_liquid_ease(tl_liquid *liquid, tl_bounds bounds)
{
    ease(liquid, tl_bounds_widen(bounds, liquid->neighbors.radius), true);
}

void tl_liquid_add(tl_liquid *liquid, int64_t id, const tl_drop *drop)
{
    const size_t i = liquid->particles->count;
    tl_particles_append(liquid->particles, id, drop->fluid, drop->position, drop->velocity);
    liquid->rest_density[i] = (float)liquid->model->fluids[drop->fluid].density;
    liquid->strain[i] = drop->strain;
    liquid->offset[i] = drop->offset;
    liquid->pressure[i] = drop->pressure;
}

tl_liquid_fault tl_liquid_join(tl_liquid *liquid, size_t old_count, tl_bounds bounds,
                               tl_stiffness stiffness, double *compression)
{
    const bool alone = tl_ranks_total(liquid->particles->ranks, old_count) == 0;
    tl_liquid_merge(liquid, old_count, stiffness);
    const tl_liquid_fault fault =
        ease(liquid, tl_bounds_widen(bounds, liquid->neighbors.radius), alone);
    tl_liquid_compression(liquid, compression);
    return fault;
}
