/* Rigid bodies: their contacts, joints and sleep. Positions are relative to the world's origin.
 * A body is named by its id in the model; a call about one that does not exist does nothing. */
#ifndef TALUS_RIGID_RIGID_H
#define TALUS_RIGID_RIGID_H

#include "base/parallel.h"
#include "base/simd.h"
#include "base/strands.h"
#include "geometry/ray.h"
#include "joints/joints.h"
#include "model/model.h"

typedef struct tl_rigid tl_rigid;

/* With the model's first bodies and its joints. */
tl_rigid *tl_rigid_create(const tl_model *model, tl_pool *pool, tl_simd simd);
void tl_rigid_destroy(tl_rigid *rigid);

/* Before its first step: the fields that it feels, and whose riders it places. */
struct tl_fields;
void tl_rigid_expose(tl_rigid *rigid, struct tl_fields *fields);

/* Tells them where their bodies are, for `duration` from the start of the step after `steps`. */
void tl_rigid_place_fields(tl_rigid *rigid, int64_t steps, double duration);

/* Between steps: wakes the bodies that feel a field or the air. */
void tl_rigid_wake_pulled(tl_rigid *rigid);

/* The arrays are copies, which last until the next call. */
void tl_rigid_state(tl_rigid *rigid, tl_state_table *table);

/* For hashing the table of the last such call. */
tl_kept_strands *tl_rigid_strands(tl_rigid *rigid);

/* Never 0. While it stays the same, so do the bodies and their contacts. */
uint64_t tl_rigid_edition(const tl_rigid *rigid);

/* Makes a solver that has just been created the one that was saved after `steps` steps. After a
 * failure it can only be destroyed. */
tl_status tl_rigid_restore(tl_rigid *rigid, const tl_state_table *saved, int64_t steps,
                           tl_error *error);

typedef enum tl_rigid_fault {
    TL_RIGID_SOUND,
    TL_RIGID_BAD_GRAVITY, /* not finite */
    TL_RIGID_BAD_MOTION,  /* the culprit's track is not finite */
    TL_RIGID_BLEW_UP      /* the culprit's speed or position is beyond all reason */
} tl_rigid_fault;

typedef struct tl_rigid_outcome {
    tl_rigid_fault fault;
    size_t culprit;   /* an id */
    int64_t substeps; /* the most that any body took */
    double wanted;    /* above `substeps` if the work budget held it back */
} tl_rigid_outcome;

/* The step that follows `steps` steps, in parts whose durations add up to it. Each call gives the
 * outcome so far, and a fault ends the step. */
tl_rigid_outcome tl_rigid_begin_step(tl_rigid *rigid, int64_t steps);
tl_rigid_outcome tl_rigid_advance(tl_rigid *rigid, double start, double duration);

/* The warden is called before any body falls asleep, and may use tl_rigid_restless. */
typedef void tl_rigid_warden(void *context);
tl_rigid_outcome tl_rigid_end_step(tl_rigid *rigid, tl_rigid_warden *warden, void *context);

/* Whether the island of a dynamic body that is awake stays so. It may be set. */
bool *tl_rigid_restless(tl_rigid *rigid, size_t index);

/* A force on the body at `index`, and a torque about its centre of mass, until the step ends or it
 * gets another. It does not wake the body. With `buoys`, the body does not sleep while its island
 * floats on such forces. */
void tl_rigid_push(tl_rigid *rigid, size_t index, tl_screw load, bool buoys);

/* The same from the deformables, which adds to it. */
void tl_rigid_pull(tl_rigid *rigid, size_t index, tl_screw load);

/* Where a pull that was not steady has led a body. */
typedef struct tl_guide {
    double rest;  /* s until it is there */
    tl_vec3 lead; /* m; beyond where the mean pull takes it */
    tl_quat rotation;
    tl_vec3 spin;
    tl_sym3 riders; /* kg m²; the inertia of what is tied to it, about the world's axes */
} tl_guide;

/* The body arrives there if it touches nothing on the way. Otherwise it turns from there only as
 * far as its riders let it. Its guide must last until it has another, or NULL. */
void tl_rigid_guide(tl_rigid *rigid, size_t index, tl_guide *guide);

/* A body's weight and its push. */
tl_screw tl_rigid_known_load(const tl_rigid *rigid, size_t index, tl_vec3 gravity);

/* A number that changes whenever the body bounces. It is not state. */
uint32_t tl_rigid_bounces(const tl_rigid *rigid, size_t index);

/* Whether it is dynamic and does not sleep, or is kinematic and moves in this step. */
bool tl_rigid_is_awake(const tl_rigid *rigid, size_t index);

/* Within a step: makes a dynamic body's mass and inertia, and so its weight, this many times its
 * own. The step must not end before they are its own again. */
void tl_rigid_ballast(tl_rigid *rigid, size_t index, double factor);

/* By index, whether each body that is awake touches another, or nearly. The caller frees it. */
bool *tl_rigid_in_contact(const tl_rigid *rigid);

/* Within a step: a body's mover, with the velocities that its motion, if it has one, has on average
 * over `duration` from `start` seconds into the step. */
tl_mover tl_rigid_course(const tl_rigid *rigid, size_t index, double start, double duration);

/* Whether the body at `index` sleeps, or has been slow for long enough to. */
bool tl_rigid_is_still(const tl_rigid *rigid, size_t index);

/* Whether the bodies at two indices sleep, in one island. */
bool tl_rigid_sleep_together(const tl_rigid *rigid, size_t index, size_t other);

/* What happened since the last tl_rigid_forget, in an order that the state decides: impact,
 * contact_begin and contact_end (only those that the model asks for),
 * sleep, wake and joint_break. */
typedef struct tl_rigid_notice {
    tl_event_kind kind;
    size_t subject;  /* a body's id, the lower of a pair; for joint_break, the joint */
    ptrdiff_t other; /* or -1 */
    tl_vec3 position;
    tl_vec3 normal;   /* from the other towards the subject; NaN if it has none */
    double value;     /* impact: N s; joint_break: N; else NaN */
    bool settles;     /* an impact: whether it is only the give of a contact under its load */
    tl_vec3 spots[2]; /* an impact's place in the frame of each, if the model has fracture */
} tl_rigid_notice;

const tl_rigid_notice *tl_rigid_notices(const tl_rigid *rigid, size_t *count);
void tl_rigid_forget(tl_rigid *rigid);

/* Between steps. Each wakes what it disturbs. */
void tl_rigid_add(tl_rigid *rigid, size_t id, int64_t steps);
void tl_rigid_remove(tl_rigid *rigid, const size_t *ids, size_t count);
void tl_rigid_wake(tl_rigid *rigid, size_t id);

/* An action of kind impulse or set, on one of its bodies. Its positions are world coordinates. */
void tl_rigid_act(tl_rigid *rigid, size_t id, const tl_action_def *action, int64_t steps);

/* The greatest distance of a body that can move from a point of the world, over its size. */
double tl_rigid_remoteness(const tl_rigid *rigid, tl_vec3 point);

/* Makes positions relative to another point of the world. It wakes no one. */
void tl_rigid_shift(tl_rigid *rigid, tl_vec3 origin, double time);

typedef struct tl_rigid_body {
    size_t id;
    int64_t row;  /* its place in the order of birth */
    int64_t born; /* the steps taken when it came */
    tl_body_type type;
    bool asleep;           /* only a dynamic body sleeps */
    bool frozen;           /* then it is asleep too, and its mover is at rest */
    tl_pose pose;          /* of its own frame */
    const tl_mover *mover; /* until the next change */
} tl_rigid_body;

/* The bodies that exist, by rising row. */
size_t tl_rigid_count(const tl_rigid *rigid);
tl_rigid_body tl_rigid_body_at(const tl_rigid *rigid, size_t index);

/* How many have been born: the row of the next. */
int64_t tl_rigid_births(const tl_rigid *rigid);

/* The index of the body with this id, or -1. */
ptrdiff_t tl_rigid_find(const tl_rigid *rigid, size_t id);

/* The indices of the bodies that the last step may have moved, rising. */
const uint32_t *tl_rigid_moved(const tl_rigid *rigid, size_t *count);

/* Whether no dynamic body is awake and no kinematic one moves. */
bool tl_rigid_at_rest(const tl_rigid *rigid);

/* The mean force of the last step's contacts on a body that a probe reads, and their torque about
 * its centre of mass. Contacts that sleep keep theirs. */
typedef struct tl_load {
    tl_vec3 force, torque;
} tl_load;

tl_load tl_rigid_load(const tl_rigid *rigid, size_t id);

const tl_joints *tl_rigid_joints(const tl_rigid *rigid);

typedef struct tl_rigid_contact {
    uint32_t body, other; /* indices, the lower first */
    tl_vec3 position;
    tl_vec3 normal; /* from `other` towards `body` */
    tl_vec3 force;  /* N, on `body` */
    double depth;   /* m */
} tl_rigid_contact;

typedef void tl_rigid_contact_visitor(void *context, const tl_rigid_contact *contact);

/* The points that bore a force when they were last solved. */
void tl_rigid_contacts(const tl_rigid *rigid, tl_rigid_contact_visitor *visit, void *context);

/* The first hit on a colliding shape that shares a layer of `intersection`, but for those of the
 * body with id `ignored` (-1 for none). Returns the body's id, or -1. */
ptrdiff_t tl_rigid_cast(tl_rigid *rigid, tl_ray ray, uint64_t intersection, ptrdiff_t ignored,
                        tl_ray_hit *hit);

/* ---- Within a step, for the deformables ---- */

typedef struct tl_rigid_horizon {
    double start, duration; /* s; into the step, where the bodies are, and on from there */
    double travel;          /* m; the most that any point of them moves, unless it is hit */
} tl_rigid_horizon;

tl_rigid_horizon tl_rigid_look_ahead(const tl_rigid *rigid, double start, double duration);

typedef struct tl_rigid_piece {
    size_t index; /* its body's */
    const tl_collider_def *collider;
    const struct tl_convex *convex;
    tl_pose local; /* from the body's centre of mass */
    tl_bounds bounds;
    double swing;  /* m; how far from that centre turning can move the body's outline */
    tl_vec3 axis;  /* the body's own, about which turning does not; or zero */
    double travel; /* m */
} tl_rigid_piece;

typedef void tl_rigid_piece_visitor(void *context, const tl_rigid_piece *piece);

/* The pieces that may come within the bounds, by rising row. */
void tl_rigid_near(tl_rigid *rigid, tl_bounds bounds, const tl_rigid_horizon *horizon,
                   tl_rigid_piece_visitor *visit, void *context);

/* Whether a body may meet another. */
bool tl_rigid_is_crowded(tl_rigid *rigid, size_t index, const tl_rigid_horizon *horizon);
bool tl_rigid_is_jointed(const tl_rigid *rigid, size_t index);

/* Whether a dynamic body touched nothing in the round that it just took. */
bool tl_rigid_flew(const tl_rigid *rigid, size_t index);

/* By index: whether each sleeps in an island that a moving body may hit. */
void tl_rigid_threatened(tl_rigid *rigid, const tl_rigid_horizon *horizon, bool *threatened);

/* A point of a contact that has an awake body, whether or not it bears a force. */
typedef struct tl_rigid_footing {
    uint32_t bodies[2]; /* indices; one that is not dynamic comes first */
    tl_vec3 position;
    tl_vec3 normal; /* from the first towards the second */
    double gap;     /* m */
    double friction;
    tl_vec3 force; /* N on the second */
} tl_rigid_footing;

typedef void tl_rigid_footing_visitor(void *context, const tl_rigid_footing *footing);
void tl_rigid_footings(const tl_rigid *rigid, tl_rigid_footing_visitor *visit, void *context);

/* Wakes a body's island. */
void tl_rigid_rouse(tl_rigid *rigid, size_t index);

/* Pairs of bodies that start deep inside each other, deepest first: ids and metres. Returns how
 * many there are, of which it writes at most `most`. */
typedef struct tl_rigid_overlap {
    size_t body, other;
    double depth;
} tl_rigid_overlap;

size_t tl_rigid_overlaps(const tl_model *model, tl_rigid_overlap *overlaps, size_t most);

#endif
