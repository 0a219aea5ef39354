/* A tie is a pin on a body. While the body yields, it and its tied vertices move as one rigid
 * thing. Laws then see each such vertex with a share of the body's mass (Tonge et al. 2012), and
 * what they do to it goes to the whole. Otherwise the vertex is held, or free if the body is gone.
 */
#ifndef TALUS_DEFORMABLE_TIES_H
#define TALUS_DEFORMABLE_TIES_H

#include "deformable/partners.h"

/* From an impulse and a moment to a change of velocity and spin. */
typedef struct tl_mobility {
    double at[6][6];
} tl_mobility;

/* All the ties on one body. */
typedef struct tl_grip {
    size_t body;
    struct tl_body_pin **ties;
    size_t count;
    double shares;       /* how many pull on it at once, each as if alone */
    tl_quat first_turn;  /* the body's rotation at the start */
    tl_partner *partner; /* in this round; NULL if the body is gone */
    bool yields;
    tl_mobility mobility; /* of the whole, about the body's centre of mass, in this substep */
} tl_grip;

typedef struct tl_tie_memory {
    tl_vec3 offset; /* m; from the anchor to the vertex, which cuts the corner of a turn */
    tl_vec3 jump;   /* m; how far it was put after its body since the last round */
    double inverse_mass;
    double load;  /* N; its recent peak */
    tl_quat turn; /* the body's rotation when it was last followed */
} tl_tie_memory;

typedef struct tl_body_pin {
    size_t vertex; /* among all */
    const tl_deformable *one;
    tl_grip *grip;
    tl_tie_memory *memory;
    tl_vec3 anchor; /* in the body's frame */
    double mass;    /* kg; the vertex's own */

    /* On a deformable's first pin, in this round: whether all of it has been put after the body. */
    bool carried;
    tl_quat carried_by;

    /* In this substep. */
    tl_vec3 arm;      /* m; from the body's centre of mass */
    tl_vec3 bias;     /* m/s; what it needs beyond the body's velocity there, to meet the anchor */
    tl_vec3 velocity; /* m/s; as last given */
    tl_vec3 impulse;  /* N s; all that it has got */
    tl_vec3 moment;   /* N m s; from a rod that it clamps, until the body takes it */
    tl_vec3 torque;   /* N m s; all such that it has got */
} tl_body_pin;

/* NULL unless the vertex is pinned to a body. From the first `plan` on. */
tl_body_pin *tl_tie_of(const tl_deformables *all, size_t vertex);

/* For pins that the model now has on the pieces of a body. */
struct tl_break;
void tl_ties_hand_down(tl_deformables *all, const struct tl_break *done);

/* After a round, once the partners have the poses that their bodies came to. */
void tl_ties_follow(tl_deformables *all);

/* In `solve`, for a tie whose body yields: how its share of the whole gives way at its vertex.
 * A run of neighbouring pins on a rod has one share. */
tl_mobility tl_tie_mobility(const tl_body_pin *tie);

/* Point masses that a body carries, at arms from its centre of mass. */
typedef struct tl_riders {
    double mass;
    tl_vec3 moment;
    tl_sym3 spread;
} tl_riders;

void tl_riders_add(tl_riders *riders, tl_vec3 arm, double mass);
tl_mobility tl_mobility_with_riders(const tl_partner *partner, const tl_riders *riders);

tl_screw tl_mobility_apply(const tl_mobility *mobility, tl_screw impulse);

/* Of a body alone, and with the vertices of a grip at their arms. */
tl_mobility tl_mobility_of_grip(const tl_grip *grip);

/* kg m²; that of the vertices alone, about the body's centre of mass. */
tl_sym3 tl_grip_inertia(const tl_grip *grip);

/* kg; as much of the body's mass as each of its ties may have at once. Infinite if it is locked. */
double tl_grip_share(const tl_grip *grip);

static inline bool tl_is_rod(const tl_deformable_def *def)
{
    return def->chain && def->edge_count > 0 && def->bending + def->twisting > 0;
}

#endif
