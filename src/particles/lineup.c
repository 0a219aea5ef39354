#include "particles/lineup.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

enum {
    BATCH = 1 << 17 /* ids */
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

static void merge(const tl_lineup *lineup, const tl_buffer *boxes, int box_count)
{
    const size_t size = lineup->size;
    const char **found = tl_allocate(BATCH, sizeof *found);
    size_t total = 0;
    for (const tl_buffer *box = boxes; box < boxes + box_count; box++) {
        const size_t count = box->length / (size + sizeof(uint32_t));
        for (size_t n = 0; n < count; n++) {
            uint32_t place = 0;
            memcpy(&place, box->bytes + count * size + n * sizeof place, sizeof place);
            found[place] = box->bytes + n * size;
        }
        total += count;
    }
    char *values = tl_resize(NULL, total, size);
    size_t count = 0;
    for (size_t place = 0; count < total && place < BATCH; place++) {
        if (found[place] != NULL) {
            memcpy(values + size * count++, found[place], size);
        }
    }
    lineup->take(lineup->sink, values, count);
    free(values);
    free((void *)found);
}

void tl_lineup_run(const tl_lineup *lineup)
{
    tl_ranks *ranks = lineup->particles->ranks;
    if (ranks == NULL) {
        run_alone(lineup);
        return;
    }
    size_t done = 0;
    for (uint64_t first = 0; (first = next_key(lineup, done)) != UINT64_MAX;) {
        tl_buffer *boxes = tl_ranks_boxes(ranks);
        done += done < lineup->count ? pack(lineup, done, first, &boxes[0]) : 0;
        boxes = tl_ranks_deliver(ranks, boxes);
        if (ranks->own == 0) {
            merge(lineup, boxes, ranks->count);
        }
        tl_ranks_free_boxes(ranks, boxes);
    }
}
