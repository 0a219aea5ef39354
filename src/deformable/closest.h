/* Where two small things are closest, and when they first come near. Of four points, the first
 * `split` are one thing: 1 is a point and a triangle, and 2 is two segments, of which the first may
 * have no length. */
#ifndef TALUS_DEFORMABLE_CLOSEST_H
#define TALUS_DEFORMABLE_CLOSEST_H

#include <stdbool.h>

#include "base/vector.h"

typedef struct tl_closest {
    /* The first thing's sum to 1 and the second's to -1. The points, weighted so, add up to
     * distance × normal. */
    double weights[4];
    tl_vec3 normal; /* towards the first; 0 if they touch */
    double distance;
} tl_closest;

tl_closest tl_closest_points(const tl_vec3 points[4], int split);

/* The same for two segments that were closest at the share `before` of the first. If they are
 * nearly parallel, this moves on from there by degrees and does not jump from end to end. */
tl_closest tl_closest_since(const tl_vec3 points[4], double before);

/* Whether they come within `limit`, give or take a hundredth, as each point makes its move in a
 * straight line. If so, `closest` is of that moment. It comes in as that of the start. */
bool tl_come_within(const tl_vec3 points[4], const tl_vec3 moves[4], int split, double limit,
                    tl_closest *closest);

static inline tl_vec3 tl_weighted_sum(const double weights[4], const tl_vec3 points[4])
{
    tl_vec3 sum = tl_vec3_scale(points[0], weights[0]);
    for (int i = 1; i < 4; i++) {
        sum = tl_vec3_add_scaled(sum, points[i], weights[i]);
    }
    return sum;
}

#endif
