/* What the leading rank tells the others, for leader.c and follower.c. An order is broadcast, and
 * so is all that follows it but the rows of particles. */
#ifndef TALUS_RECORD_ORDERS_H
#define TALUS_RECORD_ORDERS_H

#include "base/ranks.h"
#include "record/dataset.h"

typedef enum tl_order_kind {
    TL_ORDER_ERRAND, /* the errand and its value */

    /* A scene follows each of these three: its number of assets, its text, and each asset's name
     * and bytes, all with their lengths before them. The ranks then agree that it has loaded. */
    TL_ORDER_CREATE,
    TL_ORDER_RESTORE, /* from the arrays that came last */
    TL_ORDER_FORK,

    TL_ORDER_NEW_STATE,
    TL_ORDER_ARRAY, /* its type and count; its name follows, then its values or each rank's slice */

    TL_ORDER_RENEW,
    TL_ORDER_BEGIN_RECORDING,
    TL_ORDER_STEP,
    TL_ORDER_HASH,
    TL_ORDER_TOTALS,
    TL_ORDER_PARTICLES, /* the fluid and the field */
    TL_ORDER_SAVE,
    TL_ORDER_WET_BODIES,      /* the fluid */
    TL_ORDER_WET_DEFORMABLES, /* the fluid */
    TL_ORDER_DESTROY
} tl_order_kind;

typedef struct tl_order {
    uint64_t kind;
    uint64_t values[2];
} tl_order;

enum {
    TL_SLICE_BATCH = 1 << 17 /* rows in one message */
};

/* The first of `count` rows that a rank restores; `count` for the rank after the last. */
static inline uint64_t tl_slice_start(const tl_ranks *ranks, int rank, uint64_t count)
{
    const uint64_t parts = (uint64_t)ranks->count;
    return count / parts * (uint64_t)rank + tl_least(count % parts, (uint64_t)rank);
}

#endif
