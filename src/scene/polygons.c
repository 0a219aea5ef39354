#include "scene/polygons.h"

#include <stdlib.h>
#include <string.h>

#include "base/sort.h"
#include "geometry/shape.h"

/* Over the mesh's size: the gaps that single precision, or six printed digits, leave at seams. */
static const double widest_seam = 2e-6;

uint32_t tl_polygons_add_vertex(tl_polygons *polygons, tl_vec3 position)
{
    polygons->vertices = tl_reserve(polygons->vertices, &polygons->vertex_capacity,
                                    polygons->vertex_count + 1, sizeof position);
    polygons->vertices[polygons->vertex_count] = position;
    return (uint32_t)polygons->vertex_count++;
}

void tl_polygons_add(tl_polygons *polygons, const uint32_t *corners, size_t count)
{
    polygons->corners = tl_reserve(polygons->corners, &polygons->corner_capacity,
                                   polygons->corner_count + count, sizeof *corners);
    memcpy(polygons->corners + polygons->corner_count, corners, count * sizeof *corners);
    polygons->corner_count += count;
    polygons->ends = tl_reserve(polygons->ends, &polygons->capacity, polygons->count + 1,
                                sizeof *polygons->ends);
    polygons->ends[polygons->count++] = (uint32_t)polygons->corner_count;
}

/* Sweeps along a direction that no row of a model is likely to lie across. Gives each vertex one
 * of its twins, the same for all of them. */
static void find_leaders(const tl_vec3 *vertices, size_t count, uint32_t *leaders)
{
    const tl_vec3 skew = tl_vec3_normalize((tl_vec3){1, 0.7548776662, 0.5698402910});
    const tl_bounds box = tl_bounds_of(vertices, count);
    const double gap = widest_seam * tl_vec3_length(tl_vec3_sub(box.max, box.min));
    uint64_t *keys = tl_allocate(count, sizeof *keys);
    uint32_t *order = tl_allocate(count, sizeof *order);
    for (uint32_t i = 0; i < count; i++) {
        keys[i] = tl_sort_key(tl_vec3_dot(tl_vec3_sub(vertices[i], box.min), skew));
        order[i] = leaders[i] = i;
    }
    tl_sort_keyed(keys, order, count);
    for (size_t i = 0, kept = 0; i < count; i++) {
        const uint32_t vertex = order[i];
        for (size_t j = kept; j-- > 0 && leaders[vertex] == vertex;) {
            const tl_vec3 apart = tl_vec3_sub(vertices[vertex], vertices[order[j]]);
            if (tl_vec3_dot(apart, skew) > gap) {
                break;
            }
            leaders[vertex] = tl_vec3_length(apart) <= gap ? order[j] : vertex;
        }
        if (leaders[vertex] == vertex) {
            order[kept++] = vertex;
        }
    }
    free(keys);
    free(order);
}

uint32_t *tl_polygons_find_twins(const tl_polygons *polygons)
{
    const size_t count = polygons->vertex_count;
    uint32_t *twins = tl_allocate(count, sizeof *twins);
    uint32_t *firsts = tl_allocate(count, sizeof *firsts);
    find_leaders(polygons->vertices, count, twins);
    for (size_t i = count; i-- > 0;) {
        firsts[twins[i]] = (uint32_t)i;
    }
    for (size_t i = 0; i < count; i++) {
        twins[i] = firsts[twins[i]];
    }
    free(firsts);
    return twins;
}

void tl_polygons_weld(tl_polygons *polygons)
{
    uint32_t *twins = tl_polygons_find_twins(polygons);
    uint32_t *numbers = tl_allocate(polygons->vertex_count, sizeof *numbers);
    for (size_t i = 0; i < polygons->corner_count; i++) {
        numbers[twins[polygons->corners[i]]] = 1;
    }
    uint32_t kept = 0;
    for (size_t i = 0; i < polygons->vertex_count; i++) {
        if (numbers[i] != 0) {
            polygons->vertices[kept] = polygons->vertices[i];
            numbers[i] = kept++;
        }
    }
    for (size_t i = 0; i < polygons->corner_count; i++) {
        polygons->corners[i] = numbers[twins[polygons->corners[i]]];
    }
    polygons->vertex_count = kept;
    polygons->unshared = false;
    free(twins);
    free(numbers);
}

void tl_polygons_free(tl_polygons *polygons)
{
    free(polygons->vertices);
    free(polygons->corners);
    free(polygons->ends);
    *polygons = (tl_polygons){0};
}
