/* A record as one vector of four floats, for code that is no kernel. */
#ifndef TALUS_DEFORMABLE_QUARTET_H
#define TALUS_DEFORMABLE_QUARTET_H

#include "base/lanes.h"
#include "base/vector.h"

_Static_assert(TL_LANES == 4, "a vector holds one record");

TL_INLINE tl_floats tl_quartet_load(const tl_record *record)
{
    return tl_load(record->value);
}

TL_INLINE void tl_quartet_store(tl_record *record, tl_floats quartet)
{
    tl_store(record->value, quartet, TL_LANES);
}

TL_INLINE tl_floats tl_quartet_of(tl_vec3 v)
{
    return (tl_floats){(float)v.x, (float)v.y, (float)v.z, 0};
}

/* Of the first three. */
TL_INLINE float tl_quartet_dot(tl_floats a, tl_floats b)
{
    const tl_floats product = a * b;
    return product[0] + product[1] + product[2];
}

TL_INLINE float tl_quartet_length(tl_floats quartet)
{
    return sqrtf(tl_quartet_dot(quartet, quartet));
}

#endif
