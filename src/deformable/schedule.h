/* An order in which lanes and threads can work on items that each write a few vertices. Items are
 * in slots. No two of a group share a vertex, and no two chunks of a phase do. A group is as wide
 * as the widest lanes, so neither they nor the threads change a result. */
#ifndef TALUS_DEFORMABLE_SCHEDULE_H
#define TALUS_DEFORMABLE_SCHEDULE_H

#include "deformable/deformable.h"

enum {
    TL_GROUP = 16,
    TL_MOST_CORNERS = 4
};

static inline size_t tl_in_groups(size_t count)
{
    return (count + TL_GROUP - 1) / TL_GROUP * TL_GROUP;
}

typedef struct tl_schedule {
    size_t count;    /* slots, in whole groups */
    uint32_t *items; /* by slot; TL_NO_INDEX in an empty one */
    /* By slot: the item's vertices, numbered among all; a spare one in an empty slot. */
    uint32_t *corners[TL_MOST_CORNERS];
    bool *apart; /* by group: whether it shares no vertex with those before it, back to one that is
                    not */
    size_t *chunk_starts; /* slots; one more than there are chunks */
    size_t *phase_starts; /* chunks; one more than there are phases */
    size_t phase_count;
} tl_schedule;

/* `corners` is [count, width], numbered within the deformable. An item whose first is TL_NO_INDEX
 * gets no slot. */
tl_schedule tl_schedule_make(const tl_deformables *all, const tl_deformable *one,
                             const uint32_t *corners, size_t count, int width);
void tl_schedule_free(tl_schedule *schedule);

/* Copies between a column, by slot, and values by item that lie `stride` apart. */
void tl_schedule_move(const tl_schedule *schedule, float *column, float *values, size_t stride,
                      bool to_slots);

typedef void tl_span_task(const void *context, size_t first, size_t end);

/* Runs a task on each chunk's slots. */
void tl_schedule_run(const tl_schedule *schedule, tl_pool *pool, tl_span_task *task,
                     const void *context);

/* Runs one on parts of a range, for work that needs no order. Each begins whole groups in. */
void tl_spans_run(size_t first, size_t count, tl_pool *pool, tl_span_task *task,
                  const void *context);

#endif
