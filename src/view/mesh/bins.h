/* Points sorted into the cells of an endless grid. Only cells that hold a point cost anything.
 * Cells are numbered, and list their points, in the order of the points. */
#ifndef TALUS_VIEW_MESH_BINS_H
#define TALUS_VIEW_MESH_BINS_H

#include <stddef.h>
#include <stdint.h>

#include "base/vector.h"

typedef struct tl_bin {
    int64_t cell[3];
    size_t first; /* its points are members[first] onwards */
    size_t count;
} tl_bin;

typedef struct tl_bins {
    double size; /* a cell's edge */
    tl_bin *bins;
    size_t count, capacity;
    uint32_t *members;
    uint32_t *slots; /* a hash table of bin numbers plus 1 */
    size_t slot_count;
} tl_bins;

/* Lists each point in every cell that comes within `margin` of it along each axis. Coordinates
 * must be finite, and under 2^52 cells. */
tl_bins tl_bins_create(const tl_vec3 *points, size_t count, int dimensions, double size,
                       double margin);
void tl_bins_free(tl_bins *bins);

/* NULL if the cell is empty. */
const tl_bin *tl_bins_find(const tl_bins *bins, const int64_t cell[3]);
const tl_bin *tl_bins_at(const tl_bins *bins, tl_vec3 point);

uint64_t tl_bins_hash(const int64_t cell[3]);

#endif
