/* A shot's liquid as one smooth surface, coloured from the particles near it. */
#ifndef TALUS_VIEW_RENDER_LIQUID_H
#define TALUS_VIEW_RENDER_LIQUID_H

#include "base/parallel.h"
#include "view/mesh/bins.h"
#include "view/mesh/mesh.h"
#include "view/render/legend.h"

/* A zeroed one is empty. */
typedef struct tl_smooth_liquid {
    tl_triangles mesh; /* in world coordinates */
    tl_vec3 *normals;  /* [vertices] */
    const tl_shot *shot;
    tl_bins bins; /* the particles that may colour each cell */
} tl_smooth_liquid;

/* Replaces what `liquid` holds. It borrows the shot. */
void tl_smooth_liquid_build(tl_smooth_liquid *liquid, const tl_shot *shot, tl_pool *pool);
void tl_smooth_liquid_free(tl_smooth_liquid *liquid);

/* At a point of a triangle. */
tl_vec3 tl_smooth_liquid_normal(const tl_smooth_liquid *liquid, size_t triangle, tl_vec3 point);

/* The index of the legend's colour at a point of the mesh. */
size_t tl_smooth_liquid_color(const tl_smooth_liquid *liquid, const tl_legend *legend,
                              tl_vec3 point);

#endif
