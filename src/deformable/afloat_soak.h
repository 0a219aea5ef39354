/* What is wet of a deformable in one water, and the drag on it, shared among its vertices. */
#ifndef TALUS_DEFORMABLE_AFLOAT_SOAK_H
#define TALUS_DEFORMABLE_AFLOAT_SOAK_H

#include "deformable/afloat.h"

/* A vertex in one water. */
typedef struct tl_afloat_mote {
    tl_vec3 position;
    tl_vec3 against; /* m/s; the water's velocity less its own */
    tl_vec3 acceleration;
    double depth; /* m under the surface */
    bool held;    /* by the water's region */

    double volume, area; /* its shares of what is wet */
    tl_vec3 drag;
    double resistance; /* N s/m; bounds the slope of that */
    double stiffness;  /* N/m */
    double exposed;    /* m² that it would show the flow, wet or not */
} tl_afloat_mote;

/* One deformable in one water. */
typedef struct tl_afloat_bath {
    const tl_deformables *all;
    const tl_deformable *one;
    const tl_water *water;
    tl_afloat_mote *motes; /* its own */
    tl_vec3 up, gravity;
    double shallowest; /* m; the least depth of a vertex, or 0 if one is dry */
    double slowest;    /* m/s; below this, drag is linear */
    double whole;      /* m³ */
} tl_afloat_bath;

static inline bool tl_afloat_is_closed(const tl_deformable *one)
{
    return one->def->closed && !one->torn;
}

/* Fills the motes. Returns false, with nothing more done, if no vertex is within `reach` of the
 * water. */
bool tl_afloat_soak(tl_afloat_bath *in, double time, double reach);

#endif
