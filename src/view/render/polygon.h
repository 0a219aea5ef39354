/* Small convex polygons in space, for cutting with planes. */
#ifndef TALUS_VIEW_RENDER_POLYGON_H
#define TALUS_VIEW_RENDER_POLYGON_H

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

#endif
