/* A deformable as queries meet it: its faces and strands, as thick as its radius makes them, and
 * the inside of one that is closed and not cloth. */
#ifndef TALUS_VIEW_QUERY_DRAPES_H
#define TALUS_VIEW_QUERY_DRAPES_H

#include "geometry/ray.h"
#include "view/mesh/drape.h"

bool tl_drape_holds(const tl_drape *drape, int dimensions, tl_vec3 point);

/* As tl_ray_cast. Faces in 3D have no thickness here, as for a ray probe. */
bool tl_drape_cast(const tl_drape *drape, int dimensions, tl_ray ray, tl_ray_hit *hit);

/* The region is a sphere, or a box along the axes. */
bool tl_drape_reaches(const tl_drape *drape, int dimensions, const tl_shape *region);

size_t tl_drape_nearest_vertex(const tl_drape *drape, tl_vec3 point);

/* kg/m³: its mass over the volume that it fills, or else over that of its faces and strands. */
double tl_drape_density(const tl_drape *drape, int dimensions);

#endif
