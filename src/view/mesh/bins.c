#include "view/mesh/bins.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/random.h"

uint64_t tl_bins_hash(const int64_t cell[3])
{
    return tl_mix_in(tl_mix_in(tl_mix((uint64_t)cell[0]), (uint64_t)cell[1]), (uint64_t)cell[2]);
}

/* The slot that holds `cell`, or the empty one where it belongs. */
static uint32_t *slot_of(const tl_bins *bins, const int64_t cell[3])
{
    for (uint64_t hash = tl_bins_hash(cell);; hash++) {
        uint32_t *slot = &bins->slots[hash & (bins->slot_count - 1)];
        if (*slot == 0 || memcmp(bins->bins[*slot - 1].cell, cell, 3 * sizeof *cell) == 0) {
            return slot;
        }
    }
}

static void set_slot_count(tl_bins *bins, size_t count)
{
    free(bins->slots);
    bins->slots = tl_allocate(count, sizeof *bins->slots);
    bins->slot_count = count;
    for (size_t i = 0; i < bins->count; i++) {
        *slot_of(bins, bins->bins[i].cell) = (uint32_t)i + 1;
    }
}

static tl_bin *find_or_add(tl_bins *bins, const int64_t cell[3])
{
    if (2 * bins->count >= bins->slot_count) {
        set_slot_count(bins, 2 * bins->slot_count);
    }
    uint32_t *slot = slot_of(bins, cell);
    if (*slot == 0) {
        bins->bins = tl_reserve(bins->bins, &bins->capacity, bins->count + 1, sizeof *bins->bins);
        bins->bins[bins->count++] = (tl_bin){.cell = {cell[0], cell[1], cell[2]}};
        *slot = (uint32_t)bins->count;
    }
    return &bins->bins[*slot - 1];
}

/* Counts a point in its cells, and lists it too once there is room for the lists. */
static void enter(tl_bins *bins, tl_vec3 point, uint32_t index, int dimensions, double margin)
{
    int64_t low[3] = {0};
    int64_t high[3] = {0};
    for (int axis = 0; axis < dimensions; axis++) {
        low[axis] = (int64_t)floor((tl_vec3_at(point, axis) - margin) / bins->size);
        high[axis] = (int64_t)floor((tl_vec3_at(point, axis) + margin) / bins->size);
    }
    int64_t cell[3];
    for (cell[2] = low[2]; cell[2] <= high[2]; cell[2]++) {
        for (cell[1] = low[1]; cell[1] <= high[1]; cell[1]++) {
            for (cell[0] = low[0]; cell[0] <= high[0]; cell[0]++) {
                tl_bin *bin = find_or_add(bins, cell);
                if (bins->members != NULL) {
                    bins->members[bin->first + bin->count] = index;
                }
                bin->count++;
            }
        }
    }
}

tl_bins tl_bins_create(const tl_vec3 *points, size_t count, int dimensions, double size,
                       double margin)
{
    tl_bins bins = {.size = size};
    bins.bins = tl_reserve(NULL, &bins.capacity, 1, sizeof *bins.bins);
    set_slot_count(&bins, 64);
    for (size_t i = 0; i < count; i++) {
        enter(&bins, points[i], (uint32_t)i, dimensions, margin);
    }
    size_t total = 0;
    for (size_t i = 0; i < bins.count; i++) {
        bins.bins[i].first = total;
        total += bins.bins[i].count;
        bins.bins[i].count = 0;
    }
    bins.members = tl_allocate(total, sizeof *bins.members);
    for (size_t i = 0; i < count; i++) {
        enter(&bins, points[i], (uint32_t)i, dimensions, margin);
    }
    return bins;
}

void tl_bins_free(tl_bins *bins)
{
    free(bins->bins);
    free(bins->members);
    free(bins->slots);
    *bins = (tl_bins){0};
}

const tl_bin *tl_bins_find(const tl_bins *bins, const int64_t cell[3])
{
    const uint32_t slot = *slot_of(bins, cell);
    return slot != 0 ? &bins->bins[slot - 1] : NULL;
}

const tl_bin *tl_bins_at(const tl_bins *bins, tl_vec3 point)
{
    int64_t cell[3];
    for (int axis = 0; axis < 3; axis++) {
        cell[axis] = (int64_t)floor(tl_vec3_at(point, axis) / bins->size);
    }
    return tl_bins_find(bins, cell);
}
