/* For kernels: walls stop a vector of particles half a spacing from their surfaces.
 *
 * A wall that gives way kicks a particle as if it did not, and takes most of that back once its
 * owner has moved (reactions.h). If a heavier wall had meanwhile stopped the kick, taking it back
 * would throw the particle off with energy that nothing gave. So walls change a velocity in the
 * order of their weight, and each is a blow without a bounce. What the lighter then leave against
 * the heavier only holds the particle back, until the next substep. */
#ifndef TALUS_LIQUID_WALL_STOPS_H
#define TALUS_LIQUID_WALL_STOPS_H

#include "liquid/contact.h"
#include "particles/fill.h"

#define TL_EACH_TOUCH(touch, walls)                                                                \
    for (tl_touch * (touch) = (walls)->touches; (touch) < (walls)->touches + (walls)->touch_count; \
         (touch)++)

/* m/s by which `velocity` would carry a particle too near a wall in a substep. */
TL_INLINE tl_floats tl_wall_excess(const tl_touch *touch, const tl_liquid_pass *pass,
                                   const tl_vectors *points, const tl_vectors *velocity,
                                   int dimensions)
{
    const tl_vectors *normal = &touch->planes.normal;
    const float least = (float)TL_LEAST_CLEARANCE * pass->spacing;
    const float nearest = pass->spacing / 2 - tl_wall_skin(pass, touch->patch);
    const tl_floats gap = tl_positive(touch->planes.distance - (nearest > least ? nearest : least));
    tl_floats excess = -gap * pass->speed - tl_dot(velocity, normal, dimensions);
    if (touch->patch->moves && pass->last) {
        const tl_vectors wall = tl_wall_velocity(touch, points, dimensions);
        excess += tl_dot(&wall, normal, dimensions);
    }
    return excess;
}

/* Returns the lanes that it has stopped. `weight` is as in tl_walls_stop. */
TL_INLINE tl_ints tl_wall_stop(tl_touch *touch, const tl_liquid_pass *pass,
                               const tl_vectors *points, float weight, tl_vectors *velocity,
                               int dimensions)
{
    const tl_vectors *normal = &touch->planes.normal;
    const tl_floats excess = tl_wall_excess(touch, pass, points, velocity, dimensions);
    const tl_ints stop = touch->near & (excess > 0.0F);
    tl_add_along(velocity, stop, excess, normal, dimensions);
    tl_add_along(&touch->kick, stop, excess * weight, normal, dimensions);
    touch->tied = tl_select(stop, 1.0F - touch->stuck, touch->tied);
    return stop;
}

/* In a wedge, leaving one wall leads into the other. Returns the lanes that would end too near a
 * wall that moves at `wall`. */
TL_INLINE tl_ints tl_wall_jams(const tl_touch *touch, const tl_liquid_pass *pass,
                               const tl_vectors *wall, const tl_vectors *velocity, int dimensions)
{
    const float least = (float)TL_LEAST_CLEARANCE * pass->spacing;
    const tl_floats room = tl_positive(touch->planes.distance - least) + 1e-4F * pass->spacing;
    tl_vectors slip = *velocity;
    TL_EACH_AXIS (axis, dimensions) {
        slip.at[axis] -= wall->at[axis];
    }
    const tl_floats approach = -tl_dot(&slip, &touch->planes.normal, dimensions);
    return touch->near & (approach > room * pass->speed);
}

/* Particles go with a wall. */
TL_INLINE void tl_wall_carry(tl_touch *touch, const tl_vectors *wall, tl_ints lanes, float weight,
                             tl_vectors *velocity, int dimensions)
{
    tl_vectors slip = *velocity;
    TL_EACH_AXIS (axis, dimensions) {
        slip.at[axis] -= wall->at[axis];
        velocity->at[axis] = tl_select(lanes, wall->at[axis], velocity->at[axis]);
    }
    tl_add_along(&touch->kick, lanes, tl_splat(-weight), &slip, dimensions);
    touch->stuck = tl_select(lanes, tl_splat(1), touch->stuck);
    touch->tied = tl_select(lanes, tl_splat(0), touch->tied);
}

TL_INLINE bool tl_touch_gives_way(const tl_touch *touch, const tl_liquid_pass *pass)
{
    return pass->last && (touch->patch->yields || touch->sheet != NULL);
}

/* By the walls that do not give way. Those that stay have the last word. */
TL_INLINE void tl_firm_walls_stop(const tl_walls *walls, const tl_liquid_pass *pass,
                                  const tl_vectors *points, float weight, tl_vectors *velocity,
                                  int dimensions)
{
    const tl_vectors still = {0};
    TL_EACH_TOUCH (touch, walls) {
        if (!tl_touch_gives_way(touch, pass)) {
            tl_wall_stop(touch, pass, points, weight, velocity, dimensions);
        }
    }
    for (int moving = 1; walls->touch_count > 1 && moving >= 0; moving--) {
        TL_EACH_TOUCH (touch, walls) {
            if (touch->patch->moves == moving && !tl_touch_gives_way(touch, pass)) {
                const tl_vectors wall =
                    pass->last ? tl_wall_velocity(touch, points, dimensions) : still;
                tl_wall_carry(touch, &wall, tl_wall_jams(touch, pass, &wall, velocity, dimensions),
                              weight, velocity, dimensions);
            }
        }
    }
}

TL_INLINE bool tl_touch_outweighs(const tl_touch *one, const tl_touch *other)
{
    const float heft = one->patch->heft;
    return heft > other->patch->heft || (heft == other->patch->heft && one < other);
}

/* The heaviest that gives way and that `last` outweighs, unless that is NULL; or NULL. */
TL_INLINE tl_touch *tl_walls_next_lighter(const tl_walls *walls, const tl_liquid_pass *pass,
                                          const tl_touch *last)
{
    tl_touch *next = NULL;
    TL_EACH_TOUCH (touch, walls) {
        if (tl_touch_gives_way(touch, pass) && (last == NULL || tl_touch_outweighs(last, touch)) &&
            (next == NULL || tl_touch_outweighs(touch, next))) {
            next = touch;
        }
    }
    return next;
}

typedef struct tl_stopped {
    tl_vectors velocity, motion;
} tl_stopped;

/* Takes from a motion what leads into any wall, and gives the walls nothing. Returns the lanes that
 * are jammed. */
TL_INLINE tl_ints tl_walls_hold_back(const tl_walls *walls, const tl_liquid_pass *pass,
                                     const tl_vectors *points, tl_ints lanes, tl_vectors *motion)
{
    tl_ints any = {0};
    TL_EACH_TOUCH (touch, walls) {
        if (!tl_touch_is_feather(touch, pass)) {
            const tl_floats excess = tl_wall_excess(touch, pass, points, motion, 3);
            tl_add_along(motion, lanes & touch->near & (excess > 0.0F), excess,
                         &touch->planes.normal, 3);
        }
    }
    for (int moving = 1; moving >= 0; moving--) {
        TL_EACH_TOUCH (touch, walls) {
            if (touch->patch->moves == moving && !tl_touch_is_feather(touch, pass)) {
                const tl_vectors wall = tl_wall_velocity(touch, points, 3);
                const tl_ints jammed = lanes & tl_wall_jams(touch, pass, &wall, motion, 3);
                TL_EACH_AXIS (axis, 3) {
                    motion->at[axis] = tl_select(jammed, wall.at[axis], motion->at[axis]);
                }
                any |= jammed;
            }
        }
    }
    return any;
}

/* `last` has the touch that stopped each particle last, or -1. One that is jammed takes that wall's
 * velocity, or it would gather speed where it stands. */
TL_INLINE void tl_walls_pinch(const tl_walls *walls, const tl_liquid_pass *pass,
                              const tl_vectors *points, tl_ints last, tl_stopped *stopped)
{
    tl_ints between = {0};
    for (int n = 0; n < (int)walls->touch_count; n++) {
        between |= walls->touches[n].near & (last >= 0) & (last != n);
    }
    if (!tl_any(between)) {
        return;
    }
    const tl_ints jammed = tl_walls_hold_back(walls, pass, points, between, &stopped->motion);
    for (int n = 0; tl_any(jammed) && n < (int)walls->touch_count; n++) {
        const tl_vectors wall = tl_wall_velocity(&walls->touches[n], points, 3);
        tl_wall_carry(&walls->touches[n], &wall, jammed & (last == n), 1, &stopped->velocity, 3);
    }
}

/* Tied mass counts as moving with its wall. A feather is easily far faster than the particles, and
 * whatever stopped it would then take momentum, and energy, from mass that never had it. So what is
 * tied to one first takes its speed, and only a particle that presses on it is tied. */
TL_INLINE void tl_feather_stop(tl_touch *touch, const tl_liquid_pass *pass,
                               const tl_vectors *points, tl_stopped *stopped)
{
    const tl_vectors *normal = &touch->planes.normal;
    tl_vectors slip = tl_wall_velocity(touch, points, 3);
    TL_EACH_AXIS (axis, 3) {
        slip.at[axis] -= stopped->velocity.at[axis] - touch->kick.at[axis];
    }
    touch->tied = tl_select(touch->push > 0.0F, touch->tied, tl_splat(0));
    const tl_floats taken = touch->tied * tl_dot(&slip, normal, 3);
    const tl_floats excess = tl_wall_excess(touch, pass, points, &stopped->velocity, 3);
    const tl_ints stop = touch->near & (excess > 0.0F);
    const tl_ints kicked = stop | (touch->near & (touch->tied > 0.0F));
    const tl_floats kick = tl_select(stop, tl_greater(excess, taken), taken);
    tl_add_along(&stopped->velocity, kicked, kick, normal, 3);
    tl_add_along(&stopped->motion, kicked, kick, normal, 3);
    tl_add_along(&touch->kick, kicked, kick, normal, 3);
    touch->tied = tl_select(stop, 1.0F - touch->stuck, touch->tied);
}

/* By the walls that give way. Out of line, so that the walls of a tank do not pay for it. */
static __attribute__((noinline, unused)) tl_stopped tl_loose_walls_stop(tl_walls walls,
                                                                        const tl_liquid_pass *pass,
                                                                        tl_vectors points,
                                                                        tl_vectors velocity)
{
    tl_ints last = (tl_ints){0} - 1;
    bool feathers = false;
    for (tl_touch *touch = NULL; (touch = tl_walls_next_lighter(&walls, pass, touch)) != NULL;) {
        if (tl_touch_is_feather(touch, pass)) {
            feathers = true;
            continue;
        }
        const tl_ints stop = tl_wall_stop(touch, pass, &points, 1, &velocity, 3);
        last = (stop & (int32_t)(touch - walls.touches)) | (~stop & last);
    }
    tl_stopped stopped = {velocity, velocity};
    tl_walls_pinch(&walls, pass, &points, last, &stopped);
    for (tl_touch *touch = NULL;
         feathers && (touch = tl_walls_next_lighter(&walls, pass, touch)) != NULL;) {
        if (tl_touch_is_feather(touch, pass)) {
            tl_feather_stop(touch, pass, &points, &stopped);
        }
    }
    return stopped;
}

/* Takes from `motion` what would carry a particle within half a spacing of a wall in a substep. The
 * particle's velocity changes by `weight` times what this returns. On a trial move, walls stay. */
TL_INLINE tl_vectors tl_walls_stop(const tl_walls *walls, const tl_liquid_pass *pass,
                                   const tl_vectors *points, float weight, tl_vectors *motion,
                                   int dimensions)
{
    tl_vectors change = *motion;
    tl_firm_walls_stop(walls, pass, points, weight, motion, dimensions);
    tl_stopped stopped = {*motion, *motion};
    if (tl_walls_next_lighter(walls, pass, NULL) != NULL) {
        stopped = tl_loose_walls_stop(*walls, pass, *points, *motion);
    }
    TL_EACH_AXIS (axis, dimensions) {
        change.at[axis] = stopped.velocity.at[axis] - change.at[axis];
        motion->at[axis] = stopped.motion.at[axis];
    }
    return change;
}

#endif
