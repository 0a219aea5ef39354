/* A value of up to three components over time. A zeroed track is the constant 0. */
#ifndef TALUS_MODEL_TRACK_H
#define TALUS_MODEL_TRACK_H

#include <stdbool.h>
#include <stddef.h>

#include "model/formula.h"

typedef enum tl_interpolation {
    TL_INTERPOLATE_LINEAR,
    TL_INTERPOLATE_SMOOTH,
    TL_INTERPOLATE_STEP
} tl_interpolation;

typedef struct tl_track {
    tl_formula formulas[3]; /* the components, when there are no keys */
    size_t key_count;
    const double *times;   /* [key_count] s, rising */
    const tl_vec3 *values; /* [key_count] */
    tl_interpolation interpolation;
    bool loop;
} tl_track;

tl_vec3 tl_track_value(const tl_track *track, double time);

#endif
