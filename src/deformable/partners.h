/* A partner is a rigid body as the deformables see it during a round. It drifts and is kicked as
 * the vertices are, so a law sees the pose of its substep's middle, and makes pose + h velocity
 * right. Afterwards the world gives the real body the impulses that its partner got.
 *
 * Partners are there from `plan` to `end_round`, and only one thread may push them at a time. */
#ifndef TALUS_DEFORMABLE_PARTNERS_H
#define TALUS_DEFORMABLE_PARTNERS_H

#include "deformable/deformable.h"
#include "model/mover.h"

typedef struct tl_partner {
    size_t body; /* its id */
    const tl_body_def *def;
    tl_pose pose; /* its centre of mass, from the world's origin, and its frame's rotation */
    tl_vec3 velocity, spin;
    bool moves;              /* whether it is awake, and not static */
    bool yields;             /* whether it is also dynamic; if not, the next two are zero */
    tl_vec3 inverse_mass;    /* 1/kg along each axis; 0 where it is locked */
    tl_sym3 inverse_inertia; /* about the world's axes */
    tl_screw impulse;        /* of the deformables so far in this round, about its centre of mass */

    tl_screw travel; /* m and rad; its velocity and spin, summed over this round so far */
    bool crowded;    /* whether it yields, and may hit another body in this round */
    bool grounded;   /* whether it bears on a body that does not yield */
    double slip;     /* m/s at which the body strayed from it in the last */

    tl_sym3 riders;   /* kg m²; of the vertices that are tied to it, when the round ends */
    tl_screw propped; /* the impulse of its props, as `impulse` */

    /* The world's own: see world/partners.c. */
    bool known, has_props, lacks_props;
    tl_screw support, load;
    double patience, burden, leeway;

    tl_screw acceleration; /* by all else */
    tl_mover start;        /* the body when the round began */
} tl_partner;

/* In a law's `create`: makes a body a partner in every round in which it exists. The bodies that
 * pins name are so anyway. */
void tl_partners_want(tl_deformables *all, size_t body);

/* NULL if the body does not exist now, or is neither wanted nor near. */
static inline tl_partner *tl_partner_of(const tl_deformables *all, size_t body)
{
    const uint32_t place = all->partners.places[body];
    return place > 0 ? &all->partners.items[place - 1] : NULL;
}

/* Where a point that is given in the body's own frame is now, from its centre of mass. */
static inline tl_vec3 tl_partner_arm(const tl_partner *partner, tl_vec3 local)
{
    return tl_quat_rotate(partner->pose.rotation, tl_vec3_sub(local, partner->def->mass.center));
}

/* The pose of the body's own frame. */
static inline tl_pose tl_partner_frame(const tl_partner *partner)
{
    return (tl_pose){tl_vec3_add(partner->pose.position, tl_partner_arm(partner, (tl_vec3){0})),
                     partner->pose.rotation};
}

/* `arm` leads from the centre of mass to a point, here and below. */
static inline tl_vec3 tl_partner_velocity(const tl_partner *partner, tl_vec3 arm)
{
    return tl_vec3_add(partner->velocity, tl_vec3_cross(partner->spin, arm));
}

/* The change of its velocity and spin that an impulse and a moment would make. */
static inline tl_screw tl_partner_answer(const tl_partner *partner, tl_screw impulse)
{
    const tl_vec3 inverse = partner->inverse_mass;
    const tl_vec3 push = impulse.linear;
    return (tl_screw){{inverse.x * push.x, inverse.y * push.y, inverse.z * push.z},
                      tl_sym3_apply(&partner->inverse_inertia, impulse.angular)};
}

/* The change of a point's velocity that an impulse there would make. */
static inline tl_vec3 tl_partner_response(const tl_partner *partner, tl_vec3 arm, tl_vec3 impulse)
{
    const tl_screw change =
        tl_partner_answer(partner, (tl_screw){impulse, tl_vec3_cross(arm, impulse)});
    return tl_vec3_add(change.linear, tl_vec3_cross(change.angular, arm));
}

/* An impulse, and its moment about the centre of mass. Give it to one that does not yield too, for
 * the probes. */
static inline void tl_partner_take(tl_partner *partner, tl_screw impulse)
{
    const tl_screw change = tl_partner_answer(partner, impulse);
    partner->velocity = tl_vec3_add(partner->velocity, change.linear);
    partner->spin = tl_vec3_add(partner->spin, change.angular);
    partner->impulse = tl_screw_add_scaled(partner->impulse, impulse, 1);
}

static inline void tl_partner_kick(tl_partner *partner, tl_vec3 arm, tl_vec3 impulse)
{
    tl_partner_take(partner, (tl_screw){impulse, tl_vec3_cross(arm, impulse)});
}

/* ---- For the core and the world ---- */

/* A point at which two partners touch, as the rigid solver last had it. */
typedef struct tl_prop {
    size_t bodies[2]; /* ids */
    tl_vec3 position;
    tl_vec3 normal; /* from the first towards the second */
    double gap;     /* m */
    double friction;
    tl_vec3 force; /* N on the second */
} tl_prop;

void tl_partners_prop(tl_partners *partners, tl_prop prop);

static inline bool tl_partner_was_pushed(const tl_partner *partner)
{
    return tl_vec3_length(partner->impulse.linear) + tl_vec3_length(partner->impulse.angular) > 0;
}

void tl_partners_init(tl_deformables *all);
void tl_partners_free(tl_partners *partners);
void tl_partners_clear(tl_partners *partners);

/* The body must not be one yet. The others may move in memory. */
tl_partner *tl_partners_add(tl_deformables *all, size_t body);

void tl_partners_accelerate(tl_partners *partners, double duration);
void tl_partners_drift(tl_partners *partners, double duration);

#endif
