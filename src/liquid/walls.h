/* For kernels: what walls do to a vector of particles. A wall adds to density as the liquid that it
 * displaces would, pushes back with that density's gradient, drags, and stops a particle half a
 * spacing from its surface. */
#ifndef TALUS_LIQUID_WALLS_H
#define TALUS_LIQUID_WALLS_H

#include "coupling/planes.h"
#include "liquid/passes.h"
#include "particles/fill.h"

/* A patch that some lane is near. */
typedef struct tl_touch {
    tl_planes planes;
    tl_ints near;
    tl_floats cover; /* as in tl_walls, if it were alone */
    tl_vectors slope;
} tl_touch;

typedef struct tl_walls {
    tl_floats cover;    /* added to relative density */
    tl_vectors slope;   /* minus its gradient */
    tl_planes nearest;  /* valid in the lanes of `near` */
    tl_floats friction; /* the nearest patch's */
    tl_ints near;
    tl_touch *touches;
    size_t touch_count;
} tl_walls;

/* What a wall adds by itself, less what an earlier one that faces the same way has added for it:
 * a tank's floor on the ground adds nothing. Whichever wall is nearest, this is continuous, as it
 * must be for the push to keep energy. */
TL_INLINE tl_touch tl_walls_news(const tl_walls *walls, const tl_touch *touch, int dimensions)
{
    tl_touch news = *touch;
    for (const tl_touch *old = walls->touches; old < walls->touches + walls->touch_count; old++) {
        const tl_floats facing = tl_dot(&old->planes.normal, &touch->planes.normal, dimensions);
        const tl_floats parallel = tl_limit(2.0F * facing, 0, 1);
        const tl_ints weaker = old->cover < touch->cover;
        const tl_floats left =
            touch->cover - parallel * tl_select(weaker, old->cover, touch->cover);
        const tl_ints hides_more = old->near & (left < news.cover);
        news.cover = tl_select(hides_more, left, news.cover);
        TL_EACH_AXIS (axis, dimensions) {
            const tl_floats own = touch->slope.at[axis];
            const tl_floats slope = own - parallel * tl_select(weaker, old->slope.at[axis], own);
            news.slope.at[axis] = tl_select(hides_more, slope, news.slope.at[axis]);
        }
    }
    return news;
}

/* Two walls at right angles hide a + b - a b of the kernel. */
TL_INLINE void tl_walls_add(tl_walls *walls, const tl_liquid_pass *pass, const tl_patch *patch,
                            tl_touch *touch, int dimensions)
{
    const tl_planes *planes = &touch->planes;
    const tl_floats t = tl_limit(1.0F - planes->distance * (1 / pass->wall_reach), 0, 1);
    const tl_floats cubed = t * t * t * (pass->wall_cover * patch->fullness);
    touch->cover = cubed * t;
    TL_EACH_AXIS (axis, dimensions) {
        touch->slope.at[axis] = cubed * (4 / pass->wall_reach) * planes->normal.at[axis];
    }
    const tl_touch news = tl_walls_news(walls, touch, dimensions);
    const tl_floats open = 1.0F - walls->cover;
    const tl_ints nearer = touch->near & (planes->distance < walls->nearest.distance);
    walls->cover = tl_select(touch->near, walls->cover + open * news.cover, walls->cover);
    TL_EACH_AXIS (axis, dimensions) {
        const tl_floats before = walls->slope.at[axis];
        const tl_floats after = (1.0F - news.cover) * before + open * news.slope.at[axis];
        walls->slope.at[axis] = tl_select(touch->near, after, before);
        walls->nearest.normal.at[axis] =
            tl_select(nearer, planes->normal.at[axis], walls->nearest.normal.at[axis]);
    }
    walls->nearest.distance = tl_select(nearer, planes->distance, walls->nearest.distance);
    walls->friction = tl_select(nearer, tl_splat(patch->friction), walls->friction);
    walls->near |= touch->near;
}

TL_INLINE tl_walls tl_walls_at(const tl_liquid_pass *pass, const struct tl_liquid_worker *worker,
                               const tl_vectors *points, int dimensions)
{
    tl_walls walls = {.nearest.distance = tl_splat(pass->wall_search), .touches = worker->touches};
    for (size_t i = 0; i < worker->patches.count; i++) {
        const tl_patch *patch = &worker->patches.items[i];
        tl_touch touch = {.planes = tl_patch_planes(patch, points, dimensions)};
        touch.near = touch.planes.distance < pass->wall_search;
        if (tl_any(touch.near)) {
            tl_walls_add(&walls, pass, patch, &touch, dimensions);
            walls.touches[walls.touch_count++] = touch;
        }
    }
    return walls;
}

/* The shear stress of a turbulent boundary layer, density × c × speed², slows the layer of
 * particles at the wall. c is friction / (1 - friction). Implicit, so that 1 sticks. */
TL_INLINE void tl_walls_drag(const tl_walls *walls, const tl_liquid_pass *pass,
                             tl_floats fluid_friction, tl_vectors *velocity, int dimensions)
{
    const tl_floats friction = tl_select(walls->friction < 0.0F, fluid_friction, walls->friction);
    const tl_floats layer = tl_limit(1.5F - walls->nearest.distance * (1 / pass->spacing), 0, 1);
    const tl_floats normal_speed = tl_dot(velocity, &walls->nearest.normal, dimensions);
    tl_vectors slip = *velocity;
    tl_add_along(&slip, walls->near, -normal_speed, &walls->nearest.normal, dimensions);
    const tl_floats loss =
        friction * layer * tl_root(tl_dot(&slip, &slip, dimensions)) * pass->drag;
    const tl_floats share = loss / (loss + (1.0F - friction) + 0x1p-40F);
    tl_add_along(velocity, walls->near, -share, &slip, dimensions);
}

/* Takes from `velocity` what would carry a particle within half a spacing of a wall in a substep.
 */
TL_INLINE void tl_walls_stop(const tl_walls *walls, const tl_liquid_pass *pass,
                             tl_vectors *velocity, int dimensions)
{
    const tl_touch *const end = walls->touches + walls->touch_count;
    for (const tl_touch *touch = walls->touches; touch < end; touch++) {
        const tl_floats gap = tl_positive(touch->planes.distance - pass->spacing / 2);
        const tl_floats excess =
            -gap * pass->speed - tl_dot(velocity, &touch->planes.normal, dimensions);
        const tl_ints stop = touch->near & (excess > 0.0F);
        tl_add_along(velocity, stop, excess, &touch->planes.normal, dimensions);
    }
    /* In a wedge, leaving one wall leads into the other. A particle that would end too near stays.
     */
    const float least = (float)TL_LEAST_CLEARANCE * pass->spacing;
    for (const tl_touch *touch = walls->touches; walls->touch_count > 1 && touch < end; touch++) {
        const tl_floats room = tl_positive(touch->planes.distance - least) + 1e-4F * pass->spacing;
        const tl_floats approach = -tl_dot(velocity, &touch->planes.normal, dimensions);
        const tl_ints jammed = touch->near & (approach > room * pass->speed);
        TL_EACH_AXIS (axis, dimensions) {
            velocity->at[axis] = tl_select(jammed, tl_splat(0), velocity->at[axis]);
        }
    }
}

/* Adds to `motion`, and so to no velocity, what eases a particle that is too near back out. */
TL_INLINE void tl_walls_ease(const tl_walls *walls, const tl_liquid_pass *pass, tl_vectors *motion,
                             int dimensions)
{
    const float share_a_substep = 0.02F;
    const float least = (float)TL_LEAST_CLEARANCE * pass->spacing;
    const tl_floats depth = least - walls->nearest.distance;
    tl_add_along(motion, walls->near & (depth > 0.0F), depth * (share_a_substep * pass->speed),
                 &walls->nearest.normal, dimensions);
}

#endif
