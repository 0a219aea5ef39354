/* A shape filled with cells: tetrahedra, or in 2D triangles. */
#ifndef TALUS_GEOMETRY_FILLING_H
#define TALUS_GEOMETRY_FILLING_H

#include <stdint.h>

#include "geometry/shape.h"

typedef struct tl_filling {
    int dimensions;
    tl_vec3 *vertices; /* in the frame that the shape's pose is given in */
    double *volumes;   /* m³ that each stands for */
    size_t vertex_count;
    uint32_t *cells; /* [cell_count, dimensions + 1], each of positive volume */
    size_t cell_count;
} tl_filling;

/* The points that tl_filling_make would look at, which are at least its vertices. */
double tl_filling_cost(const tl_shape *shape, int dimensions, double spacing);

/* The shape must be bounded and have an inside. A box becomes a grid, with x running fastest. Any
 * other shape loses what is thinner than about a spacing, and may so get no cell at all. */
tl_filling tl_filling_make(const tl_shape *shape, int dimensions, double spacing);
void tl_filling_free(tl_filling *filling);

/* The sides that only one cell has: [count, dimensions], anticlockwise from outside, or in 2D with
 * the inside on the left. The caller frees them. */
uint32_t *tl_filling_boundary(const tl_filling *filling, size_t *count);

/* Negative if it is inside out. */
double tl_cell_volume(const tl_vec3 *vertices, const uint32_t *cell, int dimensions);

/* filling_fit.c: moves the boundary onto the shape, as far as the cells stay sound. */
void tl_filling_fit(tl_filling *filling, const tl_shape *shape, double spacing);

#endif
