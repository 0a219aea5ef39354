/* Triangle meshes. Triangles run anticlockwise seen from outside, or from +z if the mesh is flat.
 * A zeroed mesh is empty. */
#ifndef TALUS_VIEW_MESH_MESH_H
#define TALUS_VIEW_MESH_MESH_H

#include <stddef.h>
#include <stdint.h>

#include "base/vector.h"
#include "geometry/shape.h"

typedef struct tl_triangles {
    tl_vec3 *vertices;
    uint32_t *corners; /* [3 count] indices of vertices */
    size_t vertex_count, vertex_capacity;
    size_t count, capacity;
} tl_triangles;

/* Returns the new vertex's index. */
uint32_t tl_triangles_add_vertex(tl_triangles *mesh, tl_vec3 position);
void tl_triangles_add(tl_triangles *mesh, uint32_t a, uint32_t b, uint32_t c);
void tl_triangles_add_quad(tl_triangles *mesh, uint32_t a, uint32_t b, uint32_t c, uint32_t d);

void tl_triangles_append(tl_triangles *mesh, const tl_triangles *other);

/* Whether they differ only in where their vertices are. */
bool tl_triangles_are_alike(const tl_triangles *a, const tl_triangles *b);

/* Empties the mesh, keeping its memory. */
void tl_triangles_clear(tl_triangles *mesh);
void tl_triangles_free(tl_triangles *mesh);

/* Corner `index` of 8. */
static inline tl_vec3 tl_bounds_corner(tl_bounds bounds, int index)
{
    return (tl_vec3){index & 1 ? bounds.max.x : bounds.min.x,
                     index & 2 ? bounds.max.y : bounds.min.y,
                     index & 4 ? bounds.max.z : bounds.min.z};
}

/* A unit normal for each vertex. The caller frees them. */
tl_vec3 *tl_triangles_normals(const tl_triangles *mesh);

/* Splits the vertices on sharp edges, so that those edges stay sharp when the mesh is shaded from
 * vertex normals. The mesh is then no longer closed. */
void tl_triangles_split_creases(tl_triangles *mesh);

/* The edges that have a triangle on their left only, as `*count` pairs of vertices. The caller
 * frees them. */
uint32_t *tl_triangles_outline(const tl_triangles *mesh, size_t *count);

/* Makes a flat mesh the front of a closed slab that reaches back to z = -depth. A depth of 0
 * leaves it flat. */
void tl_triangles_extrude(tl_triangles *mesh, double depth);

#endif
