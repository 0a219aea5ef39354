/* The fields in a world: bringing them up to date, and what they wake. */
#ifndef TALUS_WORLD_FIELDS_H
#define TALUS_WORLD_FIELDS_H

#include "fields/fields.h"
#include "liquid/dormant.h"
#include "world/world.h"

/* While the particles are still all there, sleepers too. */
void tl_world_read_currents(tl_world *world);

/* As a step begins. */
void tl_world_place_fields(tl_world *world);

/* Wakes the deformables for which a field changes in this step. */
void tl_world_stir_deformables(tl_world *world);

/* Whether one changes for a parcel of liquid. One that rides on a body always might. */
bool tl_world_stirs_parcel(const tl_world *world, const tl_parcel *parcel);

/* A body came, went or was set: wakes the bodies and deformables that feel its fields. */
void tl_world_note_carrier(tl_world *world, size_t id);

/* Wakes every body and deformable that feels a field or the air. */
void tl_world_wake_subjects(tl_world *world);

/* Fails if a field has not been finite. */
tl_status tl_world_check_fields(const tl_world *world, tl_error *error);

#endif
