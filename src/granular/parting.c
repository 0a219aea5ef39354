/* Delegates, and the surveys that find what thin walls hide. */
#include "granular/parting.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "granular/halo.h"

/* Spacings that particles and walls may go between surveys. A window has room for one. */
static const double longest_travel = 0.75;

enum {
    MOST_CELLS = 1000 /* of a tile, with one more on each side */
};

void tl_parting_destroy(tl_parting *parting)
{
    for (size_t i = 0; parting != NULL && i < parting->block_capacity; i++) {
        free(parting->blocks[i].facets);
        free(parting->blocks[i].delegates);
        free(parting->blocks[i].shades);
    }
    free(parting != NULL ? parting->blocks : NULL);
    free(parting);
}

/* Cells from the first node of the tile. */
static float place_in_tile(const tl_cell_grid *cells, int axis, size_t row)
{
    return (float)cells->place[axis][row] * cells->inverse_width[axis] + (TL_TILE_MARGIN - 0.5F);
}

static float cell_spacings(const tl_cell_grid *cells, int axis)
{
    return (float)(cells->width[axis] / TL_TICKS_A_SPACING);
}

static int cell_number(const int cell[3], int edge)
{
    return cell[0] + edge * (cell[1] + edge * cell[2]);
}

/* Ranks are coarse, so that a bed at rest keeps its delegates. */
static tl_delegate stand(const tl_cell_grid *cells, size_t row)
{
    tl_delegate it = {.id = cells->particles->id[row]};
    float squared = 0;
    for (int axis = 0; axis < (cells->particles->dimensions == 3 ? 3 : 2); axis++) {
        const float at = place_in_tile(cells, axis, row);
        it.cell[axis] = (int)(at + 0.5F);
        it.offset[axis] = (at - (float)it.cell[axis]) * cell_spacings(cells, axis);
        squared += it.offset[axis] * it.offset[axis];
    }
    it.rank = (int)(squared + 0.1F);
    return it;
}

static bool outranks(const tl_delegate *a, const tl_delegate *b)
{
    return a->rank != b->rank ? a->rank < b->rank : a->id < b->id;
}

static void elect(void *context, size_t index, int worker)
{
    const tl_granular *granular = context;
    const tl_cell_block *block = &granular->cells.blocks[index];
    tl_block_parting *own = &granular->parting->blocks[index];
    (void)worker;
    own->delegate_count = 0;
    tl_thin_walls_find(granular, block, own);
    if (own->facet_count == 0) {
        return;
    }
    uint16_t seats[TL_TILE_SIGHTS] = {0}; /* by cell: 1 more than its delegate's number */
    for (size_t row = block->first; row < (size_t)block->first + block->count; row++) {
        const tl_delegate it = stand(&granular->cells, row);
        uint16_t *seat = &seats[cell_number(it.cell, tl_tile_edge(granular->particles.dimensions))];
        if (*seat == 0) {
            *seat = (uint16_t)++own->delegate_count;
            own->delegates = tl_reserve(own->delegates, &own->delegate_capacity, *seat, sizeof it);
        } else if (!outranks(&it, &own->delegates[*seat - 1])) {
            continue;
        }
        own->delegates[*seat - 1] = it;
    }
}

/* The best delegate of each cell in and next to a block's tile, among those of its neighbours. */
static void assemble(const tl_granular *granular, const tl_cell_block *block,
                     const tl_delegate *seats[MOST_CELLS])
{
    const int dimensions = granular->particles.dimensions == 3 ? 3 : 2;
    const int edge = tl_tile_edge(dimensions) + 2;
    for (size_t n = 0; n < block->neighbor_count; n++) {
        const tl_block_neighbor *neighbor = &granular->cells.neighbors[block->first_neighbor + n];
        const tl_block_parting *other = &granular->parting->blocks[neighbor->block];
        for (size_t i = 0; i < other->delegate_count; i++) {
            const tl_delegate *it = &other->delegates[i];
            int cell[3] = {0, 0, 0};
            bool within = true;
            for (int axis = 0; axis < dimensions; axis++) {
                cell[axis] = it->cell[axis] + neighbor->offset[axis] + 1;
                within &= cell[axis] >= 0 && cell[axis] < edge;
            }
            const int number = cell_number(cell, edge);
            if (within && (seats[number] == NULL || outranks(it, seats[number]))) {
                seats[number] = it;
            }
        }
    }
}

/* To the cells that a node takes its delegate from, the nearest first; 2D has the first nine. */
static const int steps[27][3] = {
    {0, 0, 0},   {-1, 0, 0}, {1, 0, 0},   {0, -1, 0}, {0, 1, 0},   {-1, -1, 0},  {1, -1, 0},
    {-1, 1, 0},  {1, 1, 0},  {0, 0, -1},  {0, 0, 1},  {-1, 0, -1}, {1, 0, -1},   {0, -1, -1},
    {0, 1, -1},  {-1, 0, 1}, {1, 0, 1},   {0, -1, 1}, {0, 1, 1},   {-1, -1, -1}, {1, -1, -1},
    {-1, 1, -1}, {1, 1, -1}, {-1, -1, 1}, {1, -1, 1}, {-1, 1, 1},  {1, 1, 1}};

static void find_sight(const tl_cell_grid *cells, const tl_delegate *const seats[MOST_CELLS],
                       const int node[3], tl_sights *sights)
{
    const int dimensions = cells->particles->dimensions == 3 ? 3 : 2;
    const int edge = tl_tile_edge(dimensions);
    const int own =
        cell_number((int[3]){node[0] + 1, node[1] + 1, node[2] + dimensions - 2}, edge + 2);
    const int number = cell_number(node, edge);
    for (int n = 0; n < (dimensions == 3 ? 27 : 9); n++) {
        const tl_delegate *it = seats[own + cell_number(steps[n], edge + 2)];
        if (it == NULL) {
            continue;
        }
        for (int axis = 0; axis < dimensions; axis++) {
            const float middle = (float)(node[axis] + steps[n][axis] - TL_TILE_MARGIN) + 0.5F;
            sights->points[axis][number] = middle * cell_spacings(cells, axis) + it->offset[axis];
        }
        sights->present[node[dimensions - 1]] |= UINT64_C(1)
                                                 << number % (dimensions == 3 ? 64 : 16);
        return;
    }
}

/* Gives every particle an empty shade. Returns the nodes that their windows span. */
static tl_tile_box open_windows(const tl_cell_grid *cells, const tl_cell_block *block,
                                tl_block_parting *own)
{
    const int dimensions = cells->particles->dimensions == 3 ? 3 : 2;
    const int last = tl_tile_edge(dimensions) - TL_WINDOW;
    tl_tile_box box = {{last, last, dimensions == 3 ? last : 0}, {1, 1, 1}};
    own->shades = tl_reserve(own->shades, &own->shade_capacity, block->count, sizeof *own->shades);
    for (uint32_t n = 0; n < block->count; n++) {
        own->shades[n] = (tl_shade){.row = block->first + n};
        for (int axis = 0; axis < dimensions; axis++) {
            const int before = (int)place_in_tile(cells, axis, block->first + n) - 1;
            const int corner = before < 0 ? 0 : before > last ? last : before;
            own->shades[n].corner[axis] = (uint8_t)corner;
            box.low[axis] = corner < box.low[axis] ? corner : box.low[axis];
            box.high[axis] =
                corner + TL_WINDOW > box.high[axis] ? corner + TL_WINDOW : box.high[axis];
        }
    }
    return box;
}

static void shade(void *context, size_t index, int worker)
{
    const tl_granular *granular = context;
    const tl_cell_grid *cells = &granular->cells;
    tl_cell_block *block = &cells->blocks[index];
    tl_block_parting *own = &granular->parting->blocks[index];
    (void)worker;
    own->shade_count = 0;
    block->parted = false;
    if (own->facet_count == 0) {
        return;
    }
    const tl_delegate *seats[MOST_CELLS] = {NULL};
    tl_sights sights = {0};
    const tl_tile_box box = open_windows(cells, block, own);
    assemble(granular, block, seats);
    for (int k = box.low[2]; k < box.high[2]; k++) {
        for (int j = box.low[1]; j < box.high[1]; j++) {
            for (int i = box.low[0]; i < box.high[0]; i++) {
                find_sight(cells, seats, (int[3]){i, j, k}, &sights);
            }
        }
    }
    TL_VARIANT_FOR(tl_granular_shade, granular->simd)(cells, block, &sights, own);
    for (size_t n = 0; n < block->count; n++) {
        const uint32_t *slabs = own->shades[n].slabs;
        if ((slabs[0] | slabs[1] | slabs[2] | slabs[3]) != 0) {
            own->shades[own->shade_count++] = own->shades[n];
        }
    }
    memset(cells->hidden + block->first, 0, block->count * sizeof *cells->hidden);
}

static void pack_delegates(void *context, size_t index, tl_buffer *box)
{
    const tl_block_parting *own = &((const tl_parting *)context)->blocks[index];
    tl_buffer_append(box, &own->delegate_count, sizeof own->delegate_count);
    tl_buffer_append(box, own->delegates, own->delegate_count * sizeof *own->delegates);
}

static size_t unpack_delegates(void *context, size_t index, const char *bytes)
{
    tl_block_parting *ghost = &((tl_parting *)context)->blocks[index];
    memcpy(&ghost->delegate_count, bytes, sizeof ghost->delegate_count);
    ghost->delegates = tl_reserve(ghost->delegates, &ghost->delegate_capacity,
                                  ghost->delegate_count, sizeof *ghost->delegates);
    const size_t size = ghost->delegate_count * sizeof *ghost->delegates;
    memcpy(ghost->delegates, bytes + sizeof ghost->delegate_count, size);
    return sizeof ghost->delegate_count + size;
}

void tl_parting_follow(tl_granular *granular)
{
    tl_parting *parting = granular->parting;
    const tl_cell_grid *cells = &granular->cells;
    parting->travel += (granular->round.top_speed + granular->surfaces->top_speed) *
                       granular->round.substep / granular->particles.spacing;
    if (parting->sorts != cells->sorts) {
        parting->any = tl_thin_walls_exist(granular);
    } else if (parting->travel < longest_travel) {
        return;
    }
    parting->sorts = cells->sorts;
    parting->travel = 0;
    if (!parting->any) {
        return;
    }
    const size_t had = parting->block_capacity;
    const size_t count = cells->block_count + cells->ghost_count;
    if (count > had) {
        parting->blocks =
            tl_reserve(parting->blocks, &parting->block_capacity, count, sizeof *parting->blocks);
        memset(parting->blocks + had, 0, (parting->block_capacity - had) * sizeof *parting->blocks);
    }
    tl_parallel_for(granular->pool, cells->block_count, elect, granular);
    tl_cell_halo_carry(cells, (tl_cell_cargo){pack_delegates, unpack_delegates, parting});
    tl_parallel_for(granular->pool, cells->block_count, shade, granular);
}

/* The bits of the particle's three nodes along each axis, out of its window's four. */
static uint32_t hidden_now(const tl_cell_grid *cells, const tl_shade *it)
{
    const int dimensions = cells->particles->dimensions == 3 ? 3 : 2;
    int skip[3] = {0, 0, 0};
    for (int axis = 0; axis < dimensions; axis++) {
        skip[axis] =
            tl_nearest_node(cells, axis, cells->place[axis][it->row]) - 1 > it->corner[axis];
    }
    uint32_t hidden = 0;
    for (int k = 0; k < 3; k++) {
        if (dimensions == 3) {
            const uint32_t slab = it->slabs[skip[2] + k] >> (skip[0] + 8 * skip[1]);
            hidden |= ((slab & 07) | (slab >> 5 & 070) | (slab >> 10 & 0700)) << 9 * k;
        } else {
            hidden |= (it->slabs[skip[1] + k] >> skip[0] & 07) << 3 * k;
        }
    }
    return hidden;
}

void tl_parting_hide(const tl_granular *granular, size_t index)
{
    const tl_cell_grid *cells = &granular->cells;
    const tl_parting *parting = granular->parting;
    uint32_t any = 0;
    for (size_t n = 0; parting->any && n < parting->blocks[index].shade_count; n++) {
        const tl_shade *it = &parting->blocks[index].shades[n];
        any |= cells->hidden[it->row] = hidden_now(cells, it);
    }
    cells->blocks[index].parted = any != 0;
}
