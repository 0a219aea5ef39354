#include "base/roll.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/sort.h"

typedef struct run {
    uint64_t key, count;
} run;

static void append(tl_roll *roll, const void *items, size_t count, size_t size)
{
    roll->items = tl_reserve(roll->items, &roll->capacity, roll->count + count, size);
    memcpy((char *)roll->items + roll->count * size, items, count * size);
    roll->count += count;
}

void tl_roll_add(tl_roll *roll, uint64_t key, const void *items, size_t count, size_t size)
{
    if (count == 0) {
        return;
    }
    append(roll, items, count, size);
    run *runs = (void *)roll->runs.bytes;
    const size_t run_count = roll->runs.length / sizeof *runs;
    if (run_count > 0 && runs[run_count - 1].key == key) {
        runs[run_count - 1].count += count;
    } else {
        tl_buffer_append(&roll->runs, &(run){key, count}, sizeof *runs);
    }
}

/* Each run, followed by its items. */
static tl_buffer pack(const tl_roll *roll, size_t size)
{
    tl_buffer packed = {0};
    const run *runs = (const void *)roll->runs.bytes;
    for (size_t i = 0, first = 0; first < roll->count; first += runs[i++].count) {
        tl_buffer_append(&packed, &runs[i], sizeof *runs);
        tl_buffer_append(&packed, (char *)roll->items + first * size, runs[i].count * size);
    }
    return packed;
}

static run run_at(const char *bytes)
{
    run found;
    memcpy(&found, bytes, sizeof found);
    return found;
}

void tl_roll_pool(tl_roll *roll, tl_ranks *ranks, size_t size)
{
    if (ranks == NULL) {
        return;
    }
    tl_buffer own = pack(roll, size);
    size_t length = own.length;
    char *all = tl_ranks_pool(ranks, own.bytes, &length, 1);
    const size_t most = length / (sizeof(run) + size);
    size_t *starts = tl_resize(NULL, most, sizeof *starts);
    uint64_t *keys = tl_resize(NULL, most, sizeof *keys);
    uint32_t *order = tl_resize(NULL, most, sizeof *order);
    uint32_t count = 0;
    for (size_t at = 0; at < length; at += sizeof(run) + run_at(all + at).count * size, count++) {
        starts[count] = at;
        keys[count] = run_at(all + at).key;
        order[count] = count;
    }
    tl_sort_keyed(keys, order, count);
    tl_roll_clear(roll);
    for (size_t n = 0; n < count; n++) {
        const char *start = all + starts[order[n]];
        append(roll, start + sizeof(run), run_at(start).count, size);
    }
    free(order);
    free(keys);
    free(starts);
    free(all);
}

void tl_roll_clear(tl_roll *roll)
{
    roll->count = 0;
    tl_buffer_truncate(&roll->runs, 0);
}

void tl_roll_free(tl_roll *roll)
{
    free(roll->items);
    tl_buffer_free(&roll->runs);
}
