/* What the two halves of the grid share: sorting (grid.c) and laying out tiles (grid_tiles.c). */
#ifndef TALUS_PARTICLES_GRID_SCRATCH_H
#define TALUS_PARTICLES_GRID_SCRATCH_H

#include "particles/grid.h"

/* Particles that follow each other before a sort, and lie in one block. */
typedef struct tl_stretch {
    int32_t key[3];
    uint32_t first;
    uint32_t count;
} tl_stretch;

typedef struct tl_stretches {
    tl_stretch *items;
    size_t count;
    size_t capacity;
} tl_stretches;

struct tl_grid_scratch {
    uint16_t *bin;       /* a particle's, in its block */
    uint32_t *order;     /* where each sorted particle comes from */
    tl_stretches *found; /* by chunk of particles */
    size_t chunk_count;
    tl_stretches sorted;     /* by block */
    uint32_t *first_stretch; /* [block_count + 1] */
    size_t block_capacity;
};

/* Fills in a block's neighbours and runs, once every block's bins are known. */
void tl_grid_lay_tile(const tl_grid *grid, tl_block *block);

#endif
