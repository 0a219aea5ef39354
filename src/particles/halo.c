#include "particles/halo.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "particles/grid_scratch.h"
#include "particles/shares.h"

/* A rank whose blocks border on this one's. */
typedef struct partner {
    int rank;
    uint32_t *rows; /* that it has ghosts of */
    size_t row_count;
    size_t first_ghost, ghost_count; /* the rows of its ghosts here */
} partner;

typedef struct tl_halo {
    tl_atlas atlas;
    int32_t *indices; /* by number: of the block or its ghost here, or -1 */
    partner *partners;
    size_t partner_count;
    tl_message *messages; /* room for those to each, and then those from each */
    tl_buffer sent, received;
} halo;

static void drop_partners(halo *own)
{
    for (size_t i = 0; i < own->partner_count; i++) {
        free(own->partners[i].rows);
    }
    own->partner_count = 0;
}

void tl_halo_destroy(halo *own)
{
    if (own != NULL) {
        drop_partners(own);
        tl_atlas_free(&own->atlas);
        tl_buffer_free(&own->sent);
        tl_buffer_free(&own->received);
        free(own->indices);
        free(own->partners);
        free(own->messages);
        free(own);
    }
}

static halo *create(const tl_ranks *ranks)
{
    halo *made = tl_allocate(1, sizeof *made);
    made->partners = tl_allocate((size_t)ranks->count, sizeof *made->partners);
    made->messages = tl_allocate(2 * (size_t)ranks->count, sizeof *made->messages);
    return made;
}

void tl_halo_migrate(tl_grid *grid, const tl_stretches *stretches)
{
    tl_particles *particles = grid->particles;
    halo *own = grid->halo = grid->halo != NULL ? grid->halo : create(particles->ranks);
    tl_atlas_block *blocks = tl_allocate(stretches->count, sizeof *blocks);
    for (size_t i = 0; i < stretches->count; i++) {
        memcpy(blocks[i].key, stretches->items[i].key, sizeof blocks[i].key);
        blocks[i].count = stretches->items[i].count;
    }
    const double edges[3] = {grid->cells[0], grid->cells[1], grid->cells[2]};
    tl_atlas_draw(&own->atlas, particles->ranks, blocks, stretches->count, edges);
    uint32_t *homes = tl_resize(NULL, particles->count, sizeof *homes);
    for (size_t i = 0; i < stretches->count; i++) {
        const tl_stretch *stretch = &stretches->items[i];
        const uint32_t rank = own->atlas.blocks[tl_atlas_find(&own->atlas, stretch->key, 0)].rank;
        for (size_t row = stretch->first; row < (size_t)stretch->first + stretch->count; row++) {
            homes[row] = rank;
        }
    }
    tl_particles_send(particles, 0, homes);
    free(homes);
}

int32_t tl_halo_find(const tl_grid *grid, const int32_t key[3])
{
    const int32_t number = tl_atlas_find(&grid->halo->atlas, key, 0);
    return number >= 0 ? grid->halo->indices[number] : -1;
}

/* A bit for each side of a block, as in its `around`, whose tile has this cell. */
static uint32_t sides_that_see(const tl_grid *grid, const tl_block_border *border, int cell)
{
    /* The sides that lie before, level with and after the block, along each axis. */
    static const uint32_t slabs[3][3] = {{0111111111, 0222222222, 0444444444},
                                         {07007007, 070070070, 0700700700},
                                         {0777, 0777000, 0777000000}};
    uint32_t sides = UINT32_MAX;
    for (int axis = 0; axis < 3; cell /= grid->cells[axis++]) {
        const int at = cell % grid->cells[axis];
        sides &= (at == 0 ? slabs[axis][0] : 0) | slabs[axis][1] |
                 (at == border->last_cell[axis] ? slabs[axis][2] : 0);
    }
    return sides;
}

/* Writes a block's number and the bins of the cells that those sides see, and lists their rows. */
static void offer(const tl_grid *grid, size_t index, const tl_block_border *border, uint32_t sides,
                  tl_buffer *box, tl_buffer *rows)
{
    const tl_block *block = &grid->blocks[index];
    const uint16_t *starts = grid->bin_starts + index * (grid->bins_a_block + 1);
    tl_buffer_append(box, &block->number, sizeof block->number);
    uint16_t *kept = tl_buffer_extend(box, (grid->bins_a_block + 1) * sizeof *kept);
    kept[0] = 0;
    for (size_t bin = 0; bin < grid->bins_a_block; bin++) {
        const bool seen = starts[bin] < starts[bin + 1] &&
                          (sides_that_see(grid, border, (int)(bin / TL_BINS_A_CELL)) & sides) != 0;
        const uint16_t count = seen ? (uint16_t)(starts[bin + 1] - starts[bin]) : 0;
        uint32_t *listed = seen ? tl_buffer_extend(rows, count * sizeof *listed) : NULL;
        for (uint32_t n = 0; n < count; n++) {
            listed[n] = block->first + starts[bin] + n;
        }
        kept[bin + 1] = (uint16_t)(kept[bin] + count);
    }
}

static void offer_round(const tl_grid *grid, size_t index, tl_buffer *boxes, tl_buffer *rows)
{
    const tl_atlas *atlas = &grid->halo->atlas;
    const uint32_t own = (uint32_t)grid->particles->ranks->own;
    const tl_block_border border = tl_grid_border(grid, &grid->blocks[index]);
    uint32_t ranks[27];
    for (size_t side = 0; side < TL_COUNT(ranks); side++) {
        const int32_t number =
            border.exists[side] ? tl_atlas_find(atlas, border.keys[side], 0) : -1;
        ranks[side] = number >= 0 ? atlas->blocks[number].rank : own;
    }
    for (size_t side = 0; side < TL_COUNT(ranks); side++) {
        const uint32_t rank = ranks[side];
        uint32_t sides = 0;
        for (size_t other = side; rank != own && other < TL_COUNT(ranks); other++) {
            sides |= (uint32_t)(ranks[other] == rank) << other;
            ranks[other] = ranks[other] == rank ? own : ranks[other];
        }
        if (sides != 0) {
            offer(grid, index, &border, sides, &boxes[rank], &rows[rank]);
        }
    }
}

/* Adds the blocks that a rank has offered, and returns how many rows they have. */
static size_t accept(tl_grid *grid, const tl_buffer *box)
{
    const size_t bins = (grid->bins_a_block + 1) * sizeof *grid->bin_starts;
    const size_t before = grid->ghost_rows;
    for (size_t at = 0; at < box->length; at += sizeof(uint32_t) + bins) {
        const size_t index = grid->block_count + grid->ghost_count++;
        uint32_t number = 0;
        memcpy(&number, box->bytes + at, sizeof number);
        tl_grid_reserve_blocks(grid, index + 1);
        uint16_t *starts = grid->bin_starts + index * (grid->bins_a_block + 1);
        memcpy(starts, box->bytes + at + sizeof number, bins);
        grid->blocks[index].number = number;
        grid->blocks[index].first = (uint32_t)(grid->particles->count + grid->ghost_rows);
        grid->ghost_rows += grid->blocks[index].count = starts[grid->bins_a_block];
        grid->halo->indices[number] = (int32_t)index;
    }
    return grid->ghost_rows - before;
}

static void number_blocks(tl_grid *grid)
{
    halo *own = grid->halo;
    own->indices = tl_resize(own->indices, own->atlas.count, sizeof *own->indices);
    for (uint32_t number = 0, index = 0; number < own->atlas.count; number++) {
        const bool here = own->atlas.blocks[number].rank == (uint32_t)grid->particles->ranks->own;
        own->indices[number] = here ? (int32_t)index : -1;
        if (here) {
            grid->blocks[index++].number = number;
        }
    }
}

void tl_halo_plan(tl_grid *grid)
{
    halo *own = grid->halo;
    tl_ranks *ranks = grid->particles->ranks;
    tl_buffer *boxes = tl_ranks_boxes(ranks);
    tl_buffer *rows = tl_ranks_boxes(ranks);
    bool *borders = tl_allocate((size_t)ranks->count, sizeof *borders);
    number_blocks(grid);
    for (size_t index = 0; index < grid->block_count; index++) {
        offer_round(grid, index, boxes, rows);
    }
    for (int rank = 0; rank < ranks->count; rank++) {
        borders[rank] = boxes[rank].length > 0;
    }
    boxes = tl_ranks_deliver_to(ranks, borders, boxes);
    drop_partners(own);
    for (int rank = 0; rank < ranks->count; rank++) {
        const size_t first = grid->particles->count + grid->ghost_rows;
        if (borders[rank]) {
            own->partners[own->partner_count++] =
                (partner){rank, (void *)rows[rank].bytes, rows[rank].length / sizeof(uint32_t),
                          first, accept(grid, &boxes[rank])};
        }
    }
    free(rows);
    free(borders);
    tl_ranks_free_boxes(ranks, boxes);
    tl_ranks_note_load(ranks, grid->particles->count, grid->ghost_rows);
}

static void make_messages(halo *own, size_t row_size)
{
    size_t sent = 0;
    size_t received = 0;
    for (size_t i = 0; i < own->partner_count; i++) {
        sent += own->partners[i].row_count;
        received += own->partners[i].ghost_count;
    }
    own->sent.length = own->received.length = 0;
    char *out = tl_buffer_extend(&own->sent, sent * row_size);
    char *in = tl_buffer_extend(&own->received, received * row_size);
    for (size_t i = 0; i < own->partner_count; i++) {
        const partner *other = &own->partners[i];
        own->messages[i] = (tl_message){other->rank, out, other->row_count * row_size};
        own->messages[own->partner_count + i] =
            (tl_message){other->rank, in, other->ghost_count * row_size};
        out += other->row_count * row_size;
        in += other->ghost_count * row_size;
    }
}

static void refresh(const tl_grid *grid, void *const *columns, size_t count, size_t size)
{
    halo *own = grid->halo;
    const tl_message *receipts = own->messages + own->partner_count;
    make_messages(own, count * size);
    for (size_t i = 0; i < own->partner_count; i++) {
        const partner *other = &own->partners[i];
        for (size_t k = 0; k < count; k++) {
            tl_copy_rows((char *)own->messages[i].bytes + k * other->row_count * size, columns[k],
                         size, other->rows, other->row_count);
        }
    }
    tl_ranks_trade(grid->particles->ranks, own->messages, own->partner_count, receipts,
                   own->partner_count);
    for (size_t i = 0; i < own->partner_count; i++) {
        const size_t length = own->partners[i].ghost_count * size;
        for (size_t k = 0; k < count; k++) {
            memcpy((char *)columns[k] + own->partners[i].first_ghost * size,
                   (const char *)receipts[i].bytes + k * length, length);
        }
    }
}

void tl_halo_refresh(const tl_grid *grid, void *const *columns, size_t count)
{
    void *present[TL_MOST_COLUMNS];
    size_t present_count = 0;
    if (grid->halo == NULL) {
        return;
    }
    for (size_t k = 0; k < count; k++) {
        present[present_count] = columns[k];
        present_count += columns[k] != NULL;
    }
    refresh(grid, present, present_count, sizeof(float));
}

void tl_halo_refresh_fluids(const tl_grid *grid)
{
    if (grid->halo != NULL) {
        refresh(grid, (void *const[]){grid->particles->fluid}, 1, 1);
    }
}

typedef struct raising {
    uint32_t number;
    float value;
} raising;

void tl_halo_raise(const tl_grid *grid, float *values)
{
    if (grid->halo == NULL) {
        return;
    }
    raising *list = tl_resize(NULL, grid->block_count + grid->ghost_count, sizeof *list);
    size_t count = 0;
    for (size_t index = 0; index < grid->block_count + grid->ghost_count; index++) {
        list[count] = (raising){grid->blocks[index].number, values[index]};
        count += values[index] > 0;
    }
    list = tl_ranks_pool(grid->particles->ranks, list, &count, sizeof *list);
    for (size_t n = 0; n < count; n++) {
        const int32_t index = grid->halo->indices[list[n].number];
        if (index >= 0 && values[index] < list[n].value) {
            values[index] = list[n].value;
        }
    }
    free(list);
}
