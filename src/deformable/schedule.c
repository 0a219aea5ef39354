#include "deformable/schedule.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/sort.h"

enum {
    CHUNK = 4096, /* items, whose vertices about fill the first cache */
    COLORS = 64   /* past these, each item or chunk has a colour to itself */
};

typedef struct planner {
    const uint32_t *corners;
    size_t width;
    size_t count;    /* of the items that get a slot */
    uint32_t *order; /* those items */
    uint64_t *keys;
    uint64_t *taken; /* by vertex: a bit for each colour that it has */
} planner;

static const uint32_t *corners_of(const planner *it, size_t place)
{
    return it->corners + it->order[place] * it->width;
}

static bool numbering_is_local(const planner *it, size_t vertex_count)
{
    double spread = 0;
    for (size_t place = 0; place < it->count; place++) {
        const uint32_t *corners = corners_of(it, place);
        spread += fabs((double)corners[0] - corners[it->width - 1]);
    }
    return 16 * spread <= (double)it->count * (double)vertex_count;
}

/* Neighbours must lie together, for the cache and so that few chunks meet. */
static void sort_by_place(planner *it, const tl_deformable_def *def)
{
    const bool local = it->count <= CHUNK || numbering_is_local(it, def->vertex_count);
    const tl_bounds box = tl_bounds_of(def->vertices, def->vertex_count);
    const tl_vec3 size = tl_vec3_sub(box.max, box.min);
    const int axis = size.z > tl_max(size.x, size.y) ? 2 : size.y > size.x;
    for (size_t place = 0; place < it->count; place++) {
        const uint32_t vertex = corners_of(it, place)[0];
        it->keys[place] = local ? vertex : tl_sort_key(tl_vec3_at(def->vertices[vertex], axis));
    }
    tl_sort_keyed(it->keys, it->order, it->count);
}

/* Gives the items from `first` to `end` together the lowest colour that their vertices lack. */
static uint64_t color(planner *it, size_t first, size_t end)
{
    uint64_t taken = 0;
    for (size_t place = first; place < end; place++) {
        for (size_t corner = 0; corner < it->width; corner++) {
            taken |= it->taken[corners_of(it, place)[corner]];
        }
    }
    const uint64_t bit = ~taken & (taken + 1);
    for (size_t place = first; place < end; place++) {
        for (size_t corner = 0; corner < it->width; corner++) {
            it->taken[corners_of(it, place)[corner]] |= bit;
        }
    }
    return bit != 0 ? (uint64_t)__builtin_ctzll(bit) : COLORS + first;
}

static void forget_colors(planner *it, size_t first, size_t end)
{
    for (size_t place = first; place < end; place++) {
        for (size_t corner = 0; corner < it->width; corner++) {
            it->taken[corners_of(it, place)[corner]] = 0;
        }
    }
}

static void add_slot(tl_schedule *schedule, size_t *capacity, uint32_t item, bool apart)
{
    if (schedule->count == *capacity) {
        schedule->items = tl_reserve(schedule->items, capacity, schedule->count + 1, sizeof item);
        schedule->apart = tl_resize(schedule->apart, *capacity / TL_GROUP + 1, sizeof apart);
    }
    if (schedule->count % TL_GROUP == 0) {
        schedule->apart[schedule->count / TL_GROUP] = apart;
    }
    schedule->items[schedule->count++] = item;
}

static size_t chunk_end(const planner *it, size_t first)
{
    return it->count - first > CHUNK ? first + CHUNK : it->count;
}

static void add_chunk(planner *it, size_t first, tl_schedule *schedule, size_t *capacity)
{
    const size_t end = chunk_end(it, first);
    forget_colors(it, first, end);
    for (size_t place = first; place < end; place++) {
        it->keys[place] = color(it, place, place + 1);
    }
    tl_sort_keyed(it->keys + first, it->order + first, end - first);
    for (size_t place = first; place < end; place++) {
        add_slot(schedule, capacity, it->order[place],
                 place > first && it->keys[place - 1] == it->keys[place]);
        const bool last = place + 1 == end || it->keys[place + 1] != it->keys[place];
        while (last && schedule->count % TL_GROUP != 0) {
            add_slot(schedule, capacity, TL_NO_INDEX, true);
        }
    }
}

static void add_chunks(planner *it, tl_schedule *schedule)
{
    const size_t count = (it->count + CHUNK - 1) / CHUNK;
    uint64_t *phases = tl_allocate(count, sizeof *phases);
    uint32_t *chunks = tl_allocate(count, sizeof *chunks);
    for (size_t chunk = 0; chunk < count; chunk++) {
        chunks[chunk] = (uint32_t)chunk;
        phases[chunk] = color(it, chunk * CHUNK, chunk_end(it, chunk * CHUNK));
    }
    tl_sort_keyed(phases, chunks, count);
    schedule->chunk_starts = tl_allocate(count + 1, sizeof *schedule->chunk_starts);
    schedule->phase_starts = tl_allocate(count + 1, sizeof *schedule->phase_starts);
    size_t capacity = 0;
    for (size_t n = 0; n < count; n++) {
        add_chunk(it, (size_t)chunks[n] * CHUNK, schedule, &capacity);
        schedule->chunk_starts[n + 1] = schedule->count;
        if (n + 1 == count || phases[n + 1] != phases[n]) {
            schedule->phase_starts[++schedule->phase_count] = n + 1;
        }
    }
    free(phases);
    free(chunks);
}

tl_schedule tl_schedule_make(const tl_deformables *all, const tl_deformable *one,
                             const uint32_t *corners, size_t count, int width)
{
    planner it = {.corners = corners,
                  .width = (size_t)width,
                  .order = tl_allocate(count, sizeof *it.order),
                  .keys = tl_allocate(count, sizeof *it.keys),
                  .taken = tl_allocate(one->def->vertex_count, sizeof *it.taken)};
    for (size_t item = 0; item < count; item++) {
        if (corners[item * it.width] != TL_NO_INDEX) {
            it.order[it.count++] = (uint32_t)item;
        }
    }
    tl_schedule schedule = {0};
    sort_by_place(&it, one->def);
    add_chunks(&it, &schedule);
    for (size_t corner = 0; corner < it.width; corner++) {
        uint32_t *column = schedule.corners[corner] = tl_allocate(schedule.count, sizeof *column);
        for (size_t slot = 0; slot < schedule.count; slot++) {
            const uint32_t item = schedule.items[slot];
            column[slot] =
                (uint32_t)(item == TL_NO_INDEX ? all->vertex_count + corner
                                               : one->first + corners[item * it.width + corner]);
        }
    }
    free(it.order);
    free(it.keys);
    free(it.taken);
    return schedule;
}

void tl_schedule_free(tl_schedule *schedule)
{
    free(schedule->items);
    free(schedule->apart);
    for (int corner = 0; corner < TL_MOST_CORNERS; corner++) {
        free(schedule->corners[corner]);
    }
    free(schedule->chunk_starts);
    free(schedule->phase_starts);
}

void tl_schedule_move(const tl_schedule *schedule, float *column, float *values, size_t stride,
                      bool to_slots)
{
    for (size_t slot = 0; slot < schedule->count; slot++) {
        const size_t item = schedule->items[slot];
        if (item != TL_NO_INDEX && to_slots) {
            column[slot] = values[item * stride];
        } else if (item != TL_NO_INDEX) {
            values[item * stride] = column[slot];
        }
    }
}

typedef struct job {
    tl_span_task *task;
    const void *context;
    const size_t *starts;
    size_t first, end;
} job;

static void run_chunk(void *context, size_t chunk, int worker)
{
    const job *it = context;
    (void)worker;
    it->task(it->context, it->starts[chunk], it->starts[chunk + 1]);
}

void tl_schedule_run(const tl_schedule *schedule, tl_pool *pool, tl_span_task *task,
                     const void *context)
{
    for (size_t phase = 0; phase < schedule->phase_count; phase++) {
        const size_t *chunks = schedule->phase_starts + phase;
        job it = {task, context, .starts = schedule->chunk_starts + chunks[0]};
        tl_parallel_for(pool, chunks[1] - chunks[0], run_chunk, &it);
    }
}

static void run_span(void *context, size_t span, int worker)
{
    const job *it = context;
    const size_t first = it->first + span * CHUNK;
    (void)worker;
    it->task(it->context, first, it->end - first > CHUNK ? first + CHUNK : it->end);
}

void tl_spans_run(size_t first, size_t count, tl_pool *pool, tl_span_task *task,
                  const void *context)
{
    job it = {task, context, .first = first, .end = first + count};
    tl_parallel_for(pool, (count + CHUNK - 1) / CHUNK, run_span, &it);
}
