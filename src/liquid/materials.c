/* Which of the materials' passes a substep runs, and how strongly. */
#include "liquid/materials.h"

#include <stdlib.h>

#include "base/memory.h"
#include "liquid/banks.h"
#include "liquid/material_passes.h"
#include "particles/halo.h"
#include "particles/shares.h"

/* Past this viscous rate times the substep, the rounding of a float in one velocity would move its
 * neighbours' by more than a thousandth. */
static const double stiffest_viscosity = 1e4;

/* Viscosity may wait for as long as the fastest pattern takes to lose this share of itself. */
static const double viscous_wait = 0.5;

/* Capillary times in a substep. The shortest ripple is unstable from 0.4 (Brackbill, Kothe and
 * Zemach 1992). Tension may wait for the second. */
static const double capillary_step = 0.5;
static const double capillary_wait = 0.3;

/* No force waits for longer than the flow takes to move this many spacings. */
static const double longest_wait = 0.25;

/* At an artificial_pressure of 1, two particles in one place part with this share of the modulus.
 */
static const double repulsion_share = 0.05;

/* A liquid is sealed if under this share of it has a strain below this. It is relieved up to this
 * offset. */
static const double sealed_share = 0.002;
static const float exposed_strain = -0.015F;
static const double greatest_relief = 0.06;

static void set(tl_by_fluid *table, size_t fluid, double value)
{
    table->of[fluid] = (float)value;
    table->greatest = (float)tl_max(table->greatest, fabs(value));
    table->mixed |= table->of[fluid] != table->of[0];
}

tl_materials tl_materials_make(const tl_model *model)
{
    const double spacing = model->particles.spacing;
    const tl_smoothing kernel =
        tl_smoothing_make(model->particles.kernel_radius, model->dimensions);
    tl_materials made = {.capillary_time = HUGE_VAL};
    size_t first = 0;
    while (first < model->fluid_count && model->fluids[first].granular != NULL) {
        first++;
    }
    const size_t count = first < model->fluid_count ? model->fluid_count : 0;
    for (size_t i = 0; i < count; i++) {
        /* A solid's row repeats the first liquid's, so that it calls for no pass. */
        const tl_fluid_def *fluid = &model->fluids[model->fluids[i].granular != NULL ? first : i];
        const tl_fluid_traits *traits = &fluid->traits;
        set(&made.viscosity, i, traits->viscosity);
        set(&made.friction, i, fluid->friction);
        set(&made.tension, i, traits->surface_tension);
        set(&made.smoothing, i, traits->xsph * fluid->density);
        set(&made.confinement, i, traits->vorticity);
        set(&made.repulsion, i, traits->artificial_pressure);
        set(&made.softness, i, traits->softness);
        set(&made.slowness, i, 1 / traits->max_speed);
        set(&made.extra_weight, i, traits->gravity_scale - 1);
        set(&made.weight, i, traits->gravity_scale * fluid->density);
    }
    for (size_t i = 0; i < model->fluid_count; i++) {
        if (model->fluids[i].granular != NULL) {
            continue;
        }
        const double density = model->fluids[i].density;
        /* Against another fluid, a harmonic mean is up to twice its own. */
        const double viscosity = tl_min(2.0 * made.viscosity.of[i], made.viscosity.greatest);
        const double rate = kernel.viscous_rate * viscosity / density / (spacing * spacing);
        made.viscous_rate = tl_max(made.viscous_rate, rate);
        if (made.tension.of[i] > 0) {
            const double time = spacing * sqrt(density * spacing / made.tension.greatest);
            made.capillary_time = tl_min(made.capillary_time, time);
        }
    }
    return made;
}

void tl_materials_free(tl_materials *materials)
{
    free(materials->trait);
    free(materials->sums);
    tl_tension_free(&materials->surface);
}

double tl_materials_longest_substep(const tl_materials *materials)
{
    const double viscous =
        materials->viscous_rate > 0 ? stiffest_viscosity / materials->viscous_rate : HUGE_VAL;
    return tl_min(viscous, capillary_step * materials->capillary_time);
}

/* The scratch is one allocation, which `trait` begins. */
static void reserve(tl_liquid *liquid)
{
    tl_materials *materials = &liquid->materials;
    const size_t rows = liquid->particles->capacity + TL_COLUMN_PADDING;
    const size_t dimensions = (size_t)liquid->particles->dimensions;
    const bool viscous = materials->viscous_rate > 0;
    materials->sums = tl_reserve(materials->sums, &materials->sum_capacity,
                                 liquid->neighbors.grid.block_count, sizeof *materials->sums);
    if (rows <= materials->capacity) {
        return;
    }
    free(materials->trait);
    materials->capacity = rows;
    materials->trait = tl_allocate(rows * (viscous ? 2 + 3 * dimensions : 1), sizeof(float));
    materials->grip = materials->trait + rows;
    for (size_t axis = 0; viscous && axis < dimensions; axis++) {
        materials->residual[axis] = materials->trait + (2 + 3 * axis) * rows;
        materials->direction[axis] = materials->residual[axis] + rows;
        materials->product[axis] = materials->direction[axis] + rows;
    }
}

void tl_materials_run(tl_material_pass *pass, tl_task *kernel)
{
    tl_liquid *liquid = pass->base->liquid;
    reserve(liquid);
    tl_parallel_for(liquid->pool, liquid->neighbors.grid.block_count, kernel, pass);
}

static void run(const tl_liquid_pass *pass, tl_task *kernel, double strength)
{
    tl_materials_run(&(tl_material_pass){.base = pass, .strength = (float)strength}, kernel);
}

static void spread_block(void *context, size_t index, int worker)
{
    (void)worker;
    const tl_material_pass *pass = context;
    const tl_liquid *liquid = pass->base->liquid;
    const tl_block *block = &liquid->neighbors.grid.blocks[index];
    for (size_t i = block->first; i < block->first + block->count; i++) {
        liquid->materials.trait[i] = pass->table->of[liquid->particles->fluid[i]];
    }
}

void tl_materials_spread(const tl_liquid_pass *pass, const tl_by_fluid *table)
{
    tl_liquid *liquid = pass->liquid;
    const tl_grid *grid = &liquid->neighbors.grid;
    reserve(liquid);
    tl_parallel_for(liquid->pool, grid->block_count + grid->ghost_count, spread_block,
                    &(tl_material_pass){.base = pass, .table = table});
}

static bool bears_a_body(const tl_surfaces *surfaces)
{
    bool any = false;
    for (size_t slot = 0; slot < surfaces->owner_count; slot++) {
        any |= surfaces->owners[slot].yields;
    }
    return any;
}

static bool is_near_banks(const tl_liquid *liquid)
{
    bool near = false;
    for (size_t i = 0; tl_liquid_has_banks(liquid) && i < liquid->particles->count && !near; i++) {
        near = tl_liquid_is_within(
            liquid, i, tl_bounds_widen(liquid->banks->bounds, liquid->neighbors.radius));
    }
    return tl_ranks_any(liquid->particles->ranks, near);
}

/* Particles that flow take a little more room than their lattice did. In a full channel that would
 * be a pressure which rises with the modulus, without end, and the particles would jam. So a liquid
 * with no free surface shrinks until it has room. Under a body or a solid, which may be a piston,
 * the pressure is real. */
static void relieve(tl_liquid *liquid)
{
    const size_t count = liquid->particles->count;
    size_t exposed = 0;
    for (size_t i = 0; i < count; i++) {
        exposed += liquid->strain[i] < exposed_strain;
    }
    exposed = tl_ranks_total(liquid->particles->ranks, exposed);
    if ((double)exposed > sealed_share * (double)tl_particles_total(liquid->particles) ||
        is_near_banks(liquid)) {
        return;
    }
    double of_fluids[TL_MOST_FLUIDS];
    const double excess = tl_liquid_compression(liquid, of_fluids) - liquid->rules.target / 2;
    for (size_t i = 0; excess > 0 && i < count; i++) {
        const float taken = (float)tl_clamp(greatest_relief - liquid->offset[i], 0, excess);
        liquid->offset[i] += taken;
        liquid->strain[i] -= taken;
    }
}

void tl_materials_begin_round(tl_liquid *liquid)
{
    const tl_particles *particles = liquid->particles;
    const tl_materials *materials = &liquid->materials;
    if (materials->viscous_rate == 0) {
        return;
    }
    for (size_t i = 0; i < particles->count; i++) {
        materials->pinned[i] = 0;
        materials->suction[i] = liquid->pressure[i] < 0 ? liquid->pressure[i] : 0;
        for (int axis = 0; axis < particles->dimensions; axis++) {
            materials->flow[axis][i] = particles->velocity[axis][i];
        }
    }
    liquid->materials.followed = false;
    liquid->materials.laden = bears_a_body(liquid->surfaces);
    if (!liquid->materials.laden) {
        relieve(liquid);
    }
}

void tl_materials_pin(tl_materials *materials, const tl_particles *particles, size_t i)
{
    for (int axis = 0; materials->pinned != NULL && axis < particles->dimensions; axis++) {
        materials->pinned[i] = 1;
        materials->flow[axis][i] = particles->velocity[axis][i];
    }
}

/* The seconds that a force stands for in this substep, or 0 if it is not its turn. It may wait for
 * `wait` seconds. Its turns divide the round evenly, each in the middle of its time. */
static double turn(const tl_liquid *liquid, double wait)
{
    const tl_liquid_round *round = &liquid->round;
    const double flow_speed = sqrt(round->modulus / liquid->rules.lightest * liquid->rules.target);
    const double longest = tl_min(wait, longest_wait * liquid->rules.spacing / flow_speed);
    const int substeps = (int)tl_clamp(longest / round->substep, 1, round->count);
    const int turns = (round->count + substeps - 1) / substeps;
    for (int n = 0; n < turns; n++) {
        if ((2 * n + 1) * round->count / (2 * turns) == round->done) {
            return round->substep * round->count / turns;
        }
    }
    return 0;
}

void tl_materials_adjust_pressure(const tl_liquid_pass *pass)
{
    const tl_liquid *liquid = pass->liquid;
    if (liquid->materials.viscous_rate > 0 || liquid->materials.softness.greatest > 0) {
        run(pass, TL_VARIANT_FOR(tl_traits_adjust_pressure, liquid->simd), liquid->round.substep);
    }
    pass->liquid->materials.followed = true;
}

static void pull_surface(const tl_liquid_pass *pass)
{
    const tl_liquid *liquid = pass->liquid;
    const tl_materials *materials = &liquid->materials;
    const double duration = turn(liquid, capillary_wait * materials->capillary_time);
    if (duration == 0) {
        return;
    }
    /* Under 1 only if the work budget forces a longer substep than was planned. */
    const double stable = tl_min(capillary_step * materials->capillary_time / duration, 1);
    tl_tension_apply(pass, stable * stable * duration);
}

static void smooth_and_confine(const tl_liquid_pass *pass)
{
    tl_liquid *liquid = pass->liquid;
    const tl_materials *materials = &liquid->materials;
    const double duration = turn(liquid, HUGE_VAL);
    if (duration > 0 && materials->smoothing.greatest > 0) {
        tl_materials_spread(pass, &materials->smoothing);
        TL_HALO_REFRESH(&liquid->neighbors.grid, TL_AXES(liquid->particles->velocity));
        run(pass, TL_VARIANT_FOR(tl_traits_smooth, liquid->simd),
            duration / liquid->model->step / liquid->kernel.weight_sum);
        tl_liquid_take_calmed(liquid);
    }
    if (duration > 0 && materials->confinement.greatest > 0) {
        tl_liquid_fit_gradients(liquid);
        run(pass, TL_VARIANT_FOR(tl_traits_find_swirl, liquid->simd), 0);
        TL_HALO_REFRESH(&liquid->neighbors.grid, materials->trait);
        run(pass, TL_VARIANT_FOR(tl_traits_confine, liquid->simd),
            duration / liquid->neighbors.radius);
    }
}

void tl_materials_add_forces(const tl_liquid_pass *pass)
{
    const tl_liquid *liquid = pass->liquid;
    const tl_materials *materials = &liquid->materials;
    if (materials->viscous_rate > 0 && materials->weight.mixed) {
        tl_creaming_apply_if_due(pass);
    }
    if (materials->smoothing.greatest > 0 || materials->confinement.greatest > 0) {
        smooth_and_confine(pass);
    }
    if (materials->tension.greatest > 0) {
        pull_surface(pass);
    }
    if (materials->repulsion.greatest > 0) {
        tl_materials_spread(pass, &materials->repulsion);
        run(pass, TL_VARIANT_FOR(tl_traits_repel, liquid->simd),
            repulsion_share * liquid->round.modulus * liquid->round.substep /
                liquid->rules.spacing);
    }
    if (materials->extra_weight.greatest > 0) {
        run(pass, TL_VARIANT_FOR(tl_traits_weigh, liquid->simd), liquid->rules.iterations);
    }
}

static double viscous_turn(const tl_liquid *liquid)
{
    const double rate = liquid->materials.viscous_rate;
    /* Less only if the work budget forces a longer substep than was planned. */
    return rate > 0 ? tl_min(turn(liquid, viscous_wait / rate), stiffest_viscosity / rate) : 0;
}

static double shift_turn(const tl_liquid *liquid)
{
    return liquid->materials.viscous_rate > 0 ? turn(liquid, HUGE_VAL) : 0;
}

/* From 0 to 1. A moving body crowds the particles before it, and their pressure would climb unless
 * they were shifted for every strain. That is so from a tenth of the speed of the shortest wave. */
static double stirring(const tl_liquid_pass *pass)
{
    const double speed = pass->liquid->surfaces->top_speed;
    return speed > 0 ? speed / tl_max(speed, 0.1 * sqrt((double)pass->layer_head)) : 0;
}

bool tl_materials_resists(const tl_liquid *liquid)
{
    return liquid->materials.slowness.greatest > 0 || viscous_turn(liquid) > 0 ||
           shift_turn(liquid) > 0;
}

void tl_materials_resist(tl_liquid_pass *pass)
{
    const tl_liquid *liquid = pass->liquid;
    const double duration = viscous_turn(liquid);
    if (duration > 0) {
        tl_viscosity_apply(pass, duration);
    }
    pass->shifted = shift_turn(liquid) > 0;
    if (pass->shifted) {
        pass->liquid->materials.followed = false;
        tl_material_pass shift = {
            .base = pass, .strength = (float)shift_turn(liquid), .step = (float)stirring(pass)};
        TL_HALO_REFRESH(&liquid->neighbors.grid, TL_AXES(liquid->particles->velocity));
        tl_materials_run(&shift, TL_VARIANT_FOR(tl_viscosity_shift, liquid->simd));
    }
    if (liquid->materials.slowness.greatest > 0) {
        run(pass, TL_VARIANT_FOR(tl_traits_limit_speed, liquid->simd), 0);
    }
}
