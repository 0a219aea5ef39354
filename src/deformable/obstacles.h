/* Contact with rigid bodies. Before each round the world lists, for each deformable, the pieces of
 * bodies that it could reach. Afterwards it reads what passed between them. */
#ifndef TALUS_DEFORMABLE_OBSTACLES_H
#define TALUS_DEFORMABLE_OBSTACLES_H

#include "collision/convex.h"
#include "deformable/partners.h"

typedef struct tl_obstacles tl_obstacles;

/* What passed between a deformable and a body. */
typedef struct tl_bond {
    size_t deformable, body; /* ids */
    bool brushes;            /* whether they touch, or all but do */
    bool near;               /* whether that or a pin makes them sleep together */
    bool touching;           /* for the world to say */
    tl_screw impulse;        /* on the body, about its centre of mass */
    double pressed;          /* N s along the contacts' normals */
    double approach;         /* m/s; the fastest at which they closed */
    double hardest;          /* N s, of the contact that the next two are of */
    tl_vec3 position;
    tl_vec3 normal; /* towards the deformable */
} tl_bond;

/* What one contact gave a deformable while it lasted. */
typedef struct tl_nudge {
    size_t deformable, body; /* ids */
    size_t vertex;           /* among all; that nearest to the contact */
    tl_vec3 position, normal, impulse;
} tl_nudge;

/* A piece of a partner. */
typedef struct tl_obstacle {
    size_t body; /* its id */
    const tl_collider_def *collider;
    tl_convex convex; /* placed anywhere */
    tl_pose local;    /* from the body's centre of mass */
    double swing;     /* m; how far from that centre turning can move the body's outline */
    tl_vec3 axis;     /* the body's own, about which turning does not; or zero */

    /* The law's own. */
    tl_partner *partner;
    tl_bounds bounds; /* that it stays in while its travel is within `room` of `seen` */
    double room;      /* m */
    tl_screw seen;
    tl_bond bond; /* of this round */
} tl_obstacle;

/* Where a deformable is between rounds. */
typedef struct tl_whereabouts {
    tl_bounds bounds; /* of its vertices */
    double speed;     /* m/s; none is faster */
} tl_whereabouts;

/* `own` is the partners' `obstacles`, here and below. A scene without bodies has none. */
tl_whereabouts tl_obstacles_survey(tl_obstacles *own, size_t id);

/* After its vertices were changed between rounds. */
void tl_obstacles_forget(tl_obstacles *own, size_t id);

/* Whether their filters let them collide at all. */
bool tl_obstacle_concerns(const tl_collider_def *collider, const tl_deformable_def *def);

/* Whether a deformable that has been surveyed may touch it within `duration`, if it goes on as the
 * mover says. */
bool tl_obstacle_looms(tl_obstacles *own, size_t id, const tl_obstacle *obstacle,
                       const tl_mover *mover, double duration);

void tl_obstacles_clear(tl_obstacles *own, size_t id);
void tl_obstacles_add(tl_obstacles *own, size_t id, const tl_obstacle *obstacle);

/* Here `own` may be NULL. */
const tl_obstacle *tl_obstacles_of(const tl_obstacles *own, size_t id, size_t *count);

/* Those since the last call, if the model's output has contacts. They last until the next round.
 * `own` may be NULL. */
const tl_nudge *tl_obstacles_take_nudges(tl_obstacles *own, size_t *count);

/* Adds what another piece, or another round, gave. */
void tl_bond_join(tl_bond *sum, const tl_bond *more);

#endif
