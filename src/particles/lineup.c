#include "particles/lineup.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

enum {
    BATCH = 1 << 16 /* ids */
};

static void run_alone(const tl_lineup *lineup)
{
    void *values = tl_resize(NULL, lineup->count < BATCH ? lineup->count : BATCH, lineup->size);
    for (size_t done = 0; done < lineup->count; done += BATCH) {
        const size_t count = lineup->count - done < BATCH ? lineup->count - done : BATCH;
        lineup->read(lineup->source, lineup->rows + done, count, values);
        lineup->take(lineup->sink, values, count);
    }
    free(values);
}

/* The least key that any rank has left, or UINT64_MAX. */
static uint64_t next_key(const tl_lineup *lineup, size_t done)
{
    const uint64_t own =
        done < lineup->count ? tl_particle_key(lineup->particles, lineup->rows[done]) : UINT64_MAX;
    int64_t reversed = (int64_t)(own ^ INT64_MAX);
    tl_ranks_highest(lineup->particles->ranks, &reversed, 1);
    return (uint64_t)reversed ^ INT64_MAX;
}

/* The values of the rows within a batch of `first`, and then how far each key is from that. Returns
 * their number. */
static size_t pack(const tl_lineup *lineup, size_t done, uint64_t first, tl_buffer *box)
{
    const uint32_t *rows = lineup->rows + done;
    size_t count = 0;
    while (done + count < lineup->count &&
           tl_particle_key(lineup->particles, rows[count]) - first < BATCH) {
        count++;
    }
    char *values = tl_buffer_extend(box, count * (lineup->size + sizeof(uint32_t)));
    lineup->read(lineup->source, rows, count, values);
    for (size_t n = 0; n < count; n++) {
        const uint32_t place = (uint32_t)(tl_particle_key(lineup->particles, rows[n]) - first);
        memcpy(values + count * lineup->size + n * sizeof place, &place, sizeof place);
    }
    return count;
}

/* Of the value `n` in a box of so many. */
static uint32_t place_in(const tl_buffer *box, size_t size, size_t count, size_t n)
{
    uint32_t place = 0;
    memcpy(&place, box->bytes + count * size + n * sizeof place, sizeof place);
    return place;
}

/* Inlined for the usual sizes, which makes the copy a move or two. */
static inline void scatter_sized(char *to, const uint32_t *ordinals, const tl_buffer *box,
                                 size_t size)
{
    const size_t count = box->length / (size + sizeof(uint32_t));
    for (size_t n = 0; n < count; n++) {
        memcpy(to + ordinals[place_in(box, size, count, n)] * size, box->bytes + n * size, size);
    }
}

static void scatter(char *to, const uint32_t *ordinals, const tl_buffer *box, size_t size)
{
    if (size == 4) {
        scatter_sized(to, ordinals, box, 4);
    } else if (size == 8) {
        scatter_sized(to, ordinals, box, 8);
    } else if (size == 12) {
        scatter_sized(to, ordinals, box, 12);
    } else {
        scatter_sized(to, ordinals, box, size);
    }
}

/* `ordinals` and `values` have room for a batch. */
static void merge(const tl_lineup *lineup, const tl_buffer *boxes, uint32_t *ordinals, char *values)
{
    const tl_buffer *end = boxes + lineup->particles->ranks->count;
    size_t span = 0;
    for (const tl_buffer *box = boxes; box < end; box++) {
        const size_t count = box->length / (lineup->size + sizeof(uint32_t));
        const size_t own = count > 0 ? place_in(box, lineup->size, count, count - 1) + 1 : 0;
        span = own > span ? own : span;
    }
    memset(ordinals, 0, span * sizeof *ordinals);
    for (const tl_buffer *box = boxes; box < end; box++) {
        const size_t count = box->length / (lineup->size + sizeof(uint32_t));
        for (size_t n = 0; n < count; n++) {
            ordinals[place_in(box, lineup->size, count, n)] = 1;
        }
    }
    uint32_t total = 0;
    for (size_t place = 0; place < span; place++) {
        total += ordinals[place];
        ordinals[place] = total - 1;
    }
    for (const tl_buffer *box = boxes; box < end; box++) {
        scatter(values, ordinals, box, lineup->size);
    }
    lineup->take(lineup->sink, values, total);
}

void tl_lineup_run(const tl_lineup *lineup)
{
    tl_ranks *ranks = lineup->particles->ranks;
    if (ranks == NULL) {
        run_alone(lineup);
        return;
    }
    const size_t room = ranks->own == 0 ? BATCH : 0;
    uint32_t *ordinals = tl_resize(NULL, room, sizeof *ordinals);
    char *values = tl_resize(NULL, room, lineup->size);
    size_t done = 0;
    for (uint64_t first = 0; (first = next_key(lineup, done)) != UINT64_MAX;) {
        tl_buffer *boxes = tl_ranks_boxes(ranks);
        done += done < lineup->count ? pack(lineup, done, first, &boxes[0]) : 0;
        boxes = tl_ranks_deliver(ranks, boxes);
        if (ranks->own == 0) {
            merge(lineup, boxes, ordinals, values);
        }
        tl_ranks_free_boxes(ranks, boxes);
    }
    free(values);
    free(ordinals);
}
