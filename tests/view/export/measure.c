#include "view/export/measure.h"

#include <stdlib.h>

#include "base/memory.h"

static int compare(const void *a, const void *b)
{
    const uint64_t difference = *(const uint64_t *)a - *(const uint64_t *)b;
    return difference == 0 ? 0 : difference >> 63 ? -1 : 1;
}

/* Sorted by its two ends and then by its direction, each edge must come up once each way. */
bool mesh_is_closed(const tl_triangles *mesh)
{
    const size_t count = 3 * mesh->count;
    uint64_t *keys = tl_allocate(count, sizeof *keys);
    for (size_t i = 0; i < count; i++) {
        const uint64_t from = mesh->corners[i];
        const uint64_t to = mesh->corners[i / 3 * 3 + (i + 1) % 3];
        keys[i] = from < to ? from << 32 | to << 1 : to << 32 | from << 1 | 1;
    }
    qsort(keys, count, sizeof *keys, compare);
    bool closed = count > 0 && count % 2 == 0;
    for (size_t i = 0; i + 1 < count; i += 2) {
        closed &= keys[i] % 2 == 0 && keys[i + 1] == keys[i] + 1;
    }
    free(keys);
    return closed;
}

double mesh_volume(const tl_triangles *mesh)
{
    double sum = 0;
    for (size_t i = 0; i < mesh->count; i++) {
        tl_vec3 corners[3];
        for (size_t j = 0; j < 3; j++) {
            corners[j] = tl_vec3_sub(mesh->vertices[mesh->corners[3 * i + j]], mesh->vertices[0]);
        }
        sum += tl_vec3_dot(corners[0], tl_vec3_cross(corners[1], corners[2]));
    }
    return sum / 6;
}
