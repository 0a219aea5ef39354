/* For kernels: the nodes round a block, and the quadratic B-splines that tie particles to them.
 *
 * Between particles and nodes a lane is a channel: one vector, or two, carries all that a node
 * holds. Each channel is a sum of its own, in the order of the particles, so the width changes no
 * bit here either. */
#ifndef TALUS_GRANULAR_TILE_H
#define TALUS_GRANULAR_TILE_H

#include "base/lanes.h"
#include "granular/passes.h"

/* What particles spread over a node, in units of their own mass; and what it then hands back. */
enum {
    TL_MOMENTUM = 0,  /* m/s, three; the new velocity */
    TL_MASS = 3,      /* the particles of any fluid at the node */
    TL_KICK = 4,      /* m/s, three; the old velocity */
    TL_EXPANSION = 7, /* the mean of the fluid's own */
};

enum {
    TL_BATCH = 32, /* particles that are prepared before any meets a node */
    TL_PART = TL_LANES < 8 ? 4 : 8
};

/* So many channels of a node. */
typedef float tl_part __attribute__((vector_size(4 * TL_PART), may_alias));

#define TL_EACH_PART(part) TL_UNROLL for (int(part) = 0; (part) < TL_CHANNELS / TL_PART; (part)++)

TL_INLINE tl_part *tl_parts(tl_channels *node)
{
    return (tl_part *)node->at;
}

TL_INLINE const tl_part *tl_read_parts(const tl_channels *node)
{
    return (const tl_part *)node->at;
}

TL_INLINE ptrdiff_t tl_tile_stride(int axis, int dimensions)
{
    return axis == 0 ? 1 : axis == 2 ? 67 : dimensions == 3 ? 8 : 16;
}

TL_INLINE ptrdiff_t tl_tile_row(int j, int k, int dimensions)
{
    return j * tl_tile_stride(1, dimensions) + k * tl_tile_stride(2, dimensions);
}

TL_INLINE void tl_tile_clear(tl_channels *tile, const tl_tile_box *box, int dimensions)
{
    const ptrdiff_t first = tl_tile_row(box->low[1], box->low[2], dimensions) + box->low[0];
    const ptrdiff_t end =
        tl_tile_row(box->high[1] - 1, box->high[2] - 1, dimensions) + box->high[0];
    memset(tile + first, 0, (size_t)(end - first) * sizeof *tile);
}

/* A batch of particles, as nodes meet them. */
typedef struct tl_stencils {
    int32_t middle[TL_BATCH];       /* the nearest node of the tile */
    float weights[3][3][TL_BATCH];  /* [axis][the node before, that one, the next] */
    float fraction[3][TL_BATCH];    /* cells from that node */
    tl_channels terms[TL_BATCH][4]; /* a value there, and its change with a step along each axis */
} tl_stencils;

/* The terms of a vector of particles, for tl_gather_at. Made where it is used, it takes no loads.
 */
typedef struct tl_term_places {
    tl_record *at[TL_LANES];
} tl_term_places;

TL_INLINE tl_term_places tl_term_places_of(tl_stencils *stencils, size_t n)
{
    tl_term_places places;
    tl_channels *first = stencils->terms[n];
    TL_EACH_AXIS (lane, TL_LANES) {
        places.at[lane] = (tl_record *)(first + (ptrdiff_t)4 * lane);
    }
    return places;
}

TL_INLINE tl_words tl_load_places(const int32_t *places)
{
    return tl_load_words((const uint32_t *)places);
}

/* Of the vector of particles from `row` on, which is at `n` in the batch. */
TL_INLINE void tl_stencils_find(tl_stencils *stencils, size_t n, const tl_cell_grid *cells,
                                size_t row, int dimensions)
{
    tl_words middle = {0};
    TL_EACH_AXIS (axis, dimensions) {
        const tl_floats at =
            tl_to_floats(tl_load_places(cells->place[axis] + row)) * cells->inverse_width[axis] -
            0.5F;
        const tl_words node = tl_nearest(at);
        const tl_floats fraction = at - tl_to_floats(node);
        const tl_floats before = 0.5F - fraction;
        const tl_floats after = 0.5F + fraction;
        middle += (node + TL_TILE_MARGIN) * (uint32_t)tl_tile_stride(axis, dimensions);
        tl_store(stencils->fraction[axis] + n, fraction, TL_LANES);
        tl_store(stencils->weights[axis][0] + n, 0.5F * before * before, TL_LANES);
        tl_store(stencils->weights[axis][1] + n, 0.75F - fraction * fraction, TL_LANES);
        tl_store(stencils->weights[axis][2] + n, 0.5F * after * after, TL_LANES);
    }
    tl_store_words(stencils->middle + n, middle, TL_LANES);
}

/* The columns are too many for the processor to foresee. So while a particle meets its nodes, it
 * fetches one of them for the batch from `row` on. */
TL_INLINE void tl_fetch_column(const tl_granular_pass *pass, size_t column, size_t row)
{
    if (column < pass->read_count) {
        const uintptr_t first = (uintptr_t)pass->read[column] + row * sizeof(float);
        __builtin_prefetch((const void *)(first + 60));  /* NOLINT(performance-no-int-to-ptr) */
        __builtin_prefetch((const void *)(first + 124)); /* NOLINT(performance-no-int-to-ptr) */
    }
}

/* From a particle's nearest node to another of its nodes. `hidden` is as in tl_cell_grid. */
TL_INLINE ptrdiff_t tl_node_step(int i, int j, int k, uint32_t hidden, int dimensions)
{
    const ptrdiff_t beyond = hidden >> (i + 3 * j + 9 * k) & 1;
    return i - 1 + tl_tile_row(j - 1, dimensions == 3 ? k - 1 : 0, dimensions) +
           beyond * TL_TILE_NODES;
}

TL_INLINE tl_vectors tl_load_vectors(float *const columns[3], size_t row, int dimensions)
{
    tl_vectors vectors = {0};
    TL_EACH_AXIS (axis, dimensions) {
        vectors.at[axis] = tl_load(columns[axis] + row);
    }
    return vectors;
}

TL_INLINE void tl_store_vectors(float *const columns[3], size_t row, const tl_vectors *vectors,
                                size_t count, int dimensions)
{
    TL_EACH_AXIS (axis, dimensions) {
        tl_store(columns[axis] + row, vectors->at[axis], count);
    }
}

/* A wall, as a vector of particles found it in the first pass, for the second. */
typedef struct tl_kept_plane {
    size_t row;
    float distance[TL_LANES]; /* spacings; at least the pass's reach where it is not near */
    float least[TL_LANES];    /* spacings that a particle must move along the normal */
    float normal[3][TL_LANES];
} tl_kept_plane;

#endif
