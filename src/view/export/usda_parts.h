/* A USD layer that is being written. */
#ifndef TALUS_VIEW_EXPORT_USDA_PARTS_H
#define TALUS_VIEW_EXPORT_USDA_PARTS_H

#include "view/export/writers.h"

enum {
    TL_USD_EXTENT,
    TL_USD_POINTS,
    TL_USD_NORMALS,
    TL_USD_COUNTS,
    TL_USD_INDICES,
    TL_USD_WIDTHS,
    TL_USD_FIRST_ATTRIBUTE,
    TL_USD_SPOOL_COUNT = TL_USD_FIRST_ATTRIBUTE + TL_MOST_ATTRIBUTES
};

typedef struct tl_usd_layer {
    tl_stage *stage;
    tl_outputs *outputs;
    FILE *out;
    FILE *spools[TL_USD_SPOOL_COUNT];
    bool begun[TL_USD_SPOOL_COUNT];
    double rate;   /* time codes a second */
    bool animated; /* the actor being written */
    size_t frame;
    tl_triangles last; /* a deformable's, as its faces were last written */
} tl_usd_layer;

/* Without the rounding that would make 20 into 19.999999999999996. */
static inline double tl_usd_tidy(double value)
{
    return fabs(value - rint(value)) < 1e-6 && value > 0.5 ? rint(value) : value;
}

static inline double tl_usd_time_code(const tl_usd_layer *self, size_t frame)
{
    return tl_usd_tidy(tl_frame_range_time(&self->stage->frames, frame) * self->rate);
}

tl_status tl_usd_write_piece(tl_usd_layer *self, const tl_actor *actor, tl_error *error);

tl_status tl_usd_pour_attributes(tl_usd_layer *self, tl_error *error);

void tl_usd_write_curves(tl_usd_layer *self, double width, size_t *strand_count);

#endif
