/* Connected regions of particles. Any two within the link of each other are in one region, unless a
 * thin wall parts them. So may be two that are up to twice as far apart, since whole cells are
 * joined. */
#ifndef TALUS_PARTICLES_REGIONS_H
#define TALUS_PARTICLES_REGIONS_H

#include "coupling/surface.h"
#include "particles/grid.h"

/* In an order that the state decides. That of the rows within a region is arbitrary. Every rank has
 * all regions, each with those of its own rows that are in it, or none. */
typedef struct tl_regions {
    uint32_t *rows;
    size_t *starts; /* [count + 1] into `rows` */
    size_t count;
} tl_regions;

/* Collective. `link` is in m. With NULL for `surfaces`, just the pairs within it are joined. */
tl_regions tl_regions_find(const tl_particles *particles, const tl_surfaces *surfaces,
                           const tl_wrap *wrap, double link);
void tl_regions_free(tl_regions *regions);

/* Sorts rows by cubes of that edge, then by fluid and id, and writes each one's cube to `keys`. */
void tl_regions_order(const tl_particles *particles, double edge, uint32_t *rows, uint64_t *keys,
                      size_t count);

#endif
