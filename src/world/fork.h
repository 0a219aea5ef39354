/* A run that goes on from the middle of another. */
#ifndef TALUS_WORLD_FORK_H
#define TALUS_WORLD_FORK_H

#include "model/succession.h"
#include "world/world.h"

/* Collective. Replaces `*world` with one of the new model that goes on from it. Where nothing that
 * it simulates has changed, its state is the same. A change that cannot apply gives TL_BAD_INPUT,
 * by name. The caller destroys `*world` either way. */
tl_status tl_world_fork(tl_world **world, const tl_model *model, const tl_succession *succession,
                        tl_error *error);

/* For that: `table` is the state of `old`. */
void tl_fork_deformables(tl_state_table *table, const tl_world *old, const tl_model *model,
                         const tl_succession *succession);

#endif
