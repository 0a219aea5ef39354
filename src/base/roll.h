/* A list that the ranks write together, in the order that one process would have. Sums of floats
 * that go through it are therefore the same however the work was divided. */
#ifndef TALUS_BASE_ROLL_H
#define TALUS_BASE_ROLL_H

#include "base/ranks.h"

/* A zeroed one is empty. */
typedef struct tl_roll {
    void *items;
    size_t count, capacity;
    tl_buffer runs; /* the keys and lengths of what was added */
} tl_roll;

/* Keys must not fall, and no two ranks may use the same. */
void tl_roll_add(tl_roll *roll, uint64_t key, const void *items, size_t count, size_t size);

/* Collective: gives each rank the items of all, by key. Clear it before adding more. */
void tl_roll_pool(tl_roll *roll, tl_ranks *ranks, size_t size);

void tl_roll_clear(tl_roll *roll);
void tl_roll_free(tl_roll *roll);

#endif
