/* Surfaces: all that one solver knows of another's solids. An owner offers convex pieces. Whoever
 * meets them asks for the patches near a region, each of which gives any point there a plane: a
 * distance and a normal. Positions are relative to the world's origin. */
#ifndef TALUS_COUPLING_SURFACE_H
#define TALUS_COUPLING_SURFACE_H

#include <stddef.h>
#include <stdint.h>

#include "geometry/shape.h"
#include "geometry/tree.h"

typedef struct tl_surface {
    tl_shape shape;  /* convex: never a container */
    size_t owner;    /* the body */
    double friction; /* against fluids; negative to leave it to each */
} tl_surface;

typedef struct tl_surfaces {
    int dimensions;
    tl_vec3 period; /* m; 0 on an axis that does not wrap */
    tl_vec3 period_start;
    tl_surface *items;
    size_t count;
    size_t capacity;
    tl_tree tree;
} tl_surfaces;

/* Add every shape, index once, then ask from any thread. */
void tl_surfaces_add(tl_surfaces *surfaces, tl_shape shape, size_t owner, double friction);
void tl_surfaces_index(tl_surfaces *surfaces);
void tl_surfaces_free(tl_surfaces *surfaces);

/* Of `at` and its images a period apart, the one nearest to `center`. A period of 0 has none. */
static inline double tl_image_near(double at, double center, double period)
{
    return period > 0 ? at - floor((at - center) / period + 0.5) * period : at;
}

/* The same on every axis. */
tl_vec3 tl_surfaces_image_near(const tl_surfaces *surfaces, tl_vec3 point, tl_vec3 center);

/* How a surface goes on across the periodic sides of an axis. */
typedef enum tl_wrapping {
    TL_WRAP_NONE,    /* it lies beyond them, or there are none */
    TL_WRAP_REPEATS, /* once in every period */
    TL_WRAP_THROUGH, /* it is so long, as a floor is, that it runs through both by itself */
    TL_WRAP_BROKEN   /* it is that long, but not the same at both */
} tl_wrapping;

tl_wrapping tl_surface_wrapping(const tl_surfaces *surfaces, const tl_surface *surface, int axis);

/* `shift` takes a point of the region to the same place among the surface's own coordinates: it
 * is not zero when the surface is met across a periodic side. */
typedef void tl_surface_visitor(void *context, const tl_surface *surface, tl_vec3 shift);

/* Visits the surfaces that may reach into `region`. */
void tl_surfaces_visit(const tl_surfaces *surfaces, tl_bounds region, tl_surface_visitor *visit,
                       void *context);

typedef struct tl_clearance {
    double distance;           /* m; negative inside a solid */
    const tl_surface *surface; /* NULL, with a distance of `reach`, if none is that near */
    tl_vec3 shift;
} tl_clearance;

tl_clearance tl_surfaces_clearance(const tl_surfaces *surfaces, tl_vec3 point, double reach);

#endif
