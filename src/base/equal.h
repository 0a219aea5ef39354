/* Exact comparisons, to tell what has not changed. */
#ifndef TALUS_BASE_EQUAL_H
#define TALUS_BASE_EQUAL_H

#include <stdbool.h>

#include "base/vector.h"

static inline bool tl_vec3_equal(tl_vec3 a, tl_vec3 b)
{
    return a.x == b.x && a.y == b.y && a.z == b.z;
}

static inline bool tl_pose_equal(tl_pose a, tl_pose b)
{
    const tl_quat p = a.rotation;
    const tl_quat q = b.rotation;
    return tl_vec3_equal(a.position, b.position) && p.x == q.x && p.y == q.y && p.z == q.z &&
           p.w == q.w;
}

#endif
