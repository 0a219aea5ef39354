/* The particles round any point, between steps. Unlike the grid, this moves no particle, so those
 * who only read may use it. The order in which it finds them is not the state's: sum in fixed
 * point. */
#ifndef TALUS_PARTICLES_FINDER_H
#define TALUS_PARTICLES_FINDER_H

#include "geometry/shape.h"
#include "particles/grid.h"

enum {
    TL_MOST_NEAR = 128 /* five times what liquid at rest has within reach */
};

/* A zeroed one is empty. */
typedef struct tl_finder {
    const tl_particles *particles;
    tl_wrap wrap;
    struct tl_binned *loose; /* as they were taken */
    uint32_t *items;         /* [4][capacity] by cell: x, y, z and the particle's row */
    size_t capacity, loose_capacity;
    uint32_t *starts; /* [mask + 2] */
    uint32_t mask;
    uint32_t strides[3];
} tl_finder;

/* Of the particles' centres, in metres from the origin. Inside out if there are none. */
tl_bounds tl_finder_bounds(const tl_particles *particles);

/* Takes the particles inside `region`, with their images across periodic sides. */
void tl_finder_fill(tl_finder *finder, const tl_particles *particles, tl_wrap wrap,
                    tl_bounds region);
void tl_finder_free(tl_finder *finder);

typedef struct tl_near {
    float closeness; /* 1 - (distance / 1.75 spacings)² */
    uint32_t row;
} tl_near;

/* Writes those within reach of `point` that lie less than `depth` spacings behind it, against the
 * unit vector `front`. Returns their number; of more than TL_MOST_NEAR it writes none. */
size_t tl_finder_find(const tl_finder *finder, tl_vec3 point, tl_vec3 front, float depth,
                      tl_near near[TL_MOST_NEAR]);

/* Sets the flags of those rows, and perhaps of others. */
void tl_finder_mark(const tl_finder *finder, tl_vec3 point, tl_vec3 front, float depth,
                    bool *flags);

#endif
