/* Regions that span ranks. Each rank finds those of its own particles and a fringe of copies. A
 * copy and its original then say that two of the ranks' regions are one. */
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/sets.h"
#include "base/sort.h"
#include "particles/regions_parts.h"

/* A tile is this many halvings wider than a cell. Ranks only tell each other their tiles. */
enum {
    TILE_BITS = 2
};

static uint64_t cell_of(const tl_particles *particles, const tl_cubes *cells, size_t row)
{
    return tl_cubes_key(cells, particles->dimensions, tl_region_member_at(particles, row));
}

static uint64_t tile_of(uint64_t cell)
{
    const uint64_t low = (1U << TILE_BITS) - 1;
    return cell & ~(low | low << TL_INDEX_BITS | low << 2 * TL_INDEX_BITS);
}

/* The tiles that other ranks have particles in, rising. */
typedef struct directory {
    uint64_t *tiles;
    uint32_t *ranks;
    size_t count;
} directory;

/* Each once, and followed by the rank. */
static tl_buffer list_own_tiles(const tl_particles *particles, const tl_cubes *cells)
{
    uint64_t *tiles = tl_resize(NULL, particles->count, sizeof *tiles);
    size_t count = 0;
    for (size_t row = 0; row < particles->count; row++) {
        tiles[count] = tile_of(cell_of(particles, cells, row));
        count += count == 0 || tiles[count] != tiles[count - 1];
    }
    uint32_t *unused = tl_allocate(count, sizeof *unused);
    tl_sort_keyed(tiles, unused, count);
    tl_buffer list = {0};
    for (size_t n = 0; n < count; n++) {
        if (n == 0 || tiles[n] != tiles[n - 1]) {
            const uint64_t entry[2] = {tiles[n], (uint64_t)particles->ranks->own};
            tl_buffer_append(&list, entry, sizeof entry);
        }
    }
    free(unused);
    free(tiles);
    return list;
}

static directory list_other_tiles(const tl_particles *particles, const tl_cubes *cells)
{
    const tl_buffer own = list_own_tiles(particles, cells);
    size_t count = own.length / sizeof(uint64_t[2]);
    uint64_t(*all)[2] = tl_ranks_pool(particles->ranks, own.bytes, &count, sizeof *all);
    directory others = {tl_resize(NULL, count, sizeof(uint64_t)),
                        tl_resize(NULL, count, sizeof(uint32_t)), 0};
    for (size_t n = 0; n < count; n++) {
        others.tiles[others.count] = all[n][0];
        others.ranks[others.count] = (uint32_t)all[n][1];
        others.count += all[n][1] != (uint64_t)particles->ranks->own;
    }
    tl_sort_keyed(others.tiles, others.ranks, others.count);
    free(all);
    return others;
}

/* Ranks, each once. */
typedef struct audience {
    uint32_t *ranks;
    size_t count;
} audience;

static void invite(audience *found, const directory *others, uint64_t tile)
{
    for (size_t n = tl_sort_find(others->tiles, others->count, tile);
         n < others->count && others->tiles[n] == tile; n++) {
        size_t place = 0;
        while (place < found->count && found->ranks[place] != others->ranks[n]) {
            place++;
        }
        found->ranks[place] = others->ranks[n];
        found->count += place == found->count;
    }
}

/* Those that have a tile with this cell or one beside it. */
static void find_audience(audience *found, const directory *others, const tl_cubes *cells,
                          uint64_t cell)
{
    uint64_t tiles[27] = {tile_of(cell)};
    size_t count = 1;
    for (int axis = 0; axis < 3; axis++) {
        const int shift = TL_INDEX_BITS * axis;
        const size_t before = count;
        for (int step = -1; step <= 1; step += 2) {
            const int64_t index = tl_cubes_wrap(cells, axis, tl_cubes_step(cell, axis, step));
            const uint64_t change =
                tile_of((uint64_t)(index ^ tl_cubes_step(cell, axis, 0)) << shift);
            for (size_t n = 0; change != 0 && n < before; n++) {
                tiles[count++] = tiles[n] ^ change;
            }
        }
    }
    found->count = 0;
    for (size_t n = 0; n < count; n++) {
        invite(found, others, tiles[n]);
    }
}

tl_fringe tl_fringe_gather(const tl_particles *particles, const tl_cubes *cells)
{
    tl_ranks *ranks = particles->ranks;
    const directory others = list_other_tiles(particles, cells);
    audience found = {tl_resize(NULL, (size_t)ranks->count, sizeof(uint32_t)), 0};
    tl_fringe fringe = {.counts = tl_allocate((size_t)ranks->count, sizeof(size_t)),
                        .lent = tl_ranks_boxes(ranks)};
    tl_buffer *boxes = tl_ranks_boxes(ranks);
    uint64_t last = UINT64_MAX;
    for (uint32_t row = 0; row < particles->count; row++) {
        const tl_region_member member = tl_region_member_at(particles, row);
        const uint64_t cell = tl_cubes_key(cells, particles->dimensions, member);
        if (cell != last) {
            find_audience(&found, &others, cells, last = cell);
        }
        for (size_t n = 0; n < found.count; n++) {
            tl_buffer_append(&boxes[found.ranks[n]], &member, sizeof member);
            tl_buffer_append(&fringe.lent[found.ranks[n]], &row, sizeof row);
        }
    }
    free(found.ranks);
    free(others.tiles);
    free(others.ranks);
    boxes = tl_ranks_deliver(ranks, boxes);
    tl_buffer all = {0};
    for (int rank = 0; rank < ranks->count; rank++) {
        fringe.count += fringe.counts[rank] = boxes[rank].length / sizeof(tl_region_member);
        tl_buffer_append(&all, boxes[rank].bytes, boxes[rank].length);
    }
    tl_ranks_free_boxes(ranks, boxes);
    fringe.members = (void *)all.bytes;
    return fringe;
}

/* Pairs of regions that are one, by their places among those of all ranks in turn. This rank's
 * begin at `first`. */
static tl_buffer find_links(const tl_fringe *fringe, const tl_particles *particles,
                            const uint32_t *numbers, uint32_t first)
{
    tl_ranks *ranks = particles->ranks;
    tl_buffer *boxes = tl_ranks_boxes(ranks);
    const uint32_t *next = numbers + particles->count;
    for (int rank = 0; rank < ranks->count; rank++) {
        uint32_t *places = tl_buffer_extend(&boxes[rank], fringe->counts[rank] * sizeof *places);
        for (size_t n = 0; n < fringe->counts[rank]; n++) {
            places[n] = first + *next++;
        }
    }
    boxes = tl_ranks_deliver(ranks, boxes);
    tl_buffer links = {0};
    uint32_t last[2] = {0, 0};
    for (int rank = 0; rank < ranks->count; rank++) {
        const uint32_t *rows = (const void *)fringe->lent[rank].bytes;
        const uint32_t *places = (const void *)boxes[rank].bytes;
        for (size_t n = 0; n < boxes[rank].length / sizeof *places; n++) {
            const uint32_t link[2] = {first + numbers[rows[n]], places[n]};
            if (memcmp(link, last, sizeof link) != 0) {
                tl_buffer_append(&links, memcpy(last, link, sizeof link), sizeof link);
            }
        }
    }
    tl_ranks_free_boxes(ranks, boxes);
    return links;
}

/* Where each label comes among all. */
static uint32_t *rank_labels(const tl_region_label *labels, size_t count)
{
    uint64_t *keys = tl_resize(NULL, count, sizeof *keys);
    uint32_t *order = tl_resize(NULL, count, sizeof *order);
    uint32_t *places = tl_resize(NULL, count, sizeof *places);
    for (uint32_t n = 0; n < count; n++) {
        keys[n] = labels[n].particle;
        order[n] = n;
    }
    tl_sort_keyed(keys, order, count);
    for (size_t n = 0; n < count; n++) {
        keys[n] = labels[order[n]].cell;
    }
    tl_sort_keyed(keys, order, count);
    for (uint32_t n = 0; n < count; n++) {
        places[order[n]] = n;
    }
    free(order);
    free(keys);
    return places;
}

size_t tl_fringe_unite(tl_fringe *fringe, const tl_particles *particles, uint32_t *numbers,
                       tl_region_label *labels, size_t count)
{
    tl_ranks *ranks = particles->ranks;
    const uint32_t first = (uint32_t)tl_ranks_before(ranks, count);
    const tl_buffer own = find_links(fringe, particles, numbers, first);
    size_t link_count = own.length / sizeof(uint32_t[2]);
    uint32_t(*links)[2] = tl_ranks_pool(ranks, own.bytes, &link_count, sizeof *links);
    labels = tl_ranks_pool(ranks, labels, &count, sizeof *labels);
    uint32_t *places = rank_labels(labels, count);
    uint32_t *parents = tl_resize(NULL, count, sizeof *parents);
    for (uint32_t place = 0; place < count; place++) {
        parents[place] = place;
    }
    for (size_t n = 0; n < link_count; n++) {
        tl_sets_join(parents, places[links[n][0]], places[links[n][1]]);
    }
    const size_t total = tl_sets_number(parents, count);
    for (size_t row = 0; row < particles->count; row++) {
        numbers[row] = parents[places[first + numbers[row]]];
    }
    free(parents);
    free(places);
    free(labels);
    free(links);
    free(fringe->members);
    free(fringe->counts);
    tl_ranks_free_boxes(ranks, fringe->lent);
    return total;
}
