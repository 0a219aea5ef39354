/* Where a scene's particles start: the lattice sites of its fills, and its single particles. */
#ifndef TALUS_PARTICLES_FILL_H
#define TALUS_PARTICLES_FILL_H

#include "base/error.h"
#include "coupling/surface.h"
#include "model/model.h"

/* No particle starts nearer than this to a wall, in spacings. */
#define TL_LEAST_CLEARANCE 0.25

typedef struct tl_site {
    size_t fluid;
    size_t fill;      /* among its fluid's; their number for a single particle */
    tl_vec3 position; /* m from the origin */
    tl_vec3 velocity;
} tl_site;

typedef void tl_site_visitor(void *context, const tl_site *site);

/* About how many sites a fill has before any is left out, found without visiting them. */
double tl_fill_estimate(const tl_model *model, const tl_fill_def *fill);

/* Visits every site in the order of ids. Fails on an empty fill, a velocity that is not finite, a
 * single particle inside a wall, and at the first particle past the scene's budget. */
tl_status tl_fills_visit(const tl_model *model, const tl_surfaces *surfaces, tl_site_visitor *visit,
                         void *context, tl_error *error);

/* Whether a particle would fit at `point`, in m from the origin, and no fill's region holds it. */
bool tl_fills_leave_dry(const tl_model *model, const tl_surfaces *surfaces, tl_vec3 point);

#endif
