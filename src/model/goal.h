/* What draws a deformable's vertices to a target. Those that follow it exactly are among the
 * deformable's pins: on the target's body, or else in the world. */
#ifndef TALUS_MODEL_GOAL_H
#define TALUS_MODEL_GOAL_H

#include "base/matrix.h"
#include "model/deformables.h"

typedef enum tl_target_kind {
    TL_TARGET_REST,
    TL_TARGET_MOTION,
    TL_TARGET_BODY,
    TL_TARGET_CACHE
} tl_target_kind;

typedef struct tl_goal_def {
    const double *weights; /* by vertex, from 0 to 1, with the strength; 0 for the scene's pins */
    /* For each kg of a vertex whose weight is a half. */
    double stiffness; /* 1/s² */
    double damping;   /* 1/s */

    tl_target_kind kind;
    const tl_motion_def *motion; /* moves the rest shape, and turns it about its position */
    size_t body;                 /* an id; it exists from the start */
    tl_pose body_pose;           /* with its frame here, the target is the rest shape */
    tl_track cache;              /* in the world: that of vertex 0, and the others' values follow */
} tl_goal_def;

/* A target at one time. */
typedef struct tl_aim {
    const tl_deformable_def *def;
    double time;
    tl_basis turn; /* unless it is a cache: about `pivot`, which then goes to `place` */
    tl_vec3 pivot, place;
} tl_aim;

/* A body's is the rest shape here, and tl_goal_aim_with puts it where the body's frame is. */
tl_aim tl_goal_aim(const tl_deformable_def *def, double time);
tl_aim tl_goal_aim_with(const tl_deformable_def *def, tl_pose frame);

static inline tl_vec3 tl_aim_at(const tl_aim *aim, size_t vertex)
{
    const tl_goal_def *goal = aim->def->goal;
    if (goal->kind == TL_TARGET_CACHE) {
        tl_track own = goal->cache;
        own.values += vertex * own.key_count;
        return tl_track_value(&own, aim->time);
    }
    const tl_vec3 arm = tl_vec3_sub(aim->def->vertices[vertex], aim->pivot);
    return tl_vec3_add(aim->place, tl_basis_apply(&aim->turn, arm));
}

/* How far a motion has turned it; no turn for the other kinds, or for NULL. */
tl_quat tl_goal_rotation(const tl_goal_def *goal, double time);

/* Whether its own tracks may move the target after this time. */
bool tl_goal_will_move(const tl_goal_def *goal, double time);

/* Whether the vertex is held, and moved by the goal's own tracks. `goal` may be NULL. */
static inline bool tl_goal_leads(const tl_goal_def *goal, size_t vertex)
{
    return goal != NULL && goal->weights[vertex] == 1 &&
           (goal->kind == TL_TARGET_MOTION || goal->kind == TL_TARGET_CACHE);
}

/* The body that pin `n` is on, or for n = pin_count that of the goal's target; or -1. */
static inline ptrdiff_t tl_holder_of(const tl_deformable_def *def, size_t n)
{
    if (n < def->pin_count) {
        return def->pins[n].body;
    }
    return def->goal != NULL && def->goal->kind == TL_TARGET_BODY ? (ptrdiff_t)def->goal->body : -1;
}

#endif
