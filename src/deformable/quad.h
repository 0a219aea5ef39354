/* A record as one vector of four floats, for code that is no kernel. */
#ifndef TALUS_DEFORMABLE_QUAD_H
#define TALUS_DEFORMABLE_QUAD_H

#include "base/lanes.h"
#include "base/vector.h"

_Static_assert(TL_LANES == 4, "a vector holds one record");

TL_INLINE tl_floats tl_quad(const tl_record *record)
{
    return tl_load(record->value);
}

TL_INLINE void tl_quad_store(tl_record *record, tl_floats quad)
{
    tl_store(record->value, quad, TL_LANES);
}

TL_INLINE tl_floats tl_quad_of(tl_vec3 v)
{
    return (tl_floats){(float)v.x, (float)v.y, (float)v.z, 0};
}

/* Of the first three. */
TL_INLINE float tl_quad_dot(tl_floats a, tl_floats b)
{
    const tl_floats product = a * b;
    return product[0] + product[1] + product[2];
}

TL_INLINE float tl_quad_length(tl_floats quad)
{
    return sqrtf(tl_quad_dot(quad, quad));
}

#endif
