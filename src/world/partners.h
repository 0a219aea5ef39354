/* The world's side of deformable/partners.h: what bodies and deformables give each other. */
#ifndef TALUS_WORLD_PARTNERS_H
#define TALUS_WORLD_PARTNERS_H

#include "deformable/obstacles.h"
#include "rigid/rigid.h"
#include "world/world.h"

/* What the rounds so far have shown of a partner that yields. */
typedef struct tl_lesson {
    double body;      /* its id */
    tl_screw support; /* N and N m; of its contacts and joints */
    double slip;      /* m/s at which it strayed from its partner */
    double patience;  /* s; the longest round in which it does not stray far; 0 for any */
} tl_lesson;

/* A zeroed one is empty. */
typedef struct tl_lessons {
    tl_lesson *items; /* state */
    size_t count, capacity;
} tl_lessons;

static inline tl_obstacle tl_obstacle_of(size_t body, const tl_rigid_piece *piece)
{
    return (tl_obstacle){.body = body,
                         .collider = piece->collider,
                         .convex = *piece->convex,
                         .local = piece->local,
                         .swing = piece->swing,
                         .axis = piece->axis};
}

void tl_lessons_state(tl_world *world, tl_state_table *table);
tl_status tl_lessons_restore(tl_world *world, const tl_state_table *saved, tl_error *error);

/* Wakes what is about to be disturbed, and makes partners of the bodies that matter from `start`
 * seconds into the step until `rest` seconds later. The bodies have got as far as `reached`.
 * Returns whether they must keep pace; if they are behind, it must then be called again. */
bool tl_partners_gather(tl_world *world, double reached, double start, double rest);

/* Part of that: gives them what has been learnt. */
void tl_partners_recall(tl_world *world);

/* Once the round is planned. */
void tl_partners_aim(tl_world *world, double start);

/* After it: takes the bodies through the same time, under the impulses that their partners got. */
tl_status tl_partners_settle(tl_world *world, double start, tl_error *error);

#endif
