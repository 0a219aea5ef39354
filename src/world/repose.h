/* The sleep of deformables, and their removal. One sleeps together with the bodies and the other
 * deformables that it touches or is pinned to. Nothing records who those were: whichever of two is
 * awake wakes the other before they can meet (partners_gather.c). */
#ifndef TALUS_WORLD_REPOSE_H
#define TALUS_WORLD_REPOSE_H

#include "world/world.h"

/* A zeroed one is empty. */
typedef struct tl_repose {
    int64_t *packed; /* the state, as it was last asked for */
    tl_vec3 *before; /* by vertex: where the step found it, if sleep or a trigger will ask */
    bool *restless;  /* by id */
} tl_repose;

void tl_repose_init(tl_world *world);
void tl_repose_free(tl_repose *repose);
void tl_repose_state(tl_world *world, tl_state_table *table);
tl_status tl_repose_restore(tl_world *world, const tl_state_table *saved, tl_error *error);

void tl_repose_begin_step(tl_world *world);

/* Wakes those that tl_deformable_wake has been called for. */
void tl_repose_rouse(tl_world *world);

/* At the step's end, when the bodies know whether they would sleep. `context` is the world. */
void tl_repose_settle(void *context);

/* A body has come, or is about to go or be changed: wakes those that it may touch or hold. */
void tl_repose_disturb(tl_world *world, size_t body);

/* Between steps. `cause` is the kind of its event. */
void tl_deformable_remove(tl_world *world, size_t id, tl_event_kind cause);

/* An action of kind impulse, wake or remove. */
void tl_deformables_act(tl_world *world, const tl_action_def *action);

/* Of its mass, in world coordinates. */
tl_vec3 tl_deformable_center(const tl_world *world, size_t id);

#endif
