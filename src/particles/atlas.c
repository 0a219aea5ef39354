#include "particles/atlas.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/sort.h"
#include "base/vector.h"

enum {
    KEY_BITS = 21 /* blocks that are further out than these number only balance worse */
};

/* The share by which the fullest rank may pass the mean. */
static const double tolerance = 0.01;

/* A new axis moves most particles, so its variance must be this many times the old one's. */
static const double loyalty = 1.5;

typedef struct tl_atlas_cut {
    bool made;
    int axis;
    uint64_t place; /* the blocks from here on are beyond it */
} cut;

/* Orders blocks along an axis, and those of one slab along the others. */
static uint64_t place_of(const tl_atlas_block *block, int axis)
{
    const double half = 1 << (KEY_BITS - 1);
    uint64_t place = 0;
    for (int turn = 0; turn < 3; turn++) {
        place = place << KEY_BITS |
                (uint64_t)tl_clamp(block->key[(axis + turn) % 3] + half, 0, 2 * half - 1);
    }
    return place;
}

static int compare(const void *first, const void *second)
{
    const tl_atlas_block *a = first;
    const tl_atlas_block *b = second;
    return tl_atlas_order(a->key, a->layer, b->key, b->layer);
}

/* Sorts the blocks and adds up those that are the same. Returns how many are left. */
static size_t unite(tl_atlas_block *blocks, size_t count)
{
    size_t kept = 0;
    if (count > 0) {
        qsort(blocks, count, sizeof *blocks, compare);
    }
    for (size_t i = 0; i < count; i++) {
        if (kept > 0 && compare(&blocks[kept - 1], &blocks[i]) == 0) {
            blocks[kept - 1].count += blocks[i].count;
        } else {
            blocks[kept++] = blocks[i];
        }
    }
    return kept;
}

/* Gives each block its rank by the present cuts, and returns the greatest load over the mean. */
static double assign(tl_atlas *atlas, int rank_count)
{
    double *loads = tl_allocate((size_t)rank_count, sizeof *loads);
    double total = 0;
    double most = 0;
    for (size_t i = 0; i < atlas->count; i++) {
        tl_atlas_block *block = &atlas->blocks[i];
        const uint64_t places[3] = {place_of(block, 0), place_of(block, 1), place_of(block, 2)};
        int first = 0;
        for (int end = rank_count; end - first > 1;) {
            const int middle = (first + end) / 2;
            const cut *between = &atlas->cuts[middle];
            *(places[between->axis] < between->place ? &end : &first) = middle;
        }
        block->rank = (uint32_t)first;
        total += block->count;
        most = tl_max(most, loads[first] += block->count);
    }
    free(loads);
    return most * rank_count / tl_max(total, 1);
}

/* Blocks, and the ranks that are to have them. */
typedef struct part {
    uint32_t *numbers;
    uint64_t *places; /* room for as many */
    size_t count;
    int first, end;
} part;

static int widest_axis(const tl_atlas *atlas, part some, const double edges[3], const cut *before)
{
    double variances[3] = {0, 0, 0};
    int widest = 0;
    for (int axis = 0; axis < 3; axis++) {
        double sums[3] = {0, 0, 0};
        for (size_t n = 0; n < some.count; n++) {
            const tl_atlas_block *block = &atlas->blocks[some.numbers[n]];
            const double at =
                edges[axis] * ((double)block->key[axis] - atlas->blocks[some.numbers[0]].key[axis]);
            sums[0] += block->count;
            sums[1] += block->count * at;
            sums[2] += block->count * at * at;
        }
        variances[axis] = (sums[2] - sums[1] * sums[1] / tl_max(sums[0], 1)) *
                          (before->made && before->axis == axis ? loyalty : 1);
        widest = variances[axis] > variances[widest] ? axis : widest;
    }
    return widest;
}

static void divide(tl_atlas *atlas, part whole, const double edges[3])
{
    const int middle = (whole.first + whole.end) / 2;
    if (whole.end - whole.first < 2) {
        return;
    }
    const int axis = widest_axis(atlas, whole, edges, &atlas->cuts[middle]);
    double wanted = 0;
    for (size_t n = 0; n < whole.count; n++) {
        whole.places[n] = place_of(&atlas->blocks[whole.numbers[n]], axis);
        wanted += atlas->blocks[whole.numbers[n]].count;
    }
    tl_sort_keyed(whole.places, whole.numbers, whole.count);
    wanted *= (double)(middle - whole.first) / (whole.end - whole.first);
    size_t near = 0;
    for (; near < whole.count; near++) {
        const double count = atlas->blocks[whole.numbers[near]].count;
        if (count / 2 > wanted && (near == 0 || whole.places[near] > whole.places[near - 1])) {
            break;
        }
        wanted -= count;
    }
    atlas->cuts[middle] = (cut){true, axis, near < whole.count ? whole.places[near] : UINT64_MAX};
    divide(atlas, (part){whole.numbers, whole.places, near, whole.first, middle}, edges);
    divide(atlas, (part){whole.numbers + near, whole.places, whole.count - near, middle, whole.end},
           edges);
}

static void rebalance(tl_atlas *atlas, tl_ranks *ranks, const double edges[3])
{
    const part whole = {tl_resize(NULL, atlas->count, sizeof(uint32_t)),
                        tl_resize(NULL, atlas->count, sizeof(uint64_t)), atlas->count, 0,
                        ranks->count};
    for (uint32_t number = 0; number < atlas->count; number++) {
        whole.numbers[number] = number;
    }
    divide(atlas, whole, edges);
    assign(atlas, ranks->count);
    ranks->traffic.rebalances++;
    free(whole.numbers);
    free(whole.places);
}

void tl_atlas_draw(tl_atlas *atlas, tl_ranks *ranks, tl_atlas_block *blocks, size_t count,
                   const double edges[3])
{
    free(atlas->blocks);
    atlas->count = unite(blocks, count);
    atlas->blocks = tl_ranks_pool(ranks, blocks, &atlas->count, sizeof *blocks);
    atlas->count = unite(atlas->blocks, atlas->count);
    if (atlas->cuts == NULL) {
        atlas->cuts = tl_allocate((size_t)ranks->count, sizeof *atlas->cuts);
    }
    if (assign(atlas, ranks->count) > 1 + tolerance) {
        rebalance(atlas, ranks, edges);
    }
}

int32_t tl_atlas_find(const tl_atlas *atlas, const int32_t key[3], uint32_t layer)
{
    const tl_atlas_block wanted = {{key[0], key[1], key[2]}, .layer = layer};
    const tl_atlas_block *found =
        atlas->count > 0 ? bsearch(&wanted, atlas->blocks, atlas->count, sizeof wanted, compare)
                         : NULL;
    return found != NULL ? (int32_t)(found - atlas->blocks) : -1;
}

void tl_atlas_free(tl_atlas *atlas)
{
    free(atlas->blocks);
    free(atlas->cuts);
}
