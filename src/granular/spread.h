/* A flow draws particles out into strings with gaps between. The grid does not mind, but liquid
 * would fill the gaps, and the solid lose that volume. So particles that liquid presses move apart
 * where they overlap, at a multiple of their strain rate, and keep their velocities (after Lind et
 * al. 2012). */
#ifndef TALUS_GRANULAR_SPREAD_H
#define TALUS_GRANULAR_SPREAD_H

#include "granular/granular.h"

typedef struct tl_spreader {
    uint32_t block, row;
    int32_t step[3]; /* ticks a substep */
} tl_spreader;

/* It lives within a round. Free its items. */
typedef struct tl_spreading {
    tl_spreader *items;
    size_t count, capacity;
    uint64_t sorts; /* the particles', as the items were found */
} tl_spreading;

/* Collective. Before a substep, once `borne` is known. */
void tl_granular_spread(tl_granular *granular, tl_spreading *spreading);

#endif
