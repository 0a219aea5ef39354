/* Soft shadows and ambient occlusion. Both vary slowly, so they are found for texels of two by two
 * pixels, each with a few samples that differ from its neighbours', and then blurred. */
#ifndef TALUS_VIEW_RENDER_LIGHTING_H
#define TALUS_VIEW_RENDER_LIGHTING_H

#include "base/parallel.h"
#include "view/render/raster.h"

/* How much of each light reaches a point, from 0 to 1. */
typedef struct tl_exposure {
    float sun, sky;
} tl_exposure;

/* A zeroed lighting is empty, and computing it again uses its memory again. */
typedef struct tl_lighting {
    tl_vec3 sun; /* the direction to it */
    int width, height;
    float *depths; /* [height][width] m */
    int32_t *items;
    tl_exposure *exposures, *scratch;
    float *shadow_depths;
    float tolerance; /* m of depth within which two texels are on one surface */
} tl_lighting;

typedef struct tl_lighting_input {
    const tl_camera *camera;
    tl_subjects subjects;
    tl_pool *pool;
    tl_raster *raster; /* scratch */
} tl_lighting_input;

void tl_lighting_compute(tl_lighting *lighting, tl_lighting_input input);
void tl_lighting_free(tl_lighting *lighting);

/* At a pixel, for the surface that is `depth` ahead. */
static inline tl_exposure tl_lighting_at(const tl_lighting *lighting, int x, int y, float depth)
{
    const int near_x = x / 2;
    const int near_y = y / 2;
    const int far_x = x % 2 ? near_x + (near_x + 1 < lighting->width) : near_x - (near_x > 0);
    const int far_y = y % 2 ? near_y + (near_y + 1 < lighting->height) : near_y - (near_y > 0);
    const int at[] = {near_y * lighting->width + near_x, near_y * lighting->width + far_x,
                      far_y * lighting->width + near_x, far_y * lighting->width + far_x};
    const float *z = lighting->depths;
    const tl_exposure *e = lighting->exposures;
    const tl_quad apart = ((tl_quad){z[at[0]], z[at[1]], z[at[2]], z[at[3]]} - depth);
    const float tolerance = lighting->tolerance;
    const tl_quad weight = (tl_quad){9, 3, 3, 1} / (tolerance * tolerance + apart * apart);
    const float share = 1 / tl_quad_sum(weight);
    const tl_quad sun = {e[at[0]].sun, e[at[1]].sun, e[at[2]].sun, e[at[3]].sun};
    const tl_quad sky = {e[at[0]].sky, e[at[1]].sky, e[at[2]].sky, e[at[3]].sky};
    return (tl_exposure){tl_quad_sum(weight * sun) * share, tl_quad_sum(weight * sky) * share};
}

/* Whether a point that is `depth` ahead at a pixel is in front of everything there. */
bool tl_lighting_sees(const tl_lighting *lighting, tl_point pixel, double depth);

#endif
