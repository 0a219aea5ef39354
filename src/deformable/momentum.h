/* A deformable's momentum, for laws that watch what a round does to it. */
#ifndef TALUS_DEFORMABLE_MOMENTUM_H
#define TALUS_DEFORMABLE_MOMENTUM_H

#include "deformable/deformable.h"

static inline tl_vec3 tl_deformable_momentum(const tl_deformables *all, const tl_deformable *one)
{
    tl_vec3 sum = {0, 0, 0};
    for (size_t i = 0; i < one->def->vertex_count; i++) {
        sum = tl_vec3_add_scaled(sum, tl_vertex_velocity(all, one->first + i), one->def->masses[i]);
    }
    return sum;
}

#endif
