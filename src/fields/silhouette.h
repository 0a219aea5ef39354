/* The area that a body shows to the air. */
#ifndef TALUS_FIELDS_SILHOUETTE_H
#define TALUS_FIELDS_SILHOUETTE_H

#include "model/bodies.h"

/* m², seen along a unit vector of its own frame; a 2D body is a metre deep. It is exact for one
 * convex shape. Parts that hide each other are added up, to at most a box round them all. */
double tl_body_silhouette(const tl_body_def *body, int dimensions, tl_vec3 direction);

#endif
