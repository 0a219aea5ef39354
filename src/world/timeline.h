/* What the scene has fixed in time: its actions, the ends of lifetimes, and the end of the run. */
#ifndef TALUS_WORLD_TIMELINE_H
#define TALUS_WORLD_TIMELINE_H

#include "world/world.h"

typedef struct tl_death {
    int64_t step;
    size_t id;
} tl_death;

/* All of it follows from the model and the steps taken, so none is state. */
typedef struct tl_timeline {
    size_t next_action;
    tl_death *deaths; /* of bodies born so far, if within the run: a heap, the first on top */
    size_t death_count, death_capacity;
    size_t mortal_actions; /* up to the last that spawns a body which dies within the run */
    int64_t next_cue; /* a step at which a track is known to differ, so that the run must go on */
    bool stopped;
} tl_timeline;

void tl_timeline_init(tl_timeline *timeline, const tl_model *model);
void tl_timeline_free(tl_timeline *timeline);

/* For a world that has been restored. */
void tl_timeline_catch_up(tl_timeline *timeline, const tl_model *model, int64_t steps);

/* The stages of a step, before it is counted. */
tl_status tl_timeline_apply(tl_world *world, tl_error *error);
void tl_timeline_end_lifetimes(tl_world *world);
void tl_timeline_stop_at_rest(tl_world *world);

#endif
