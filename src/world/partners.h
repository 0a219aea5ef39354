/* The world's side of deformable/partners.h: what bodies and deformables give each other. */
#ifndef TALUS_WORLD_PARTNERS_H
#define TALUS_WORLD_PARTNERS_H

#include "world/world.h"

/* Makes partners of the bodies that matter from `start` seconds into the step until `rest` seconds
 * later. The bodies have got as far as `reached`. Returns whether any partner moves. */
bool tl_partners_gather(tl_world *world, double reached, double start, double rest);

/* Once the round is planned. */
void tl_partners_aim(tl_world *world, double start);

/* After it: takes the bodies through the same time, under the impulses that their partners got. */
tl_status tl_partners_settle(tl_world *world, double start, tl_error *error);

#endif
