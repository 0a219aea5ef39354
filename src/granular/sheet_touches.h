/* Where particles touch deformables (coupling/sheets.h). A touch is a wall to its particle, under
 * the same law, and hands the opposite impulse to the feet that it is made of.
 *
 * A substep: the solver takes it, rub, the sheets move, follow, guard. */
#ifndef TALUS_GRANULAR_SHEET_TOUCHES_H
#define TALUS_GRANULAR_SHEET_TOUCHES_H

#include "granular/granular.h"

/* The feet of a particle on one sheet that face about the same way. */
typedef struct tl_grain_touch {
    uint32_t row;
    uint32_t first, count; /* its loads */
    float distance;        /* spacings from the sheet's surface */
    float normal[3];
    float velocity[3]; /* m/s, of the sheet */
    float friction;

    float acceleration[3]; /* m/s²; the law's answer */
    /* m/s² of that along the normal, which is only damping. A light sheet will take it back, so
     * it reaches the grid together with the tie's kick, and not before. */
    float damping;
    float arrival; /* m/s; its speed towards the sheet, times the share of its tie that is new */
    float tied;    /* from 0 to 1, by distance; the law makes it the share of the particle's mass */
} tl_grain_touch;

typedef struct tl_block_sheets {
    tl_grain_touch *touches; /* by row */
    size_t touch_count, touch_capacity;
    tl_sheet_load *loads; /* until they are given, `tied` is each one's share of its touch */
    size_t load_count, load_capacity;
    bool near;    /* whether a sheet has been since the last sort */
    double clear; /* as a row's, until then */
} tl_block_sheets;

/* Nothing in it outlasts a sort. */
typedef struct tl_grain_sheets {
    tl_block_sheets *blocks;
    size_t block_capacity;
    tl_sheet_feet *feet; /* room, for each worker */
    uint64_t sorts;      /* the grid's, when it was last cleared */
    double travel;       /* spacings by which any particle and sheet may have neared since then */

    /* By row. */
    float *clear;       /* the travel at which it may first reach a sheet */
    int32_t *before[3]; /* its place before its last move */
    size_t capacity;
} tl_grain_sheets;

/* Spacings that a sheet counts as thicker. Its guard moves a particle but does not slow it, so the
 * springs need the room to do that first. */
#define TL_SHEET_SKIN 0.15

/* Spacings for which one search proves a particle, or a block, clear. */
#define TL_SHEET_LOOK 2.5

void tl_grain_sheets_destroy(tl_grain_sheets *own, int workers);

/* Before a pass that uses them. It does nothing in a scene without sheets. */
void tl_grain_sheets_prepare(tl_granular *granular);

/* False only if no sheet is within reach of the block's particles, or has passed them. */
bool tl_grain_sheets_near(const tl_granular *granular, size_t index);

/* In the first pass: finds a block's touches, or returns NULL. Once the law has answered, give. */
tl_block_sheets *tl_grain_sheets_touch(const tl_granular *granular, size_t index, size_t worker);
void tl_grain_sheets_give(const tl_granular *granular, size_t index);

/* ---- sheet_ties.c, for a scene with sheets ---- */

/* Collective. Sees that no tie adds energy, and then fills `loads`. */
void tl_granular_rub_sheets(tl_granular *granular);

/* Gives the tied particles their share of the vertices' changes of velocity. */
void tl_granular_follow_sheets(tl_granular *granular, const tl_vec3 *changes);

/* Puts back the particles that have passed through a sheet in its last move, which must span the
 * last substep or, before the first, the round's lead. */
void tl_granular_guard_sheets(tl_granular *granular);

#endif
