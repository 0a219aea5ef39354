/* Reading textures and curves. */
#ifndef TALUS_FIELDS_TABLES_H
#define TALUS_FIELDS_TABLES_H

#include "model/fields.h"

/* Linear between its nodes, and the outermost's value from there to its bounds. */
tl_vec3 tl_texture_value(const tl_texture *texture, tl_vec3 point);

/* The distance to its nearest point, which lies `*along` metres along it. */
double tl_curve_nearest(const tl_curve *curve, tl_vec3 point, double *along);

/* A closed curve repeats, and an open one stops at its ends. */
tl_vec3 tl_curve_point(const tl_curve *curve, double along);

#endif
