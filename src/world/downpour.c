#include "world/downpour.h"

#include <stdlib.h>

#include "base/memory.h"
#include "particles/shares.h"

enum {
    MOST_WAITING = 4096
};

void tl_downpour_offer(tl_downpour *downpour, tl_drop drop, size_t source)
{
    const size_t place = downpour->count + downpour->waiting++;
    downpour->items =
        tl_reserve(downpour->items, &downpour->capacity, place + 1, sizeof *downpour->items);
    downpour->items[place] = (tl_newcomer){drop, .source = (uint32_t)source};
    if (downpour->waiting == MOST_WAITING) {
        tl_downpour_admit(downpour);
    }
}

void tl_downpour_admit(tl_downpour *downpour)
{
    const size_t first = downpour->count;
    bool taken[MOST_WAITING];
    for (size_t n = 0; n < downpour->waiting; n++) {
        const tl_vec3 point = downpour->items[first + n].drop.position;
        taken[n] = tl_crowd_takes(&downpour->crowds[0], point) ||
                   tl_crowd_takes(&downpour->crowds[1], point);
    }
    tl_ranks_any_of(downpour->particles->ranks, taken, downpour->waiting);
    for (size_t n = 0; n < downpour->waiting; n++) {
        if (taken[n]) {
            continue;
        }
        tl_newcomer one = downpour->items[first + n];
        const tl_bounds spot = {one.drop.position, one.drop.position};
        one.number = (int64_t)downpour->total++;
        downpour->bounds = one.number == 0 ? spot : tl_bounds_join(downpour->bounds, spot);
        if (tl_particles_keep(downpour->particles, one.number)) {
            downpour->items[downpour->count++] = one;
        }
    }
    downpour->waiting = 0;
}

void tl_downpour_free(tl_downpour *downpour)
{
    tl_crowd_free(&downpour->crowds[0]);
    tl_crowd_free(&downpour->crowds[1]);
    free(downpour->items);
}
