/* A rank that does not lead: it waits for the orders that leader.h gives, and opens no file. */
#ifndef TALUS_RECORD_FOLLOWER_H
#define TALUS_RECORD_FOLLOWER_H

#include "scene/scene.h"
#include "world/world.h"

/* It starts zeroed, but for the machine's ranks. */
typedef struct tl_follower {
    tl_machine machine; /* the caller completes it before the first world */
    tl_world *world;
    tl_scene *scene, *parent; /* the second is what a fork went on from */
    tl_state_table saved;
    double idle; /* s spent waiting for orders */
} tl_follower;

typedef struct tl_errand {
    int kind, value;
} tl_errand;

/* Obeys orders until one is an errand. A failure is this rank's alone, and must end the job: its
 * world is no longer the leader's. */
tl_status tl_follower_obey(tl_follower *follower, tl_errand *errand, tl_error *error);

/* Frees all but the machine. */
void tl_follower_clear(tl_follower *follower);

#endif
