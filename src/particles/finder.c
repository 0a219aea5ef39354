/* Cells are numbered along x, then y, then z, modulo the size of the table. Far-flung particles
 * thus cost no memory: they share cells with others, and are told apart by their distance. */
#include "particles/finder.h"

#include <stdlib.h>
#include <string.h>

#include "base/buckets.h"
#include "base/memory.h"

enum {
    QUAD = 4,
    DROPPED_BITS = 16,     /* of ticks */
    UNITS_A_SPACING = 256, /* of what is left */
    REACH = 448,           /* 1.75 spacings, in those */
    LEAST_ROW = 8,         /* cells: more than one search spans along x */
    LEAST_SLAB = 4,        /* and rows along y or z */
    LEAST_CELLS = 1024     /* so that it meets no cell twice */
};

static const int cell_bits[3] = {8, 9, 9};

typedef float quad __attribute__((vector_size(16)));
typedef int32_t quad_ints __attribute__((vector_size(16)));
typedef uint32_t quad_words __attribute__((vector_size(16)));

struct tl_binned {
    uint32_t at[3];
    uint32_t row;
};

static uint32_t units_of(int64_t ticks)
{
    return (uint32_t)((uint64_t)ticks >> DROPPED_BITS);
}

tl_bounds tl_finder_bounds(const tl_particles *particles)
{
    tl_bounds bounds = {{0, 0, 0}, {0, 0, 0}};
    for (int axis = 0; axis < particles->dimensions; axis++) {
        const int64_t *position = particles->position[axis];
        int64_t low = INT64_MAX;
        int64_t high = INT64_MIN;
        for (size_t i = 0; i < particles->count; i++) {
            low = position[i] < low ? position[i] : low;
            high = position[i] > high ? position[i] : high;
        }
        tl_vec3_set(&bounds.min, axis, (double)low * particles->tick);
        tl_vec3_set(&bounds.max, axis, (double)high * particles->tick);
    }
    return particles->count > 0 ? bounds : tl_bounds_of(NULL, 0);
}

static uint32_t cell_of(const tl_finder *finder, const uint32_t at[3])
{
    return ((at[0] >> cell_bits[0]) + (at[1] >> cell_bits[1]) * finder->strides[1] +
            (at[2] >> cell_bits[2]) * finder->strides[2]) &
           finder->mask;
}

static size_t take_particles(tl_finder *finder, tl_bounds region)
{
    const tl_particles *particles = finder->particles;
    size_t count = 0;
    const bool flat = particles->dimensions == 2;
    uint64_t low[3] = {0};
    uint64_t width[3] = {0};
    for (int axis = 0; axis < particles->dimensions; axis++) {
        const double from = tl_vec3_at(region.min, axis) / particles->tick;
        const double to = tl_vec3_at(region.max, axis) / particles->tick;
        const bool wraps = finder->wrap.period[axis] > 0;
        low[axis] = (uint64_t)(int64_t)(wraps ? -0x1p61 : tl_clamp(from, -0x1p61, 0x1p61));
        width[axis] = (uint64_t)(int64_t)(wraps ? 0x1p61 : tl_clamp(to, from, 0x1p61)) - low[axis];
    }
    finder->loose = tl_reserve(finder->loose, &finder->loose_capacity, particles->count + 1,
                               sizeof *finder->loose);
    for (size_t i = 0; i < particles->count; i++) {
        const int64_t x = particles->position[0][i];
        const int64_t y = particles->position[1][i];
        const int64_t z = flat ? 0 : particles->position[2][i];
        finder->loose[count] =
            (struct tl_binned){{units_of(x), units_of(y), units_of(z)}, (uint32_t)i};
        count += ((uint64_t)x - low[0] <= width[0]) & ((uint64_t)y - low[1] <= width[1]) &
                 ((uint64_t)z - low[2] <= width[2]);
    }
    return count;
}

static size_t add_images(tl_finder *finder, int axis, size_t count)
{
    const uint32_t period = units_of(finder->wrap.period[axis]);
    const uint32_t low = units_of(finder->wrap.low[axis]);
    const size_t originals = period > 0 ? count : 0;
    for (size_t i = 0; i < 2 * originals; i++) {
        struct tl_binned image = finder->loose[i / 2];
        const uint32_t along = image.at[axis] - low;
        if (i % 2 == 0 ? along <= REACH : along + REACH >= period) {
            image.at[axis] += i % 2 == 0 ? period : -period;
            finder->loose =
                tl_reserve(finder->loose, &finder->loose_capacity, count + 1, sizeof image);
            finder->loose[count++] = image;
        }
    }
    return count;
}

/* Rows as long as the region's, if the table has room for enough of them. */
static void lay_out(tl_finder *finder, tl_bounds region, size_t count)
{
    const tl_particles *particles = finder->particles;
    uint32_t cells = LEAST_CELLS;
    while (cells < count / 2) {
        cells *= 2;
    }
    const tl_vec3 size = tl_vec3_scale(tl_vec3_sub(region.max, region.min), 1 / particles->spacing);
    const uint32_t slabs = particles->dimensions == 3 ? LEAST_SLAB : 1;
    const uint32_t longest = cells / LEAST_SLAB / slabs;
    const uint32_t row = (uint32_t)tl_clamp(size.x + 1, LEAST_ROW, longest);
    const uint32_t most_rows = cells / row / slabs;
    const uint32_t rows = (uint32_t)tl_clamp(size.y / 2 + 1, LEAST_SLAB, most_rows);
    finder->mask = cells - 1;
    finder->strides[1] = row;
    finder->strides[2] = row * rows;
    finder->starts = tl_resize(finder->starts, (size_t)cells + 2, sizeof *finder->starts);
    memset(finder->starts, 0, ((size_t)cells + 2) * sizeof *finder->starts);
}

void tl_finder_fill(tl_finder *finder, const tl_particles *particles, tl_wrap wrap,
                    tl_bounds region)
{
    finder->particles = particles;
    finder->wrap = wrap;
    size_t count = take_particles(finder, region);
    for (int axis = 0; axis < 3; axis++) {
        count = add_images(finder, axis, count);
    }
    lay_out(finder, region, count);
    uint32_t *starts = finder->starts;
    if (finder->capacity < count + QUAD) {
        free(finder->items);
        finder->capacity = count + count / 8 + QUAD;
        finder->items = tl_allocate(4 * finder->capacity, sizeof *finder->items);
    }
    for (size_t i = 0; i < count; i++) {
        tl_buckets_count(starts, cell_of(finder, finder->loose[i].at));
    }
    tl_buckets_open(starts, (size_t)finder->mask + 1);
    for (size_t i = 0; i < count; i++) {
        const struct tl_binned one = finder->loose[i];
        uint32_t *item = finder->items + tl_buckets_place(starts, cell_of(finder, one.at));
        for (size_t axis = 0; axis < 3; axis++) {
            item[axis * finder->capacity] = one.at[axis];
        }
        item[3 * finder->capacity] = one.row;
    }
}

void tl_finder_free(tl_finder *finder)
{
    free(finder->items);
    free(finder->loose);
    free(finder->starts);
}

typedef struct search {
    uint32_t at[3];
    float front[3];
    float least; /* along that, in units */
    tl_near *near;
    size_t count;
} search;

/* Four at a time; `items` has room to read past its end. */
static void search_cells(const tl_finder *finder, search *from, uint32_t first, uint32_t end)
{
    const search s = *from;
    size_t count = s.count;
    const uint32_t stop = finder->starts[end];
    for (uint32_t i = finder->starts[first]; i < stop; i += QUAD) {
        quad offsets[3];
        for (size_t axis = 0; axis < 3; axis++) {
            quad_words at;
            memcpy(&at, finder->items + axis * finder->capacity + i, sizeof at);
            offsets[axis] = __builtin_convertvector((quad_ints)(at - s.at[axis]), quad);
        }
        const quad x = offsets[0];
        const quad y = offsets[1];
        const quad z = offsets[2];
        const quad closeness = 1 - (x * x + y * y + z * z) * (1.0F / (REACH * REACH));
        const quad_ints found = (closeness > 0) & ((quad_words){0, 1, 2, 3} < stop - i) &
                                (x * s.front[0] + y * s.front[1] + z * s.front[2] > s.least);
        uint64_t halves[2];
        memcpy(halves, &found, sizeof halves);
        if ((halves[0] | halves[1]) != 0) {
#pragma GCC unroll 4
            for (size_t lane = 0; lane < QUAD; lane++) {
                s.near[count % TL_MOST_NEAR] =
                    (tl_near){closeness[lane], finder->items[3 * finder->capacity + i + lane]};
                count += found[lane] & 1;
            }
        }
    }
    from->count = count;
}

size_t tl_finder_find(const tl_finder *finder, tl_vec3 point, tl_vec3 front, float depth,
                      tl_near near[TL_MOST_NEAR])
{
    const tl_particles *particles = finder->particles;
    search s = {.least = -depth * UNITS_A_SPACING, .near = near};
    uint32_t low[3] = {0};
    uint32_t spans[3] = {1, 1, 1};
    for (int axis = 0; axis < (particles->dimensions == 3 ? 3 : 2); axis++) {
        const int64_t period = finder->wrap.period[axis];
        int64_t ticks =
            (int64_t)tl_clamp(tl_vec3_at(point, axis) / particles->tick, -0x1p61, 0x1p61);
        if (period > 0) {
            ticks = finder->wrap.low[axis] +
                    ((ticks - finder->wrap.low[axis]) % period + period) % period;
        }
        s.at[axis] = units_of(ticks);
        s.front[axis] = (float)tl_vec3_at(front, axis);
        low[axis] = s.at[axis] - REACH;
        spans[axis] = ((low[axis] % (1U << cell_bits[axis]) + 2 * REACH) >> cell_bits[axis]) + 1;
    }
    for (uint32_t k = 0; k < spans[2]; k++) {
        for (uint32_t j = 0; j < spans[1]; j++) {
            const uint32_t at[3] = {low[0], low[1] + (j << cell_bits[1]),
                                    low[2] + (k << cell_bits[2])};
            const uint32_t first = cell_of(finder, at);
            const uint32_t end = first + spans[0];
            search_cells(finder, &s, first, end <= finder->mask ? end : finder->mask + 1);
            if (end > finder->mask + 1) {
                search_cells(finder, &s, 0, end & finder->mask);
            }
        }
    }
    return s.count;
}

void tl_finder_mark(const tl_finder *finder, tl_vec3 point, tl_vec3 front, float depth, bool *flags)
{
    tl_near near[TL_MOST_NEAR];
    const size_t count = tl_finder_find(finder, point, front, depth, near);
    if (count >= TL_MOST_NEAR) {
        memset(flags, true, finder->particles->count);
        return;
    }
    for (size_t n = 0; n < count; n++) {
        flags[near[n].row] = true;
    }
}
