/* New particles on their way in among the others. Every rank offers them all, in one order, and
 * keeps its share of those whose places are free. */
#ifndef TALUS_WORLD_DOWNPOUR_H
#define TALUS_WORLD_DOWNPOUR_H

#include "model/model.h"
#include "particles/crowd.h"

typedef struct tl_newcomer {
    tl_drop drop;    /* from the origin */
    int64_t number;  /* among those that were let in */
    uint32_t source; /* as it was offered */
} tl_newcomer;

/* It begins zeroed, but for the first two. */
typedef struct tl_downpour {
    const tl_particles *particles; /* whose ranks share it */
    tl_crowd crowds[2];            /* this rank's liquid and solids that are there; it owns them */
    tl_newcomer *items;            /* this rank's, and then those that wait to be let in */
    size_t count, waiting, capacity;
    size_t total;     /* of all ranks */
    tl_bounds bounds; /* round those */
} tl_downpour;

/* Both are collective. The second follows the last offer. */
void tl_downpour_offer(tl_downpour *downpour, tl_drop drop, size_t source);
void tl_downpour_admit(tl_downpour *downpour);

void tl_downpour_free(tl_downpour *downpour);

#endif
