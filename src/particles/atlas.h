/* Which rank has each block of a solver's grid. Every rank knows all blocks, at 24 bytes for the
 * hundreds of particles in each, and so finds the same answer without being told.
 *
 * Space is cut in two, and each part again, until there is a part for each rank (Berger and Bokhari
 * 1987). A cut runs across the axis along which its part is widest, and may step by one block to
 * even out the particles. No result depends on the cuts. */
#ifndef TALUS_PARTICLES_ATLAS_H
#define TALUS_PARTICLES_ATLAS_H

#include "base/ranks.h"

typedef struct tl_atlas_block {
    int32_t key[3];
    uint32_t layer; /* tells apart blocks at one place, which share a rank */
    uint32_t count; /* of its particles */
    uint32_t rank;
} tl_atlas_block;

/* A zeroed one is empty. */
typedef struct tl_atlas {
    tl_atlas_block *blocks; /* by key, x running fastest, and then by layer: their numbers */
    size_t count;
    struct tl_atlas_cut *cuts; /* by the first rank beyond each */
} tl_atlas;

/* Collective. Takes over a list of the blocks that this rank has particles in, where one may stand
 * several times. `edges` are a block's, in any unit. The cuts move only if the ranks' loads have
 * come apart. */
void tl_atlas_draw(tl_atlas *atlas, tl_ranks *ranks, tl_atlas_block *blocks, size_t count,
                   const double edges[3]);

/* A block's number, or -1 if there is none. */
int32_t tl_atlas_find(const tl_atlas *atlas, const int32_t key[3], uint32_t layer);

void tl_atlas_free(tl_atlas *atlas);

/* The order of an atlas's blocks, as qsort takes it. A rank's own must have the same. */
static inline int tl_atlas_order(const int32_t a[3], uint32_t a_layer, const int32_t b[3],
                                 uint32_t b_layer)
{
    for (int axis = 2; axis >= 0; axis--) {
        if (a[axis] != b[axis]) {
            return a[axis] < b[axis] ? -1 : 1;
        }
    }
    return (a_layer > b_layer) - (a_layer < b_layer);
}

#endif
