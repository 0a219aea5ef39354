/* The air on a deformable's faces or edges. talus-fields(7) has the equations. */
#ifndef TALUS_DEFORMABLE_AIR_H
#define TALUS_DEFORMABLE_AIR_H

#include "deformable/schedule.h"
#include "model/fields.h"

/* The most of its speed through the air that a vertex may lose in a substep. More would take the
 * margin that springs need to be stable. */
#define TL_STEEPEST_AIR 0.25F

/* Of both sides of a sheet together, as for a turbulent boundary layer. */
#define TL_SKIN_FRICTION 0.01F

/* A square wing's coefficient of lift for each radian: π / 2, by slender-wing theory (Jones 1946).
 */
#define TL_LIFT_SLOPE 1.5707964F

/* By vertex, among all. */
typedef struct tl_air_records {
    tl_record *air; /* m/s; and last 1 if the vertex feels it, or 0 */
    /* m/s at which the air beside a sheet is used to crossing it; and last 1, or 0 before it has
     * any past. State. */
    tl_record *slip;
    tl_record *change; /* of that in this substep, times the vertex's area */
    float *inverse_area;
} tl_air_records;

/* A panel is a face, or an edge. Under the face model, a 2D edge is a plate one metre deep. */
typedef struct tl_panels {
    tl_deformables *all;
    const tl_deformable *one;
    const tl_air_records *records;
    bool plates; /* the face model */
    int corners;
    float drag, lift, flutter;
    float memory; /* m along a sheet after which the air beside it follows it */
    tl_schedule schedule;

    /* By slot. */
    float *spans[2][3]; /* from its first corner to the others, at the round's start */
    float *weight;    /* half the air's density, times its share or its width; 0 once it is gone */
    float *shares[3]; /* of its force, by corner */
    float *mass;      /* kg that it may count on moving */
    float *area;      /* m² a corner, at rest */
    float *tilt;      /* rad by which it is never quite flat */

    double loading; /* 1/m; the greatest of weight times area over mass */
} tl_panels;

tl_panels *tl_panels_create(tl_deformables *all, size_t id, const tl_air_records *records);
void tl_panels_destroy(tl_panels *panels);

/* Whether such panels would need the records' slip. */
bool tl_air_flutters(const tl_deformable_def *def);

/* s; the longest substep in which a wind of this speed has its whole force. */
double tl_panels_longest_substep(const tl_panels *panels, double speed);

void tl_panels_begin_round(tl_panels *panels);
void tl_panels_exert(const tl_panels *panels, tl_pool *pool);

TL_DECLARE_VARIANTS(tl_span_task, tl_air_on_plates);
TL_DECLARE_VARIANTS(tl_span_task, tl_air_on_edges);

#endif
