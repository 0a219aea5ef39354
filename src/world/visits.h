/* Deformables in triggers, and in the way of rays. */
#ifndef TALUS_WORLD_VISITS_H
#define TALUS_WORLD_VISITS_H

#include "geometry/ray.h"
#include "world/world.h"

void tl_visits_init(tl_world *world);
void tl_visits_state(tl_world *world, tl_state_table *table);

/* Reports those that have entered or left a trigger, at step 0 or after a step. */
void tl_visits_follow(tl_world *world, bool first);

/* A deformable is about to go. */
void tl_visits_drop(tl_world *world, size_t id);

/* The distance to the first that shares a layer of `intersection`, or else `reach`. */
double tl_deformables_cast(const tl_world *world, tl_ray ray, uint64_t intersection, double reach);

#endif
