/* Banks: the particles of granular solids, as the liquid meets them. They add to its density, have
 * no pressure of their own, and take the opposite of every impulse (after Akinci et al. 2012).
 * talus-granular(7) gives the equations.
 *
 * The world says where the banks are. Each block of the liquid keeps a shore: the grains near it,
 * and the pairs that they may make with its particles. Lengths here are in kernel radii. */
#ifndef TALUS_LIQUID_BANKS_H
#define TALUS_LIQUID_BANKS_H

#include "base/roll.h"
#include "liquid/passes.h"

/* Spacings beyond the kernel radius within which pairs are listed. */
#define TL_SHORE_SKIN 0.5

/* Grains of one solid that lie together. The arrays begin at the first of them. */
typedef struct tl_bank {
    size_t fluid, count;
    tl_bounds bounds;        /* m from the origin */
    int64_t origin[3];       /* ticks */
    const int32_t *place[3]; /* ticks from that */
    const float *velocity[3];
    float *push[3]; /* m/s², which tl_banks_hand_over adds to; NULL if another rank has it */
} tl_bank;

static inline bool tl_bank_is_own(const tl_bank *bank)
{
    return bank->push[0] != NULL;
}

/* A grain, or its image across periodic sides. */
typedef struct tl_shore_grain {
    uint32_t bank, index;
    uint32_t base[3];  /* ticks from the block's centre to the bank's origin */
    float at[3];       /* from the block's centre */
    float lightness;   /* m³/kg: one over its density */
    float momentum[3]; /* kg/(m² s) that it has been given in this substep */
} tl_shore_grain;

/* A particle with grains near it. Its lists begin where those of the one before end. */
typedef struct tl_shore_particle {
    uint32_t index; /* in its block */
    uint32_t listed_end, pair_end;
    float fill; /* the share of its kernel that grains take */
    float gain; /* of its density, for more of that */
} tl_shore_particle;

typedef struct tl_shore_pair {
    uint32_t grain;
    float fill;
    float slope[3]; /* by which that falls as the particle moves */
} tl_shore_pair;

typedef struct tl_shore {
    /* As of the last search. */
    uint64_t edition;
    double travel;
    tl_bounds searched; /* m from the origin, round the block's particles */
    bool anchored;      /* whether any grain was near that */
    uint32_t *anchors;  /* if so, their positions, axis after axis */
    tl_shore_grain *grains;
    tl_shore_particle *particles;
    uint32_t *listed; /* grains */
    size_t grain_count, particle_count;

    /* As of the last measure. The floats are by particle of the block. */
    bool touched;
    tl_shore_pair *pairs;
    float *cover; /* added to its relative density */
    float *give;  /* the share of its pressure that a stiff contact forgoes */
    float *slope[3];

    size_t anchor_capacity, grain_capacity, particle_capacity, listed_capacity, pair_capacity;
    size_t float_capacity;
} tl_shore;

/* A zeroed one has no banks. */
typedef struct tl_banks {
    const tl_particles *grains; /* all that the banks are made of, for use between rounds */
    tl_bank *items; /* of all ranks; those that this one has not borrowed have empty bounds */
    size_t count, capacity;
    tl_bounds bounds; /* round all */
    uint64_t edition; /* must rise when the grains change banks or order */
    double travel;    /* m; must rise by as much as any grain moves */
    bool touched;     /* whether any met liquid in the last substep */

    tl_shore *shores; /* by block of the liquid */
    size_t shore_capacity;
    tl_roll pushes;

    /* See banks_ranks.c. */
    bool *lent; /* by own bank, then rank */
    uint64_t lent_edition;
    tl_buffer *borrowed; /* by rank; or NULL */
    const tl_ranks *lenders;
} tl_banks;

static inline bool tl_liquid_has_banks(const tl_liquid *liquid)
{
    return liquid->banks != NULL && liquid->banks->count > 0;
}

void tl_banks_free(tl_banks *banks);

/* After the liquid was sorted into so many blocks. */
void tl_banks_sorted(tl_banks *banks, size_t block_count);

/* Collective. Before the squeeze pass: borrows the banks that this rank's liquid may meet. */
void tl_banks_share(const tl_liquid *liquid);
void tl_banks_give_back(tl_banks *banks);

/* In the squeeze pass, of a prepared block. NULL if no grain touches it. */
const tl_shore *tl_shore_measure(const tl_liquid_pass *pass, size_t block);

/* In the push pass: gives the grains the opposite of what the kernel will give the particles by
 * `slope`, and lets both drag on each other. NULL as above. */
const tl_shore *tl_shore_push(const tl_liquid_pass *pass, size_t block);

/* After a measure: whether liquid of a block bears grains from below. */
bool tl_shore_overhangs(const tl_liquid *liquid, size_t block, tl_vec3 up);

/* Collective, as is the next. After a substep: adds what the grains were given in it to their
 * banks' `push`. */
void tl_banks_hand_over(const tl_liquid *liquid);

/* After tl_liquid_start: the same for the pressure that the liquid starts with. */
void tl_banks_weigh(tl_liquid *liquid);

/* banks_search.c: makes a shore's lists whole, if they may have ceased to be. */
void tl_shore_renew(const tl_liquid *liquid, size_t block);

static inline void tl_shore_place_grain(const tl_liquid *liquid, tl_shore_grain *grain)
{
    const tl_bank *bank = &liquid->banks->items[grain->bank];
    for (int axis = 0; axis < (liquid->particles->dimensions == 3 ? 3 : 2); axis++) {
        const uint32_t ticks = grain->base[axis] + (uint32_t)bank->place[axis][grain->index];
        grain->at[axis] = (float)(int32_t)ticks * liquid->neighbors.scale;
    }
}

/* From its block's centre. */
static inline void tl_shore_place_particle(const tl_liquid *liquid, const tl_block *block,
                                           size_t index, float at[3])
{
    at[2] = 0;
    for (int axis = 0; axis < (liquid->particles->dimensions == 3 ? 3 : 2); axis++) {
        const uint32_t ticks =
            liquid->neighbors.grid.now[axis][block->first + index] - (uint32_t)block->center[axis];
        at[axis] = (float)(int32_t)ticks * liquid->neighbors.scale;
    }
}

#endif
