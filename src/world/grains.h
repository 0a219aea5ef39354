/* The granular solids' place in the world. Their particles are a set of their own, beside the
 * liquid's, with ids from the same count. */
#ifndef TALUS_WORLD_GRAINS_H
#define TALUS_WORLD_GRAINS_H

#include "granular/granular.h"
#include "liquid/inflow.h"
#include "world/world.h"

static inline bool tl_fluid_is_solid(const tl_model *model, size_t fluid)
{
    return model->fluids[fluid].granular != NULL;
}

/* Between rounds: adds the particles of an emitter's layer that have room, with ids from the next
 * on. Returns their number. */
size_t tl_grains_lay(tl_world *world, tl_layer *layer);

/* Gives a new particle the gradient of its fill's velocity, so that a spin or shear starts whole.
 */
void tl_grains_stir(tl_world *world, size_t row, const tl_fill_def *fill);

/* As tl_inflow_hold. */
void tl_grains_hold(tl_world *world, const tl_mouth *mouth, const int64_t ids[2]);

void tl_grains_state(tl_world *world, tl_state_table *table);

/* Between steps: the ids, fluids, positions and velocities of liquid and solids together. They last
 * until tl_world_forget_order. */
const tl_particles *tl_world_all_particles(tl_world *world);

/* As tl_world_particles, for rows of the solids. */
void tl_grains_read(const tl_world *world, tl_particle_field field, const uint32_t *rows,
                    size_t count, float *values);

#endif
