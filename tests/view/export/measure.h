/* What a mesh is like, worked out apart from the code under test. */
#ifndef TALUS_TESTS_VIEW_EXPORT_MEASURE_H
#define TALUS_TESTS_VIEW_EXPORT_MEASURE_H

#include <stdbool.h>

#include "view/mesh/mesh.h"

/* Whether each edge has exactly one triangle on either side, and they run opposite ways along it.
 */
bool mesh_is_closed(const tl_triangles *mesh);

/* Negative if the mesh is inside out. */
double mesh_volume(const tl_triangles *mesh);

#endif
