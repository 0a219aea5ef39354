/* The smooth surface of a liquid that is given as particles, each of volume spacing^dimensions.
 *
 * In 3D the mesh is closed: every edge has one triangle on each side. In 2D it is the flat region
 * that the liquid covers. Every separate drop or pool holds the volume of its own particles. The
 * result does not depend on the number of threads. */
#ifndef TALUS_VIEW_MESH_SURFACE_H
#define TALUS_VIEW_MESH_SURFACE_H

#include <stddef.h>

#include "base/parallel.h"
#include "geometry/shape.h"
#include "view/mesh/mesh.h"

typedef struct tl_surface_input {
    int dimensions;
    double spacing;           /* m */
    const tl_vec3 *positions; /* those that are not finite, or 10¹² spacings away, are left out */
    size_t count;             /* under 2³¹ */
    const tl_shape *walls;    /* the surface meets these squarely, and stays out of them */
    size_t wall_count;
} tl_surface_input;

/* Replaces the contents of `mesh`. */
void tl_surface_build(tl_triangles *mesh, const tl_surface_input *input, tl_pool *pool);

#endif
