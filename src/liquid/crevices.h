/* For kernels: where two plain walls face partly the same way, how much of one the other hides goes
 * by the angle between their normals. Round a curved wall that angle changes as a particle moves,
 * and for any as a body turns. The push must have that part of the cover's gradient too, or liquid
 * would draw energy from going round in a crevice. corners.h does the same for panels. */
#ifndef TALUS_LIQUID_CREVICES_H
#define TALUS_LIQUID_CREVICES_H

#include "base/lanes_cross.h"
#include "liquid/corners.h"

/* Spacings. Only a body that is struck, or that crushes it, comes this near to a particle. No push
 * has paid for that, so further in it crowds it no more. */
#define TL_WALL_CORE 0.24F

/* The product of their normals. That of a seam would fall to 0 as a particle nears the face beside
 * it, so within the core it stays about what it was there, and inside a solid it is 1. */
TL_INLINE tl_floats tl_touches_facing(const tl_liquid_pass *pass, const tl_touch *one,
                                      const tl_touch *other, int dimensions)
{
    const tl_floats facing = tl_dot(&one->planes.normal, &other->planes.normal, dimensions);
    if (!one->patch->yields && !other->patch->yields) {
        return facing;
    }
    const float core = TL_WALL_CORE * pass->spacing;
    const tl_floats least = tl_lesser(one->planes.distance, other->planes.distance);
    return tl_select(least > 0.0F, facing * (core / tl_limit(least, 0x1p-20F, core)), tl_splat(1));
}

/* The share of the lesser cover that two walls have in common. */
TL_INLINE tl_ramp tl_touches_overlap(const tl_liquid_pass *pass, const tl_touch *one,
                                     const tl_touch *other, int dimensions)
{
    return tl_ramp_at(2.0F * tl_touches_facing(pass, one, other, dimensions));
}

/* Whether its normal can change. */
TL_INLINE bool tl_patch_turns(const tl_patch *patch)
{
    return patch->kind != TL_PATCH_FLAT || patch->moves;
}

/* The cover falls by `weight` for each unit of the product of its normal and `other`. */
static __attribute__((noinline, unused)) void
tl_crevice_turn(tl_walls *walls, tl_touch *touch, const tl_vectors *points, const tl_vectors *other,
                tl_ints lanes, tl_floats weight, int dimensions)
{
    const float stride = 0x1p-10F;
    const float sharpest = 16; /* turn of a normal, as a panel's */
    tl_vectors aside = *points;
    tl_add_along(&aside, lanes, tl_splat(stride), other, dimensions);
    const tl_vectors turned = tl_patch_planes(touch->patch, &aside, dimensions).normal;
    const tl_vectors across = tl_cross(&touch->planes.normal, other, dimensions);
    for (int axis = 0; axis < dimensions; axis++) {
        const tl_floats turn = (turned.at[axis] - touch->planes.normal.at[axis]) * (1 / stride);
        const tl_floats slope = weight * tl_limit(turn, -sharpest, sharpest);
        tl_floats *own = &touch->slope.at[axis];
        *own = tl_select(lanes, touch->share * *own + slope, *own);
        tl_add_where(&walls->slope.at[axis], lanes, slope);
    }
    touch->share = tl_select(lanes, tl_splat(1), touch->share);
    tl_add_along(&touch->twist, lanes, -weight, &across, 3);
}

TL_INLINE void tl_crevices_add_touch(tl_walls *walls, const tl_liquid_pass *pass, tl_touch *touch,
                                     const tl_vectors *points, int dimensions)
{
    const int earlier = (int)(touch - walls->touches);
    tl_floats left = touch->cover;
    tl_floats rate = tl_splat(0);
    tl_ints hider = {0};
    for (int n = 0; n < earlier; n++) {
        const tl_touch *old = &walls->touches[n];
        const tl_ramp parallel = tl_touches_overlap(pass, old, touch, dimensions);
        const tl_floats common = tl_lesser(old->cover, touch->cover);
        const tl_floats rest = touch->cover - parallel.value * common;
        const tl_ints more = old->near & touch->near & (rest < left);
        left = tl_select(more, rest, left);
        rate = tl_select(more, 2.0F * parallel.slope * common, rate);
        hider = (more & n) | (~more & hider);
    }
    for (int n = 0; n < earlier; n++) {
        tl_touch *old = &walls->touches[n];
        const tl_ints lanes = (hider == n) & (rate > 0.0F);
        if ((tl_patch_turns(old->patch) || tl_patch_turns(touch->patch)) && tl_any(lanes)) {
            const float firmness = (float)tl_min(tl_patch_firmness(pass, old->patch),
                                                 tl_patch_firmness(pass, touch->patch));
            const tl_floats weight = firmness * rate * (1.0F - walls->cover) / tl_uncovered(left);
            tl_crevice_turn(walls, touch, points, &old->planes.normal, lanes, weight, dimensions);
            tl_crevice_turn(walls, old, points, &touch->planes.normal, lanes, weight, dimensions);
        }
    }
}

/* Whether there may be a crevice among the first `plain` touches. */
TL_INLINE bool tl_walls_may_turn(const tl_walls *walls, size_t plain)
{
    bool turns = false;
    for (size_t n = 0; plain > 1 && n < plain; n++) {
        turns |= tl_patch_turns(walls->touches[n].patch);
    }
    return turns;
}

/* Once the cover is whole, for the first `plain` touches. Out of line, so that the walls of a tank
 * do not pay for it. */
static __attribute__((noinline, unused)) tl_walls
tl_walls_with_crevices(tl_walls walls, const tl_liquid_pass *pass, size_t plain, tl_vectors points,
                       int dimensions)
{
    for (size_t n = 1; n < plain; n++) {
        if (dimensions == 3) {
            tl_crevices_add_touch(&walls, pass, &walls.touches[n], &points, 3);
        } else {
            tl_crevices_add_touch(&walls, pass, &walls.touches[n], &points, 2);
        }
    }
    return walls;
}

#endif
