#include "granular/halo.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/sort.h"
#include "particles/shares.h"

enum {
    ELSEWHERE = UINT32_MAX >> 1,
    WANTED = ELSEWHERE - 1
};

void tl_cell_halo_destroy(tl_cell_halo *halo)
{
    if (halo != NULL) {
        tl_atlas_free(&halo->atlas);
        tl_ranks_free_boxes(halo->ranks, halo->lent);
        free(halo->partners);
        free(halo);
    }
}

void tl_cell_halo_migrate(tl_cell_grid *cells, tl_atlas_block *blocks, size_t count,
                          uint32_t *places)
{
    tl_particles *particles = cells->particles;
    if (cells->halo == NULL) {
        cells->halo = tl_allocate(1, sizeof *cells->halo);
        cells->halo->ranks = particles->ranks;
        cells->halo->partners = tl_allocate((size_t)particles->ranks->count, sizeof(bool));
        cells->halo->lent = tl_ranks_boxes(particles->ranks);
    }
    tl_atlas *atlas = &cells->halo->atlas;
    tl_buffer copy = {0};
    tl_buffer_append(&copy, blocks, count * sizeof *blocks);
    tl_atlas_draw(atlas, particles->ranks, (void *)copy.bytes, count, (const double[]){1, 1, 1});
    for (size_t i = 0; i < count; i++) {
        blocks[i] = atlas->blocks[tl_atlas_find(atlas, blocks[i].key, blocks[i].layer)];
    }
    for (size_t row = 0; row < particles->count; row++) {
        places[row] = blocks[places[row]].rank;
    }
    free(blocks);
    tl_particles_send(particles, 0, places);
}

/* Lends a block to the ranks of its neighbours, and marks those as wanted. Returns how many were
 * not yet. */
static size_t lend(const tl_cell_grid *cells, uint32_t index, uint32_t *indices)
{
    const tl_cell_halo *halo = cells->halo;
    const tl_cell_block *block = &cells->blocks[index];
    size_t fresh = 0;
    for (size_t n = 0; n < block->neighbor_count; n++) {
        const uint32_t number = cells->neighbors[block->first_neighbor + n].block;
        tl_buffer *lent = &halo->lent[halo->atlas.blocks[number].rank];
        if (indices[number] < WANTED) {
            continue;
        }
        fresh += indices[number] == ELSEWHERE;
        indices[number] = WANTED;
        if (lent->length == 0 ||
            memcmp(lent->bytes + lent->length - sizeof index, &index, sizeof index) != 0) {
            tl_buffer_append(lent, &index, sizeof index);
        }
    }
    return fresh;
}

/* By rank and then by number, which is how they will arrive. */
static void add_ghosts(tl_cell_grid *cells, uint32_t *indices, size_t count)
{
    const tl_atlas *atlas = &cells->halo->atlas;
    uint64_t *ranks = tl_resize(NULL, count, sizeof *ranks);
    uint32_t *numbers = tl_resize(NULL, count, sizeof *numbers);
    for (uint32_t number = 0, n = 0; n < count; number++) {
        if (indices[number] == WANTED) {
            ranks[n] = atlas->blocks[number].rank;
            numbers[n++] = number;
        }
    }
    tl_sort_keyed(ranks, numbers, count);
    tl_cell_grid_reserve(cells, cells->block_count + count);
    for (; cells->ghost_count < count; cells->ghost_count++) {
        const uint32_t number = numbers[cells->ghost_count];
        indices[number] = (uint32_t)(cells->block_count + cells->ghost_count);
        tl_cell_block *ghost = &cells->blocks[indices[number]];
        *ghost = (tl_cell_block){
            .number = number, .fluid = atlas->blocks[number].layer, .lists = ghost->lists};
    }
    free(numbers);
    free(ranks);
}

void tl_cell_halo_plan(tl_cell_grid *cells)
{
    tl_cell_halo *halo = cells->halo;
    uint32_t *indices = tl_resize(NULL, halo->atlas.count, sizeof *indices);
    for (uint32_t number = 0, index = 0; number < halo->atlas.count; number++) {
        indices[number] = ELSEWHERE;
        if (halo->atlas.blocks[number].rank == (uint32_t)halo->ranks->own) {
            cells->blocks[index].number = number;
            indices[number] = index++;
        }
    }
    for (int rank = 0; rank < halo->ranks->count; rank++) {
        tl_buffer_truncate(&halo->lent[rank], 0);
    }
    size_t wanted = 0;
    size_t neighbor_count = 0;
    for (uint32_t index = 0; index < cells->block_count; index++) {
        wanted += lend(cells, index, indices);
        neighbor_count += cells->blocks[index].neighbor_count;
    }
    add_ghosts(cells, indices, wanted);
    for (size_t n = 0; n < neighbor_count; n++) {
        cells->neighbors[n].block = indices[cells->neighbors[n].block];
    }
    for (int rank = 0; rank < halo->ranks->count; rank++) {
        halo->partners[rank] = halo->lent[rank].length > 0;
    }
    cells->number_count = halo->atlas.count;
    tl_ranks_note_load(halo->ranks, cells->particles->count, 0);
    free(indices);
}

void tl_cell_halo_carry(const tl_cell_grid *cells, tl_cell_cargo cargo)
{
    const tl_cell_halo *halo = cells->halo;
    if (halo == NULL || cells->number_count == 0) {
        return;
    }
    tl_buffer *boxes = tl_ranks_boxes(halo->ranks);
    for (int rank = 0; rank < halo->ranks->count; rank++) {
        const uint32_t *lent = (const void *)halo->lent[rank].bytes;
        for (size_t n = 0; n < halo->lent[rank].length / sizeof *lent; n++) {
            cargo.pack(cargo.context, lent[n], &boxes[rank]);
        }
    }
    boxes = tl_ranks_deliver_to(halo->ranks, halo->partners, boxes);
    size_t ghost = cells->block_count;
    for (int rank = 0; rank < halo->ranks->count; rank++) {
        for (size_t at = 0; at < boxes[rank].length;) {
            at += cargo.unpack(cargo.context, ghost++, boxes[rank].bytes + at);
        }
    }
    tl_ranks_free_boxes(halo->ranks, boxes);
}

typedef struct node_header {
    tl_tile_box box;
    int parted;
} node_header;

static void pack_nodes(void *context, size_t index, tl_buffer *box)
{
    const tl_cell_block *block = &((const tl_cell_grid *)context)->blocks[index];
    tl_buffer_append(box, &(node_header){block->box, block->parted}, sizeof(node_header));
    tl_buffer_append(box, block->lists.nodes, tl_block_node_count(block) * sizeof(tl_channels));
}

static size_t unpack_nodes(void *context, size_t index, const char *bytes)
{
    tl_cell_block *ghost = &((tl_cell_grid *)context)->blocks[index];
    node_header header;
    memcpy(&header, bytes, sizeof header);
    ghost->box = header.box;
    ghost->parted = header.parted != 0;
    const size_t size = tl_block_node_count(ghost) * sizeof(tl_channels);
    tl_block_reserve_nodes(ghost);
    memcpy(ghost->lists.nodes, bytes + sizeof header, size);
    return sizeof header + size;
}

void tl_cell_halo_share_nodes(tl_cell_grid *cells)
{
    tl_cell_halo_carry(cells, (tl_cell_cargo){pack_nodes, unpack_nodes, cells});
}
