/* The processes that share one simulation, and what they tell each other. Each has a part of the
 * particles, and all else whole.
 *
 * A function here is collective unless it says otherwise: every rank must call it, in the same
 * order. So no call may depend on what only one rank knows, such as how many particles it has.
 * NULL stands for a process that is alone, to which they cost nothing. */
#ifndef TALUS_BASE_RANKS_H
#define TALUS_BASE_RANKS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/buffer.h"
#include "base/error.h"
#include "base/sum.h"

typedef struct tl_ranks tl_ranks;

typedef enum tl_reduction {
    TL_REDUCE_SUM, /* modulo 2⁶⁴ */
    TL_REDUCE_MAX
} tl_reduction;

typedef struct tl_message {
    int rank; /* another one */
    void *bytes;
    size_t size; /* may be 0 */
} tl_message;

/* What carries the bytes. Only the thread that steps the world calls it. A failure does not return.
 */
typedef struct tl_transport {
    void (*reduce)(tl_ranks *ranks, tl_reduction how, int64_t *values, size_t count);
    void (*broadcast)(tl_ranks *ranks, int from, void *bytes, size_t size);
    /* `all` gets the bytes of each rank in turn, as many as `sizes` has for it. */
    void (*gather)(tl_ranks *ranks, const void *own, void *all, const uint64_t *sizes);
    /* What one rank has in to[other], the other gets in from[one]. */
    void (*transpose)(tl_ranks *ranks, const uint64_t *to, uint64_t *from);
    /* At most one message to each rank and one from each, whose sizes both ends know. */
    void (*trade)(tl_ranks *ranks, const tl_message *sends, size_t send_count,
                  const tl_message *receipts, size_t receipt_count);
} tl_transport;

/* Of one rank, so far. */
typedef struct tl_traffic {
    uint64_t collectives, collective_bytes;   /* the bytes that it got by them */
    uint64_t trades, messages, message_bytes; /* that it sent */
    uint64_t migrants;                        /* particles that it gave to others */
    uint64_t rebalances;
    uint64_t most_particles, most_ghosts; /* at any sort of either solver */
} tl_traffic;

struct tl_ranks {
    int own, count; /* at least 2; rank 0 leads */
    const tl_transport *transport;
    void *context; /* the transport's */
    tl_traffic traffic;
};

/* ---- Not collective ---- */

static inline int tl_ranks_count(const tl_ranks *ranks)
{
    return ranks != NULL ? ranks->count : 1;
}

static inline int tl_ranks_own(const tl_ranks *ranks)
{
    return ranks != NULL ? ranks->own : 0;
}

/* For the traffic, after a sort. */
void tl_ranks_note_load(tl_ranks *ranks, size_t particles, size_t ghosts);

/* ---- Each rank gets the same answer ---- */

void tl_ranks_add(tl_ranks *ranks, int64_t *values, size_t count);
void tl_ranks_add_sums(tl_ranks *ranks, tl_sum *sums, size_t count);
size_t tl_ranks_total(tl_ranks *ranks, size_t own);

/* Each value becomes the greatest that any rank has there. */
void tl_ranks_highest(tl_ranks *ranks, int64_t *values, size_t count);
void tl_ranks_greatest(tl_ranks *ranks, double *values, size_t count);
double tl_ranks_max(tl_ranks *ranks, double own);
double tl_ranks_min(tl_ranks *ranks, double own);

bool tl_ranks_any(tl_ranks *ranks, bool own);
void tl_ranks_any_of(tl_ranks *ranks, bool *flags, size_t count);

void tl_ranks_broadcast(tl_ranks *ranks, int from, void *bytes, size_t size);

/* The status and error of the first rank that has failed, if any has. */
tl_status tl_ranks_agree(tl_ranks *ranks, tl_status own, tl_error *error);

/* Takes over `*count` items, and returns those of every rank in turn, for the caller to free. */
void *tl_ranks_pool(tl_ranks *ranks, void *items, size_t *count, size_t size);

/* Where a rank's own begin among those. */
size_t tl_ranks_before(tl_ranks *ranks, size_t own);

/* ---- From one rank to another. These need more than one. ---- */

/* As the transport's. */
void tl_ranks_trade(tl_ranks *ranks, const tl_message *sends, size_t send_count,
                    const tl_message *receipts, size_t receipt_count);

/* An empty buffer for each rank. Neither is collective. */
tl_buffer *tl_ranks_boxes(const tl_ranks *ranks);
void tl_ranks_free_boxes(const tl_ranks *ranks, tl_buffer *boxes);

/* Takes over boxes for the ranks, and returns those from them. */
tl_buffer *tl_ranks_deliver(tl_ranks *ranks, tl_buffer *boxes);

/* The same, but cheaper, where a rank writes only to those that write to it, as `partners` marks
 * them. */
tl_buffer *tl_ranks_deliver_to(tl_ranks *ranks, const bool *partners, tl_buffer *boxes);

#endif
