/* The sparse grid of the material point method. It is anchored to the world, with cells two
 * spacings wide and a node in the middle of each. Only blocks of cells that hold particles exist.
 *
 * A block has the particles of one fluid, by id, and is the unit of parallel work. It spreads them
 * over nodes of its own, and later adds those of its neighbours in the order of their places. So
 * the state alone decides every sum. Particles may stray a cell from their block between sorts. */
#ifndef TALUS_GRANULAR_BLOCKS_H
#define TALUS_GRANULAR_BLOCKS_H

#include "coupling/reaction.h"
#include "particles/grid.h"

enum {
    TL_CELL_SPACINGS = 2,
    TL_TILE_MARGIN = 2, /* nodes beyond a block's cells that its particles may reach */
    TL_CHANNELS = 8
};

/* Cells along a block's edge. */
static inline int tl_block_cells(int dimensions)
{
    return dimensions == 3 ? 4 : 12;
}

/* What a node holds; tile.h names the channels. */
typedef struct tl_channels {
    _Alignas(32) float at[TL_CHANNELS];
} tl_channels;

/* Nodes from `low` to before `high`, counted from the corner of a block's tile. */
typedef struct tl_tile_box {
    int low[3], high[3];
} tl_tile_box;

/* A particle's tie to an owner that yields: liquid/reactions.h has the idea. */
typedef struct tl_grain_tie {
    uint32_t row, slot;
    float tied, stuck; /* shares of its mass: along the normal, and in every direction */
    float normal[3];
    float arm[3]; /* m from the owner's centre */
} tl_grain_tie;

/* Lists that a block fills in each substep. Their memory outlasts sorts. */
typedef struct tl_block_lists {
    tl_channels *nodes; /* those of its box, x running fastest; then again, if it is parted */
    size_t node_capacity;
    char *planes; /* of the walls near each vector of particles */
    size_t plane_size, plane_capacity;
    tl_reaction *reactions;
    size_t reaction_count, reaction_capacity;
    tl_grain_tie *ties;
    size_t tie_count, tie_capacity;
} tl_block_lists;

typedef struct tl_cell_block {
    int32_t key[3];
    uint32_t fluid;
    uint32_t number;       /* among those of all ranks */
    uint32_t first, count; /* its rows */
    uint32_t first_neighbor, neighbor_count;
    int64_t origin[3]; /* ticks: its least corner */
    tl_tile_box box;   /* what it has spread its particles over */
    bool parted;       /* whether a thin wall stands between any of those and a node */
    bool untouched;    /* whether its rows of `pressing` and `contact` are known to be 0 */
    bool paid;         /* the same of `owed` */
    tl_block_lists lists;

    /* Of its particles, since they last moved. */
    int32_t least[3], most[3]; /* ticks from its origin */
    float top_speed;           /* m²/s²: squared */
} tl_cell_block;

/* A block that may share nodes with another, and whose fluid meets the other's; itself too. */
typedef struct tl_block_neighbor {
    uint32_t block;
    int8_t offset[3]; /* cells from the other's origin to its own */
} tl_block_neighbor;

typedef struct tl_cell_grid {
    const tl_model *model;
    tl_particles *particles;
    tl_wrap wrap;
    double width[3];         /* ticks; a periodic axis has a whole number of cells */
    int64_t period_cells[3]; /* that number, or 0 */
    float inverse_width[3];
    tl_cell_block *blocks; /* by key, x running fastest, and then by fluid */
    size_t block_count, block_capacity;
    size_t ghost_count;        /* blocks after those; see halo.h */
    size_t number_count;       /* the blocks of all ranks */
    struct tl_cell_halo *halo; /* NULL unless ranks have shared a sort */
    tl_block_neighbor *neighbors;
    size_t neighbor_capacity;
    uint64_t sorts; /* so far; each makes new blocks and rows */

    /* By row, from a sort until the particles settle. Meanwhile their own positions are stale. */
    int32_t *place[3]; /* ticks from the block's origin */
    uint32_t *hidden;  /* in a parted block: a bit for each of its nodes, x running fastest, that is
                          beyond a thin wall */
    size_t capacity;
} tl_cell_grid;

void tl_cell_grid_init(tl_cell_grid *cells, const tl_model *model, tl_particles *particles);
void tl_cell_grid_free(tl_cell_grid *cells);

/* m; that of the narrowest side of a cell. */
double tl_cell_grid_least_width(const tl_model *model);

void tl_cell_grid_reserve(tl_cell_grid *cells, size_t block_count);

/* Those of its box, on both sides if it is parted. */
size_t tl_block_node_count(const tl_cell_block *block);
void tl_block_reserve_nodes(tl_cell_block *block);

/* Collective. Sorts settled particles into blocks, and may make their columns grow. False if one is
 * too far from the origin. */
bool tl_cell_grid_sort(tl_cell_grid *cells, tl_pool *pool);

/* Brings the particles' positions up to their places, and wraps them. */
void tl_cell_grid_settle(tl_cell_grid *cells, tl_pool *pool);

/* In the tile. It rounds as the kernels do: to the nearest, and ties to even. */
static inline int tl_nearest_node(const tl_cell_grid *cells, int axis, int32_t place)
{
    const float at = (float)place * cells->inverse_width[axis] - 0.5F;
    return (int)(at + 0x1.8p23F - 0x1.8p23F) + TL_TILE_MARGIN;
}

/* The nodes that a block's particles reach now. False if they have strayed out of its tile. */
bool tl_block_find_box(const tl_cell_grid *cells, const tl_cell_block *block, tl_tile_box *box);

/* m from the origin, round a block's particles. */
tl_bounds tl_block_bounds(const tl_cell_grid *cells, const tl_cell_block *block);

/* m from the origin, of one of them. */
static inline tl_vec3 tl_block_position(const tl_cell_grid *cells, const tl_cell_block *block,
                                        size_t row)
{
    double ticks[3] = {0, 0, 0};
    for (int axis = 0; axis < (cells->particles->dimensions == 3 ? 3 : 2); axis++) {
        ticks[axis] = (double)(block->origin[axis] + cells->place[axis][row]);
    }
    return tl_vec3_scale((tl_vec3){ticks[0], ticks[1], ticks[2]}, cells->particles->tick);
}

/* The same, of its least corner. */
static inline tl_vec3 tl_block_origin(const tl_cell_grid *cells, const tl_cell_block *block)
{
    const int64_t *origin = block->origin;
    return tl_vec3_scale((tl_vec3){(double)origin[0], (double)origin[1], (double)origin[2]},
                         cells->particles->tick);
}

#endif
