/* Sample scenes in which every kind of deformable meets the others. This needs no Check. */
#ifndef TALUS_TESTS_WORLD_DEFORMABLE_SCENES_H
#define TALUS_TESTS_WORLD_DEFORMABLE_SCENES_H

#include "world/draft.h"

enum {
    DEFORMABLE_SCENE_COUNT = 2
};

/* Its model has a title and a step_count. */
draft *deformable_scene(size_t index);

#endif
