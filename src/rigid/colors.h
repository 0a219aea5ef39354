/* The manifolds of a round, in colours: no two of one colour share a body that they can move. */
#ifndef TALUS_RIGID_COLORS_H
#define TALUS_RIGID_COLORS_H

#include "rigid/passes.h"
#include "rigid/rigid.h"

/* Links are of three classes: between dynamic bodies; between what cannot move and a body with
 * joints; and one without. What cannot move comes last, and so has the last word. Each class begins
 * with a colour for the links that find no other. */
enum {
    TL_LOOSE_COLORS = 48,
    TL_FIRM_COLORS = 16,
    TL_FIRST_JOINTED_COLOR = 1 + TL_LOOSE_COLORS,
    TL_FIRST_STIFF_COLOR = TL_FIRST_JOINTED_COLOR + 1 + TL_FIRM_COLORS,
    TL_COLORS = TL_FIRST_STIFF_COLOR + 1 + TL_FIRM_COLORS
};

typedef struct tl_coloring {
    tl_pass_link *links; /* by pair; with bodies in place of slots */
    uint8_t *colors;     /* one for each */
    size_t count, capacity;
    size_t counts[TL_COLORS];
    uint64_t *used; /* by body; a bit for each colour that it has */
    size_t used_capacity;
} tl_coloring;

/* Reads only the pairs, the list of awake bodies, and which bodies have joints. */
void tl_coloring_find(tl_coloring *coloring, const tl_rigid *rigid);
void tl_coloring_free(tl_coloring *coloring);

#endif
