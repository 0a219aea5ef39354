/* Turns: rotations as vectors along their axis, as long as their angle in radians. */
#ifndef TALUS_BASE_TURN_H
#define TALUS_BASE_TURN_H

#include "base/vector.h"

tl_quat tl_quat_normalize(tl_quat q);

/* `rotation`, followed by `turn`. */
tl_quat tl_quat_turned(tl_quat rotation, tl_vec3 turn);

/* The shortest turn that leads from one rotation to another. */
tl_vec3 tl_turn_between(tl_quat from, tl_quat to);

/* A velocity and a spin, or an impulse and its moment. */
typedef struct tl_screw {
    tl_vec3 linear, angular;
} tl_screw;

static inline tl_screw tl_screw_scale(tl_screw screw, double factor)
{
    return (tl_screw){tl_vec3_scale(screw.linear, factor), tl_vec3_scale(screw.angular, factor)};
}

/* The linear axes are 0 to 2, and the angular 3 to 5. */
static inline tl_screw tl_screw_axis(int index)
{
    return (tl_screw){tl_vec3_axis(index), tl_vec3_axis(index - 3)};
}

/* Of an impulse and a motion, it is the work. */
static inline double tl_screw_dot(tl_screw a, tl_screw b)
{
    return tl_vec3_dot(a.linear, b.linear) + tl_vec3_dot(a.angular, b.angular);
}

static inline tl_screw tl_screw_add_scaled(tl_screw a, tl_screw b, double factor)
{
    return (tl_screw){tl_vec3_add_scaled(a.linear, b.linear, factor),
                      tl_vec3_add_scaled(a.angular, b.angular, factor)};
}

#endif
