/* Small convex polygons in space, for cutting with planes. */
#ifndef TALUS_VIEW_MESH_POLYGON_H
#define TALUS_VIEW_MESH_POLYGON_H

#include "base/vector.h"

enum {
    TL_MOST_POLYGON_CORNERS = 16
};

typedef struct tl_polygon {
    tl_vec3 corners[TL_MOST_POLYGON_CORNERS];
    int count;
} tl_polygon;

/* Keeps the part where normal · point + offset is not negative (Sutherland and Hodgman 1974). */
void tl_polygon_cut(tl_polygon *polygon, tl_vec3 normal, double offset);

/* The unit normal at a point of a triangle, between those at its corners. */
tl_vec3 tl_triangle_normal_at(const tl_vec3 corners[3], const tl_vec3 normals[3], tl_vec3 point);

#endif
