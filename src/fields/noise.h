/* Smooth random functions of place and time, from counter-based draws at the nodes of a unit
 * lattice. The key also shifts the lattice, so that no round point is special. */
#ifndef TALUS_FIELDS_NOISE_H
#define TALUS_FIELDS_NOISE_H

#include <stdint.h>

#include "base/vector.h"

/* From -1 to 1, with a mean of 0. */
double tl_noise_value(uint64_t key, tl_vec3 point, double time, int dimensions);

/* Free of divergence, with a root mean square length of 1. */
tl_vec3 tl_noise_curl(uint64_t key, tl_vec3 point, double time, int dimensions);

#endif
