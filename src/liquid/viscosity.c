/* Viscosity over a time t. With A the dashpots of viscosity_kernel.c, the velocities become
 *
 *     v - t A u,    where u is v (explicit), or nearly solves u + t A u = v (implicit).
 *
 * Whatever u is, those are equal and opposite forces along the lines between particles, so momentum
 * and angular momentum are kept however early the solve stops. What it leaves undone stays in the
 * velocities, and so in the next solve. It is conjugate gradients (as in Weiler et al. 2018), from
 * the last substep's u. */
#include "liquid/material_passes.h"
#include "particles/halo.h"

/* The viscous rate times t up to which the explicit form is used. Alone it is stable up to 2. But
 * past 1 it reverses the kick that the pressure has just given a pattern, which then grows. */
static const double explicit_limit = 1;

/* The solve stops at a residual of this share of what viscosity does to the velocities. */
static const double tolerance = 0.1;

/* Or at this many spacings a substep, the least that moves a particle. */
static const double least_motion = 0.5 / TL_TICKS_A_SPACING;

/* At the stiffest viscosity that is allowed, this many reduce any residual by 10⁸. */
static const int most_iterations = 1000;

/* Runs a kernel, and adds up its blocks' sums. */
static tl_viscous_sums total(tl_material_pass *pass, tl_task *kernel)
{
    const tl_liquid *liquid = pass->base->liquid;
    tl_materials_run(pass, kernel);
    tl_sum sums[3] = {0};
    for (size_t i = 0; i < liquid->neighbors.grid.block_count; i++) {
        tl_sum_add(&sums[0], liquid->materials.sums[i].residual);
        tl_sum_add(&sums[1], liquid->materials.sums[i].change);
        tl_sum_add(&sums[2], liquid->materials.sums[i].curvature);
    }
    tl_ranks_add_sums(liquid->particles->ranks, sums, 3);
    return (tl_viscous_sums){tl_sum_value(&sums[0]), tl_sum_value(&sums[1]),
                             tl_sum_value(&sums[2])};
}

static void solve(tl_material_pass *pass, tl_viscous_sums sums)
{
    const tl_liquid *liquid = pass->base->liquid;
    const double speed = least_motion * liquid->rules.spacing / liquid->round.substep;
    const double least = liquid->rules.lightest * speed * speed;
    double before = HUGE_VAL;
    for (int n = 0; n < most_iterations; n++) {
        if (sums.residual <= tl_max(n > 0 ? tolerance * tolerance * sums.change : 0, least) ||
            sums.residual == HUGE_VAL) {
            return;
        }
        if (n > 0) {
            pass->step = (float)(sums.residual / before);
            tl_materials_run(pass, TL_VARIANT_FOR(tl_viscosity_turn, liquid->simd));
        }
        TL_HALO_REFRESH(&liquid->neighbors.grid, TL_AXES(liquid->materials.direction));
        const double curvature =
            total(pass, TL_VARIANT_FOR(tl_viscosity_multiply, liquid->simd)).curvature;
        before = sums.residual;
        pass->step = (float)(before / tl_max(curvature, before));
        sums = total(pass, TL_VARIANT_FOR(tl_viscosity_descend, liquid->simd));
    }
}

void tl_viscosity_apply(const tl_liquid_pass *base, double duration)
{
    const tl_liquid *liquid = base->liquid;
    const tl_materials *materials = &liquid->materials;
    const double radius = liquid->neighbors.radius;
    tl_material_pass pass = {
        .base = base,
        .strength = (float)(duration / (radius * radius)),
        .greatest_grip = (float)tl_max(materials->viscous_rate * duration, 1),
        .implicit = materials->viscous_rate * duration > explicit_limit,
    };
    if (materials->viscosity.mixed) {
        tl_materials_spread(base, &materials->viscosity);
    }
    float *const *flow = pass.implicit ? materials->flow : liquid->particles->velocity;
    TL_HALO_REFRESH(&liquid->neighbors.grid, TL_AXES(flow));
    tl_task *start = TL_VARIANT_FOR(tl_viscosity_start, liquid->simd);
    if (pass.implicit) {
        solve(&pass, total(&pass, start));
    } else {
        tl_materials_run(&pass, start);
    }
    tl_materials_run(&pass, TL_VARIANT_FOR(tl_viscosity_finish, liquid->simd));
}
