/* The liquid from a saved state, which is checked as it is taken in. */
#include "liquid/liquid.h"

static tl_status check_particle(const tl_liquid *liquid, size_t i, tl_error *error)
{
    const tl_particles *particles = liquid->particles;
    TL_TRY(tl_state_require(tl_particle_is_in_range(particles, i), "particles/position", error));
    if (particles->fluid[i] >= liquid->model->fluid_count ||
        liquid->model->fluids[particles->fluid[i]].granular != NULL) {
        return tl_state_require(false, "particles/fluid", error);
    }
    const float density = (float)liquid->model->fluids[particles->fluid[i]].density;
    return tl_state_require(liquid->rest_density[i] == density, "particles/rest_density", error);
}

/* A fork may bring the first emitter, whose column then starts at zero. */
static void pass_over_new(const tl_liquid *liquid, tl_state_table *own, const tl_state_table *saved)
{
    for (size_t i = 0; i < own->count; i++) {
        if (own->arrays[i].values == liquid->swelling &&
            tl_state_find(saved, own->arrays[i].name) == NULL) {
            own->arrays[i] = own->arrays[--own->count];
        }
    }
}

tl_status tl_liquid_restore(tl_liquid *liquid, const tl_state_table *saved, size_t count,
                            int64_t next_id, tl_error *error)
{
    tl_particles *particles = liquid->particles;
    tl_state_table own = {0};
    particles->count = count;
    tl_liquid_state(liquid, &own);
    tl_particles_state(particles, &own);
    pass_over_new(liquid, &own, saved);
    tl_status status = tl_state_load(&own, saved, error);
    tl_state_free(&own);
    for (size_t i = 0; i < count && status == TL_OK; i++) {
        status = check_particle(liquid, i, error);
    }
    TL_TRY(tl_ranks_agree(particles->ranks, status, error));
    const tl_stiffness *s = &liquid->stiffness;
    TL_TRY(tl_state_require(s->applied >= 0 && s->modulus >= 0 && s->aim >= 0 && s->load >= 0 &&
                                s->width > 0 && fabs(s->trim) < 1,
                            "liquid/modulus", error));
    TL_TRY(tl_state_require(liquid->shear.worst >= 0 && liquid->shear.mean >= 0,
                            "liquid/worst_shear", error));
    return tl_state_require(tl_particles_have_sound_ids(particles, next_id), "particles/id", error);
}
