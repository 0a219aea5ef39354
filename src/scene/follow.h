/* Which changes of a scene can apply in the middle of a run. */
#ifndef TALUS_SCENE_FOLLOW_H
#define TALUS_SCENE_FOLLOW_H

#include "model/succession.h"
#include "scene/scene.h"

/* Pairs the things of `before` with those of `after`, which takes over once `step` steps are taken.
 * A change of what has already had its effect gives TL_BAD_INPUT, with its path. The succession
 * lasts as long as `after`. */
tl_status tl_scene_follow(const tl_scene *before, const tl_scene *after, int64_t step,
                          tl_succession *succession, tl_error *error);

/* The part of that for deformables. `bodies` are the heirs of those of `before`. */
tl_status tl_follow_deformables(const tl_model *before, const tl_model *after,
                                const tl_heir *bodies, int64_t step, tl_error *error);

#endif
