/* The series of a deformable. Most are worked out from its vertices as they are read. */
#ifndef TALUS_RECORD_SERIES_DEFORMABLES_H
#define TALUS_RECORD_SERIES_DEFORMABLES_H

#include "record/deformables.h"
#include "record/layout.h"

typedef enum tl_measure {
    TL_MEASURE_CENTER_OF_MASS,
    TL_MEASURE_MEAN_VELOCITY,
    TL_MEASURE_MIN,
    TL_MEASURE_MAX,
    TL_MEASURE_KINETIC_ENERGY,
    TL_MEASURE_MEAN_STRETCH,
    TL_MEASURE_WORST_STRETCH,
    TL_MEASURE_LENGTH,
    TL_MEASURE_AREA,
    TL_MEASURE_VOLUME,
    TL_MEASURE_TORN,
    TL_MEASURE_STATE,
    TL_MEASURE_POSITION, /* from here on a path has the number of a vertex or an edge */
    TL_MEASURE_VELOCITY,
    TL_MEASURE_STRETCH,
    TL_MEASURE_COUNT,
    TL_WHOLE_MEASURES = TL_MEASURE_POSITION
} tl_measure;

extern const tl_quantity tl_measures[TL_MEASURE_COUNT];

/* A deformable in one frame. */
typedef struct tl_deformable_moment {
    const tl_recorded_deformable *of;
    int dimensions;
    double time;      /* s */
    tl_vec3 *vectors; /* its vertices' positions or velocities */
} tl_deformable_moment;

/* One of the measures before TL_MEASURE_TORN; a number is its x. */
tl_vec3 tl_measure_moment(const tl_deformable_moment *now, tl_measure measure);

/* Writes a vector, or a number as its x, for each frame; NaN where there is none. `item` is the
 * vertex or the edge, which must exist. */
tl_status tl_deformable_measure(tl_recording *recording, size_t id, tl_measure measure, size_t item,
                                tl_vec3 *values, tl_error *error);

#endif
