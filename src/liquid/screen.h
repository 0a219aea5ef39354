/* Screening: liquid does not feel liquid through a thin wall. A pair counts for nothing if the line
 * between its particles meets the wall, and in full if that passes at some distance. Between the
 * two it is dim, so that density is continuous round a rim, and the wall pushes with its gradient.
 *
 * All but the pairs that count in full are blanked in the block's list until it is next prepared.
 */
#ifndef TALUS_LIQUID_SCREEN_H
#define TALUS_LIQUID_SCREEN_H

#include "liquid/passes.h"
#include "particles/tile.h"

typedef struct tl_dim_pair {
    uint32_t particle, other;
    size_t surface;  /* that dims it */
    float center[3]; /* as its patch's; for a deformable's, the place on it */
    float weight;    /* what it adds to the sum of the kernel */
    /* Minus that weight's gradient over 20: from the other particle, and from the wall. */
    float push[3], wall_push[3];
} tl_dim_pair;

/* Those of a block that are still to be taken. */
typedef struct tl_dim_pairs {
    const tl_dim_pair *next;
    size_t count;
} tl_dim_pairs;

TL_DECLARE_VARIANTS(tl_task, tl_liquid_screen);

/* Screens the list of a block that the worker has just prepared. */
TL_INLINE tl_dim_pairs tl_screen_list(const tl_liquid_pass *pass, size_t block, int worker)
{
    const tl_list *list = &pass->liquid->neighbors.lists[block];
    if (pass->liquid->surfaces->screens) {
        TL_VARIANT(tl_liquid_screen)((void *)pass, block, worker);
    }
    return (tl_dim_pairs){list->dim, list->dim_count};
}

/* Adds their weights to the sums of the vector of particles from `first` on, which is the next. */
TL_INLINE tl_floats tl_dim_pairs_add(tl_dim_pairs *pairs, size_t first, tl_floats sums)
{
    for (; pairs->count > 0 && pairs->next->particle < first + TL_LANES; pairs->count--) {
        const tl_ints own = tl_first_lanes(pairs->next->particle - first + 1) &
                            ~tl_first_lanes(pairs->next->particle - first);
        sums = tl_select(own, sums + pairs->next++->weight, sums);
    }
    return sums;
}

/* Adds their pressure to the velocities of a block's particles, and gives the walls their part. */
void tl_liquid_push_dim_pairs(const tl_liquid_pass *pass, size_t block);

#endif
