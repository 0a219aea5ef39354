/* Reading the particles near a place in the middle of a round, without disturbing anything. */
#ifndef TALUS_LIQUID_SAMPLES_H
#define TALUS_LIQUID_SAMPLES_H

#include "liquid/liquid.h"

typedef struct tl_sample {
    size_t fluid;
    tl_vec3 offset; /* m from the place asked about, by the shortest way across periodic sides */
    tl_vec3 velocity;
    double pressure;    /* Pa */
    double density;     /* kg/m³; never below the rest density, as it would be at a surface */
    tl_vec3 wall_force; /* N on the particle in the last substep, friction apart; if watched */
} tl_sample;

typedef void tl_sample_visitor(void *context, const tl_sample *sample);

/* Visits the particles whose offsets from `place` lie in `box`, which may be infinite. Call it
 * after tl_liquid_start or tl_liquid_substep. */
void tl_liquid_sample(const tl_liquid *liquid, tl_vec3 place, tl_bounds box,
                      tl_sample_visitor *visit, void *context);

#endif
