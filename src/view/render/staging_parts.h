/* What the survey of the shots hands to the choice of frame and colours. */
#ifndef TALUS_VIEW_RENDER_STAGING_PARTS_H
#define TALUS_VIEW_RENDER_STAGING_PARTS_H

#include "view/render/staging.h"

enum {
    TL_SURVEYED_SHOTS = 24,
    TL_SURVEYED_PARTICLES = 4096 /* of a shot */
};

static const tl_bounds TL_NOWHERE = {{INFINITY, INFINITY, INFINITY},
                                     {-INFINITY, -INFINITY, -INFINITY}};

/* What is learnt from the shots, one after another. */
typedef struct tl_shot_survey {
    tl_bounds action;
    double floor;        /* m; what is lower has fallen past everything */
    double body_floor;   /* m; the same for bodies, which may hang and swing */
    double largest_body; /* m; the diagonal of a solid that moves */
    tl_staging *staging;
    size_t tank;
    tl_quantities quantities;
    double *values; /* [2 * shots * particles] of particles and vertices */
    size_t value_count;
    tl_vec3 *points; /* [TL_SURVEYED_PARTICLES] the present shot's sample */
    size_t point_count;
} tl_shot_survey;

static inline bool tl_staged_is_empty(tl_bounds bounds)
{
    return !(bounds.min.x <= bounds.max.x && bounds.min.y <= bounds.max.y &&
             bounds.min.z <= bounds.max.z);
}

static inline double tl_staged_diagonal(tl_bounds bounds)
{
    return tl_staged_is_empty(bounds) ? 0 : tl_vec3_length(tl_vec3_sub(bounds.max, bounds.min));
}

static inline bool tl_staged_holds(tl_bounds outer, tl_bounds inner)
{
    return outer.min.x <= inner.min.x && outer.min.y <= inner.min.y && outer.min.z <= inner.min.z &&
           outer.max.x >= inner.max.x && outer.max.y >= inner.max.y && outer.max.z >= inner.max.z;
}

static inline tl_vec3 tl_staged_middle(tl_bounds bounds)
{
    return tl_vec3_scale(tl_vec3_add(bounds.min, bounds.max), 0.5);
}

/* Thin, also for a long flume, but enough to hide what particles overlap them by. */
double tl_staging_choose_walls(const tl_shape *tank, const tl_shot *shot);

/* With a container's walls, and nothing for a plane. */
tl_bounds tl_staged_solid_bounds(const tl_recorded_shape *look, int dimensions);

tl_status tl_staging_survey(const tl_footage *footage, const size_t *shots, size_t count,
                            tl_shot_survey *found, tl_shot *shot, tl_error *error);

#endif
