/* A lattice cut by a body leaves gaps round it, and lies too near it elsewhere. The body's buoyancy
 * is right only once the liquid has closed in, and that would stir it. So a still pool closes in
 * before any time passes, by damped substeps (dynamic relaxation). Bodies and all other liquid are
 * held meanwhile. */
#include <stdlib.h>

#include "base/memory.h"
#include "liquid/dormant.h"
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

/* Columns: the particles before they settled. */
typedef struct outset {
    uint32_t *position[3]; /* the low bits */
    float *velocity[3];
    float *strain, *offset, *pressure;
    uint8_t *held;
} outset;

static void add_column(tl_particles *particles, tl_scalar_type type, void *pointer)
{
    tl_particles_add_column(particles, (tl_column){.type = type, .pointer = pointer});
}

/* Notes what all particles are, and stops them. */
static void set_out(tl_liquid *liquid, const bool *still, outset *before)
{
    tl_particles *particles = liquid->particles;
    add_column(particles, TL_FLOAT32, (void *)&before->strain);
    add_column(particles, TL_FLOAT32, (void *)&before->offset);
    add_column(particles, TL_FLOAT32, (void *)&before->pressure);
    add_column(particles, TL_UINT8, (void *)&before->held);
    for (size_t i = 0; i < particles->count; i++) {
        before->strain[i] = liquid->strain[i];
        before->offset[i] = liquid->offset[i];
        before->pressure[i] = liquid->pressure[i];
        before->held[i] = !still[i];
    }
    for (int axis = 0; axis < particles->dimensions && axis < 3; axis++) {
        add_column(particles, TL_FLOAT32, (void *)&before->position[axis]);
        add_column(particles, TL_FLOAT32, (void *)&before->velocity[axis]);
        for (size_t i = 0; i < particles->count; i++) {
            before->position[axis][i] = (uint32_t)particles->position[axis][i];
            before->velocity[axis][i] = particles->velocity[axis][i];
            particles->velocity[axis][i] = 0;
        }
    }
}

static void hold(tl_liquid *liquid, size_t i, const outset *before)
{
    liquid->strain[i] = before->strain[i];
    liquid->offset[i] = before->offset[i];
    liquid->pressure[i] = before->pressure[i];
    for (int axis = 0; axis < liquid->particles->dimensions && axis < 3; axis++) {
        liquid->neighbors.grid.now[axis][i] = before->position[axis][i];
        liquid->particles->velocity[axis][i] = 0;
    }
}

/* After a substep. */
static void restrain(tl_liquid *liquid, const outset *before)
{
    tl_particles *particles = liquid->particles;
    for (size_t i = 0; i < particles->count; i++) {
        if (before->held[i]) {
            hold(liquid, i, before);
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

static tl_liquid_fault run_round(tl_liquid *liquid, const outset *before, tl_vec3 gravity)
{
    const double substep = tl_liquid_plan(liquid, tl_vec3_length(gravity), liquid->model->step);
    tl_liquid_fault fault = tl_liquid_begin_round(liquid, substep, SUBSTEPS);
    for (int n = 0; n < SUBSTEPS && fault == TL_LIQUID_SOUND; n++) {
        fault = tl_liquid_substep(liquid, gravity);
        if (fault == TL_LIQUID_SOUND) {
            restrain(liquid, before);
        }
    }
    double compression[TL_MOST_FLUIDS];
    return fault == TL_LIQUID_SOUND ? tl_liquid_end_round(liquid, compression) : fault;
}

/* The stiffness learns nothing from these rounds. */
static tl_liquid_fault relax(tl_liquid *liquid, const outset *before, tl_vec3 gravity)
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
        fault = run_round(liquid, before, gravity);
        liquid->stiffness = stiffness;
    }
    liquid->rules.target = target;
    return fault;
}

tl_liquid_fault tl_liquid_settle(tl_liquid *liquid, tl_vec3 gravity)
{
    bool *still = tl_liquid_find_still_pools(liquid, gravity);
    if (still == NULL) {
        return TL_LIQUID_SOUND;
    }
    tl_particles *particles = liquid->particles;
    const size_t lasting = particles->column_count;
    outset before = {0};
    set_out(liquid, still, &before);
    free(still);
    const tl_surfaces *surfaces = liquid->surfaces;
    const tl_surfaces held = tl_surfaces_held_still(surfaces);
    liquid->surfaces = &held;
    const tl_liquid_fault fault = relax(liquid, &before, gravity);
    liquid->surfaces = surfaces;
    for (int axis = 0; axis < particles->dimensions && axis < 3; axis++) {
        for (size_t i = 0; i < particles->count; i++) {
            particles->velocity[axis][i] = before.velocity[axis][i];
        }
    }
    tl_particles_drop_columns(particles, lasting);
    free(held.owners);
    return fault;
}
