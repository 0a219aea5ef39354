/* A world from a stored state: a snapshot or a checkpoint. */
#ifndef TALUS_WORLD_RESTORE_H
#define TALUS_WORLD_RESTORE_H

#include "world/world.h"

/* Whether an array of a state has a row for each particle of liquid, or of solids. Ranks that
 * restore one each bring some of those rows, the same of every such array of a kind, and all else
 * whole. */
bool tl_world_is_by_particle(const char *name);

/* Collective, as is the next. Builds the world whose state `saved` holds, found by name; its step
 * is "world/step". The table is only read, and is not trusted: one that does not fit the model
 * gives TL_BAD_INPUT with a message that names the array. The step's events and changes are empty,
 * and no probe is due. */
tl_status tl_world_restore(const tl_model *model, tl_machine machine, const tl_state_table *saved,
                           tl_world **world, tl_error *error);

/* Replaces a world by the one that its own state gives, which must have the same hash. A failure
 * leaves it as it was. */
tl_status tl_world_renew(tl_world **world, tl_error *error);

#endif
