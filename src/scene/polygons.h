/* A mesh as a file or a shape gives it: numbered vertices, polygons and lines. */
#ifndef TALUS_SCENE_POLYGONS_H
#define TALUS_SCENE_POLYGONS_H

#include <stdbool.h>
#include <stdint.h>

#include "base/memory.h"
#include "base/vector.h"

/* Zeroed polygons are none. */
typedef struct tl_polygons {
    tl_vec3 *vertices;
    size_t vertex_count, vertex_capacity;
    uint32_t *corners; /* of each polygon in turn */
    size_t corner_count, corner_capacity;
    uint32_t *ends; /* of each one's corners; a line is a polygon of two */
    size_t count, capacity;
    bool unshared; /* each corner has a vertex of its own, as in STL */
} tl_polygons;

/* Returns its number. */
uint32_t tl_polygons_add_vertex(tl_polygons *polygons, tl_vec3 position);
void tl_polygons_add(tl_polygons *polygons, const uint32_t *corners, size_t count);

/* Gives the corners of one, and returns how many they are. */
static inline size_t tl_polygon_corners(const tl_polygons *polygons, size_t index,
                                        const uint32_t **corners)
{
    const size_t first = index > 0 ? polygons->ends[index - 1] : 0;
    *corners = polygons->corners + first;
    return polygons->ends[index] - first;
}

/* For each vertex, the first of those that lie where it does, to within the rounding of a file.
 * For the caller to free. */
uint32_t *tl_polygons_find_twins(const tl_polygons *polygons);

/* Makes one vertex of twins, drops those that nothing uses, and keeps the order of the rest. */
void tl_polygons_weld(tl_polygons *polygons);

void tl_polygons_free(tl_polygons *polygons);

#endif
