/* What finding regions (regions.c) shares with joining them across ranks (regions_ranks.c). */
#ifndef TALUS_PARTICLES_REGIONS_PARTS_H
#define TALUS_PARTICLES_REGIONS_PARTS_H

#include "particles/regions.h"

/* Of a cell's index on each axis. Cells that share a key act as one, which only joins more. */
enum {
    TL_INDEX_BITS = 21
};

typedef struct tl_cubes {
    int64_t low[3], width[3]; /* ticks */
    int64_t cycle[3];         /* cells after which an index wraps */
} tl_cubes;

/* A particle, of this rank or another. */
typedef struct tl_region_member {
    int64_t position[3];
    uint64_t key; /* tl_particle_key */
} tl_region_member;

static inline tl_region_member tl_region_member_at(const tl_particles *particles, size_t row)
{
    int64_t *const *position = particles->position;
    return (tl_region_member){
        {position[0][row], position[1][row], particles->dimensions == 3 ? position[2][row] : 0},
        tl_particle_key(particles, row)};
}

static inline uint64_t tl_cubes_key(const tl_cubes *cells, int dimensions, tl_region_member member)
{
    uint64_t key = 0;
    for (int axis = 0; axis < dimensions && axis < 3; axis++) {
        const int64_t index = (member.position[axis] - cells->low[axis]) / cells->width[axis];
        key |= ((uint64_t)index & ((1U << TL_INDEX_BITS) - 1)) << TL_INDEX_BITS * axis;
    }
    return key;
}

/* The index along an axis of the cell that lies `step` from another, before it is wrapped. */
static inline int64_t tl_cubes_step(uint64_t key, int axis, int step)
{
    return (int64_t)(key >> TL_INDEX_BITS * axis & ((1U << TL_INDEX_BITS) - 1)) + step;
}

static inline int64_t tl_cubes_wrap(const tl_cubes *cells, int axis, int64_t index)
{
    return index < 0 ? cells->cycle[axis] - 1 : index >= cells->cycle[axis] ? 0 : index;
}

/* Copies of other ranks' particles, which make whole every cell that this rank has one in, and the
 * cells round those. They are numbered on from its own rows. */
typedef struct tl_fringe {
    tl_region_member *members;
    size_t count;
    size_t *counts;  /* by the rank that they are from */
    tl_buffer *lent; /* by rank: the rows that it has copies of */
} tl_fringe;

/* Where a region begins, which gives it its place among the others. */
typedef struct tl_region_label {
    uint64_t cell, particle;
} tl_region_label;

/* Collective, as is the next. */
tl_fringe tl_fringe_gather(const tl_particles *particles, const tl_cubes *cells);

/* `numbers` has the region of each row and copy, among the `count` that this rank has found. Gives
 * the rows those of the whole set, and returns how many that has. Takes over fringe and labels. */
size_t tl_fringe_unite(tl_fringe *fringe, const tl_particles *particles, uint32_t *numbers,
                       tl_region_label *labels, size_t count);

#endif
