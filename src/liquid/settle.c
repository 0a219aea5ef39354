/* A lattice cut by a body leaves gaps round it, and lies too near it elsewhere. The body's buoyancy
 * is right only once the liquid has closed in, and that would stir it. So a still pool closes in
 * before any time passes, by damped substeps (dynamic relaxation). Bodies and all other liquid are
 * held meanwhile. */
#include <stdlib.h>

#include "base/memory.h"
#include "liquid/passes.h"

enum {
    ROUNDS = 40,
    SUBSTEPS = 12 /* in each */
};

/* The share of its velocity that a particle keeps in a substep. */
static const float kept_share = 0.97F;

/* Gaps close at the pace of a fall, which takes few substeps only in a soft liquid. So the pool is
 * first soft enough to sag by this many spacings, and stiffens between these shares of the time. */
static const double sag = 0.2;
static const double greatest_compression = 0.02;
static const double soft_until = 0.4;
static const double stiff_from = 0.75;

/* Of strain a substep. The gaps at other walls and between fills close too: liquid that has them is
 * lighter than the rest, and would rise once that is loose. */
static const float closing = 0.003F;

/* A particle before it settled. */
typedef struct outset {
    int64_t position[3];
    float velocity[3];
    float strain, offset, pressure;
    bool held;
} outset;

/* Stops all particles. Returns what they were, by id. */
static outset *set_out(tl_liquid *liquid, const bool *still, int64_t next_id)
{
    tl_particles *particles = liquid->particles;
    outset *outsets = tl_allocate((size_t)next_id, sizeof *outsets);
    for (size_t i = 0; i < particles->count; i++) {
        outset *own = &outsets[particles->id[i]];
        *own = (outset){.strain = liquid->strain[i],
                        .offset = liquid->offset[i],
                        .pressure = liquid->pressure[i],
                        .held = !still[i]};
        for (int axis = 0; axis < particles->dimensions; axis++) {
            own->position[axis] = particles->position[axis][i];
            own->velocity[axis] = particles->velocity[axis][i];
            particles->velocity[axis][i] = 0;
        }
    }
    return outsets;
}

static void hold(tl_liquid *liquid, size_t i, const outset *own)
{
    liquid->strain[i] = own->strain;
    liquid->offset[i] = own->offset;
    liquid->pressure[i] = own->pressure;
    for (int axis = 0; axis < liquid->particles->dimensions; axis++) {
        liquid->neighbors.grid.now[axis][i] = (uint32_t)own->position[axis];
        liquid->particles->velocity[axis][i] = 0;
    }
}

/* After a substep. */
static void restrain(tl_liquid *liquid, const outset *outsets)
{
    tl_particles *particles = liquid->particles;
    for (size_t i = 0; i < particles->count; i++) {
        const outset *own = &outsets[particles->id[i]];
        if (own->held) {
            hold(liquid, i, own);
            continue;
        }
        const float closed = (float)tl_clamp(-liquid->offset[i], 0, closing);
        liquid->offset[i] += closed;
        liquid->strain[i] -= closed;
        for (int axis = 0; axis < particles->dimensions; axis++) {
            particles->velocity[axis][i] *= kept_share;
        }
    }
}

static tl_liquid_fault run_round(tl_liquid *liquid, const outset *outsets, tl_vec3 gravity)
{
    const double substep = tl_liquid_plan(liquid, tl_vec3_length(gravity), liquid->model->step);
    tl_liquid_fault fault = tl_liquid_begin_round(liquid, substep, SUBSTEPS);
    for (int n = 0; n < SUBSTEPS && fault == TL_LIQUID_SOUND; n++) {
        fault = tl_liquid_substep(liquid, gravity);
        if (fault == TL_LIQUID_SOUND) {
            restrain(liquid, outsets);
        }
    }
    double compression[TL_MOST_FLUIDS];
    return fault == TL_LIQUID_SOUND ? tl_liquid_end_round(liquid, compression) : fault;
}

/* The stiffness learns nothing from these rounds. */
static tl_liquid_fault relax(tl_liquid *liquid, const outset *outsets, tl_vec3 gravity)
{
    const tl_stiffness stiffness = liquid->stiffness;
    const double target = liquid->rules.target;
    const double softest = tl_max(tl_min(sag / stiffness.width, greatest_compression), target);
    tl_liquid_fault fault = TL_LIQUID_SOUND;
    for (int round = 0; round < ROUNDS && fault == TL_LIQUID_SOUND; round++) {
        const double left =
            tl_clamp((stiff_from - (double)round / ROUNDS) / (stiff_from - soft_until), 0, 1);
        liquid->rules.target = target + left * left * (softest - target);
        liquid->stiffness.modulus *= target / liquid->rules.target;
        fault = run_round(liquid, outsets, gravity);
        liquid->stiffness = stiffness;
    }
    liquid->rules.target = target;
    return fault;
}

/* A copy with owners of its own. */
static tl_surfaces held_still(const tl_surfaces *surfaces)
{
    tl_surfaces held = *surfaces;
    held.top_speed = 0;
    held.owners = tl_resize(NULL, surfaces->owner_count, sizeof *held.owners);
    for (size_t slot = 0; slot < surfaces->owner_count; slot++) {
        tl_owner *owner = &held.owners[slot];
        *owner = surfaces->owners[slot];
        owner->yields = false;
        owner->velocity = owner->spin = (tl_vec3){0, 0, 0};
    }
    return held;
}

tl_liquid_fault tl_liquid_settle(tl_liquid *liquid, tl_vec3 gravity, int64_t next_id)
{
    bool *still = tl_liquid_find_still_pools(liquid, gravity);
    if (still == NULL) {
        return TL_LIQUID_SOUND;
    }
    tl_particles *particles = liquid->particles;
    outset *outsets = set_out(liquid, still, next_id);
    const tl_surfaces *surfaces = liquid->surfaces;
    const tl_surfaces held = held_still(surfaces);
    liquid->surfaces = &held;
    const tl_liquid_fault fault = relax(liquid, outsets, gravity);
    liquid->surfaces = surfaces;
    for (size_t i = 0; i < particles->count; i++) {
        for (int axis = 0; axis < particles->dimensions; axis++) {
            particles->velocity[axis][i] = outsets[particles->id[i]].velocity[axis];
        }
    }
    free(held.owners);
    free(outsets);
    free(still);
    return fault;
}
