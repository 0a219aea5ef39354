/* What the law of ties keeps. */
#ifndef TALUS_DEFORMABLE_TIES_PARTS_H
#define TALUS_DEFORMABLE_TIES_PARTS_H

#include "deformable/law.h"
#include "deformable/ties.h"

typedef struct tl_ties {
    tl_deformables *all;
    tl_body_pin *items;
    tl_tie_memory *memories;
    size_t count;
    tl_grip *grips;
    size_t grip_count;
    tl_body_pin **by_vertex;
    tl_arena arena;
} tl_ties;

/* ---- ties.c ---- */

tl_ties *tl_ties_of(const tl_deformables *all);

/* ---- ties_setup.c ---- */

void *tl_ties_create(tl_deformables *all);

void tl_ties_destroy(void *context);

void tl_ties_state(void *context, tl_state_table *table);

tl_status tl_ties_restored(void *context, const tl_state_table *saved, tl_error *error);

#endif
