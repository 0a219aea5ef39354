/* Gives the round's manifolds their colours. A link's colour follows from the earlier links of its
 * two bodies alone, so this needs no islands, and runs while another thread finds them. */
#include "rigid/colors.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "rigid/parts.h"

static void reserve_links(tl_coloring *coloring, size_t count)
{
    if (count > coloring->capacity) {
        coloring->capacity = count + count / 4;
        coloring->links = tl_resize(coloring->links, coloring->capacity, sizeof *coloring->links);
        coloring->colors = tl_resize(coloring->colors, coloring->capacity, 1);
    }
}

/* The first colour that neither body has, counted from that of the links that find none. */
static int take_loose_color(uint64_t *first, uint64_t *second)
{
    const uint64_t open = ~(*first | *second) & ((UINT64_C(1) << TL_LOOSE_COLORS) - 1);
    *first |= open & -open;
    *second |= open & -open;
    return open != 0 ? 1 + __builtin_ctzll(open) : 0;
}

static int take_firm_color(uint64_t *used)
{
    const uint64_t open = ~*used >> TL_LOOSE_COLORS;
    *used |= (open & -open) << TL_LOOSE_COLORS;
    return open != 0 ? 1 + __builtin_ctzll(open) : 0;
}

static void choose_colors(tl_coloring *coloring, tl_pair_list pairs, const tl_body *bodies)
{
    uint64_t *used = coloring->used;
    size_t count = 0;
    for (size_t i = 0; i < pairs.count; i++) {
        const tl_pair *pair = &pairs.items[i];
        const size_t manifolds = pair->count;
        if (manifolds == 0) {
            continue;
        }
        const uint32_t first = pair->bodies[0];
        const uint32_t second = pair->bodies[1];
        reserve_links(coloring, count + manifolds);
        for (size_t n = 0; n < manifolds; n++, count++) {
            const int color =
                (pair->flags & TL_PAIR_FIRM) == 0
                    ? take_loose_color(&used[first], &used[second])
                    : take_firm_color(&used[second]) +
                          (bodies[second].jointed ? TL_FIRST_JOINTED_COLOR : TL_FIRST_STIFF_COLOR);
            coloring->counts[color]++;
            coloring->links[count] = (tl_pass_link){&pair->manifolds[n], {first, second}};
            coloring->colors[count] = (uint8_t)color;
        }
    }
    coloring->count = count;
}

/* It works on a copy, away from the cache lines that the other thread writes. */
void tl_coloring_find(tl_coloring *coloring, const tl_rigid *rigid)
{
    tl_coloring own = *coloring;
    own.used = tl_reserve(own.used, &own.used_capacity, rigid->count, sizeof *own.used);
    const tl_item_list awake = rigid->awake;
    for (size_t n = 0; n < awake.count; n++) {
        own.used[awake.items[n]] = 0;
    }
    memset(own.counts, 0, sizeof own.counts);
    choose_colors(&own, rigid->pairs, rigid->bodies);
    *coloring = own;
}

void tl_coloring_free(tl_coloring *coloring)
{
    free(coloring->links);
    free(coloring->colors);
    free(coloring->used);
}
