/* The cross product of a vector a lane. */
#ifndef TALUS_BASE_LANES_CROSS_H
#define TALUS_BASE_LANES_CROSS_H

#include "base/lanes.h"

/* In 2D only its last component is not 0. */
TL_INLINE tl_vectors tl_cross(const tl_vectors *a, const tl_vectors *b, int dimensions)
{
    tl_vectors cross = {.at[2] = a->at[0] * b->at[1] - a->at[1] * b->at[0]};
    if (dimensions == 3) {
        cross.at[0] = a->at[1] * b->at[2] - a->at[2] * b->at[1];
        cross.at[1] = a->at[2] * b->at[0] - a->at[0] * b->at[2];
    }
    return cross;
}

#endif
