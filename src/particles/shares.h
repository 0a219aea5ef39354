/* A set of particles of which each rank has a share. As in base/ranks.h, these are collective
 * unless they say otherwise.
 *
 * Between rounds any rank may have any particle. A solver's sort brings each to the rank that its
 * block belongs to (atlas.h). */
#ifndef TALUS_PARTICLES_SHARES_H
#define TALUS_PARTICLES_SHARES_H

#include "geometry/shape.h"
#include "particles/particles.h"

static inline size_t tl_particles_total(const tl_particles *particles)
{
    return tl_ranks_total(particles->ranks, particles->count);
}

/* Not collective: whether this rank takes the new particle of that number, which all have made. */
static inline bool tl_particles_keep(const tl_particles *particles, int64_t number)
{
    return number / 256 % tl_ranks_count(particles->ranks) == tl_ranks_own(particles->ranks);
}

/* Not collective: room for about this rank's share of so many. */
size_t tl_share_of(const tl_ranks *ranks, size_t total);

/* Sends each row from `first` on to the rank that `homes` has for it, from its start. The columns
 * may grow, and those rows change their order. The set must be shared. */
void tl_particles_send(tl_particles *particles, size_t first, const uint32_t *homes);

/* Makes a set that is not shared: the ids, fluids, positions and velocities of every rank's rows
 * that are `chosen`. */
void tl_particles_pool(const tl_particles *particles, const bool *chosen, tl_particles *pooled);

/* Makes `*speed` the greatest of all ranks, and `*fluid` the first that any has at that speed. */
void tl_ranks_find_fastest(tl_ranks *ranks, double *speed, size_t *fluid);

/* Round the boxes of all ranks. */
tl_bounds tl_ranks_join(tl_ranks *ranks, tl_bounds own);

/* The box of each rank, for the caller to free. */
tl_bounds *tl_ranks_list_bounds(tl_ranks *ranks, tl_bounds own);

/* Not collective: false only if no image of one box overlaps the other. A period may be 0. */
bool tl_bounds_may_meet(tl_bounds one, tl_bounds other, tl_vec3 period);

#endif
