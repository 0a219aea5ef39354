/* What the parts of the grid share: sorting (grid.c), laying out tiles (grid_tiles.c), and the
 * other ranks (halo.c). */
#ifndef TALUS_PARTICLES_GRID_SCRATCH_H
#define TALUS_PARTICLES_GRID_SCRATCH_H

#include "particles/atlas.h"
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
    size_t capacity;     /* the particles', that the arrays by row were made for */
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

/* The places round a block, as in its `around`. */
typedef struct tl_block_border {
    int32_t keys[27][3];
    bool exists[27];
    int last_cell[3]; /* of its own */
} tl_block_border;

tl_block_border tl_grid_border(const tl_grid *grid, const tl_block *block);

void tl_grid_reserve_blocks(tl_grid *grid, size_t count);

/* Sends the rows of each stretch to the rank that is to have its block. */
void tl_halo_migrate(tl_grid *grid, const tl_stretches *stretches);

/* Once a rank's own blocks are sorted: numbers them, and adds the ghosts' blocks. */
void tl_halo_plan(tl_grid *grid);

/* The index of a block or its ghost, or -1. */
int32_t tl_halo_find(const tl_grid *grid, const int32_t key[3]);

void tl_halo_destroy(struct tl_halo *own);

#endif
