/* The grains' grid across ranks. A rank has whole blocks. Those of others that they share nodes
 * with follow them as ghosts, which have no particles, only what their neighbours read of them.
 *
 * All of this is collective, and for particles that are shared. */
#ifndef TALUS_GRANULAR_HALO_H
#define TALUS_GRANULAR_HALO_H

#include "granular/blocks.h"
#include "particles/atlas.h"

typedef struct tl_cell_halo {
    tl_atlas atlas;
    tl_ranks *ranks;
    bool
        *partners; /* by rank: whether it has any ghosts of this one's blocks, and so the reverse */
    tl_buffer *lent; /* by rank: the indices of those blocks, rising */
} tl_cell_halo;

/* Takes over a list of this rank's blocks, and sends each row to the rank that is to have its
 * block. `places` has each row's in that list, and is overwritten. */
void tl_cell_halo_migrate(tl_cell_grid *cells, tl_atlas_block *blocks, size_t count,
                          uint32_t *places);

/* Once a rank's blocks have their neighbours, by number: adds the ghosts, and makes those indices.
 */
void tl_cell_halo_plan(tl_cell_grid *cells);

void tl_cell_halo_destroy(tl_cell_halo *halo);

/* What a ghost gets from its block. Unpacking returns the number of bytes that it has used. */
typedef struct tl_cell_cargo {
    void (*pack)(void *context, size_t index, tl_buffer *box);
    size_t (*unpack)(void *context, size_t index, const char *bytes);
    void *context;
} tl_cell_cargo;

/* These two do nothing in one process. The second is for between the passes. */
void tl_cell_halo_carry(const tl_cell_grid *cells, tl_cell_cargo cargo);
void tl_cell_halo_share_nodes(tl_cell_grid *cells);

#endif
