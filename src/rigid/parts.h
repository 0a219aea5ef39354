/* The inside of the rigid solver, for the files of this folder.
 *
 * A step is one or more rounds. A round finds pairs of pieces, renews the manifolds of those that
 * have moved, groups the awake bodies into islands, and takes each island through as many substeps
 * as it needs. Every order follows from the bodies' order of birth. */
#ifndef TALUS_RIGID_PARTS_H
#define TALUS_RIGID_PARTS_H

#include "collision/collide.h"
#include "rigid/box_tree.h"
#include "rigid/colors.h"
#include "rigid/passes.h"
#include "rigid/rigid.h"

/* What every round reads comes first. */
typedef struct tl_body {
    uint32_t first_piece, piece_count;
    tl_body_type type;
    bool awake;            /* a kinematic body is while it moves, and a static one never */
    bool stepped;          /* the first of a mechanism: whether that has begun this step */
    bool jointed;          /* whether it is a member of a mechanism */
    bool wheeled;          /* in this round: whether it has wheels, or bears one */
    bool watched;          /* whether a probe reads its load */
    bool damped, lopsided; /* as its definition and its mover say */
    bool struck;           /* in this round */
    bool pushed, buoyed;   /* as tl_rigid_push says */
    bool pulled, aired;    /* whether it feels fields or the air, and whether the air */
    bool frozen, resumes;  /* see frost.h; and whether it will be awake when it thaws */
    bool axial;            /* whether it has an `axis` */
    bool waits, paused;    /* see turns.h; and whether it will be awake after that */
    uint8_t level;         /* its island's substeps are the least, doubled this often */
    uint8_t calm;          /* times in a row that a lower level would have done */
    double mass, gravity_weight;
    double swing; /* m; how far from its centre turning can move its outline */
    double outer; /* m; the reach of its smallest piece */
    double inner; /* m; half the thickness of its thinnest */
    double size;  /* m; the reach of them all */

    tl_screw push; /* N and N m; the sum of its `shares` */
    const tl_body_def *def;
    int64_t id, row, born;
    uint32_t mechanism; /* if it is jointed */
    uint32_t bounces;   /* see tl_rigid_bounces */
    int64_t still;      /* steps for which it has been slow enough to sleep */
    int64_t island;     /* asleep: the row of the first body that sleeps with it */
    tl_pose base;       /* kinematic: the placement that its motion is added to, from the origin */
    tl_vec3 pole;       /* its own; the principal axis whose moment is most unlike the others */
    tl_vec3 axis;       /* its own, about which turning does not move its outline */
    tl_screw shares[2]; /* of tl_rigid_push and tl_rigid_pull, if it is pushed */
    tl_guide *guide;    /* or NULL */
    tl_screw kept;      /* frozen: its velocity and spin */
    int64_t lag; /* steps that its motion is behind; while it is frozen, less those taken before */
} tl_body;

/* How a body moves in a round. It is zero for one that is not awake. */
typedef struct tl_pace {
    float travel[3], whirl; /* m, as foreseen */
    float shift[3], turned; /* m, as it went */
} tl_pace;

static inline float tl_pace_apart(const float a[3], const float b[3])
{
    const float apart[3] = {a[0] - b[0], a[1] - b[1], a[2] - b[2]};
    return sqrtf(apart[0] * apart[0] + apart[1] * apart[1] + apart[2] * apart[2]);
}

typedef struct tl_piece {
    tl_convex convex; /* where it is now */
    const tl_collider_def *collider;
    uint32_t body;
    bool offset;      /* whether `local` is more than the identity */
    tl_bounds bounds; /* round it now, with half of its margin */
    tl_pose local;    /* from its body's centre of mass */
} tl_piece;

/* Two pieces whose boxes overlap and that may collide. A body that is not dynamic comes first,
 * and a frozen one comes second only if the first cannot be pushed either. */
typedef struct tl_pair {
    uint32_t pieces[2];
    uint32_t bodies[2];
    tl_manifold *manifolds;
    float slack;   /* m that they may move against each other before the manifolds are renewed */
    float bearing; /* N; the running mean of their normal force */
    float upright; /* the cosine of the first normal with gravity */
    uint8_t count; /* of manifolds */
    uint8_t flags;
} tl_pair;

enum {
    TL_PAIR_FIRM = 1, /* the first body is not dynamic */
    TL_PAIR_BOUNCY = 2,
    TL_PAIR_TOUCHING = 4,
    TL_PAIR_PRESSING = 8, /* they pushed on each other in the last round */
    TL_PAIR_RENEWED = 16, /* in this round */
    TL_PAIR_STRUCK = 32,  /* they are about to hit each other hard */
    TL_PAIR_SHAKEN = 64   /* they did in the last round, whose force is this one's first guess */
};

/* By rising key. */
typedef struct tl_pair_list {
    tl_pair *items;
    size_t count, capacity;
} tl_pair_list;

static inline uint64_t tl_pair_key(uint32_t piece, uint32_t other)
{
    return piece < other ? (uint64_t)piece << 32 | other : (uint64_t)other << 32 | piece;
}

typedef struct tl_key_list {
    uint64_t *items;
    size_t count, capacity;
} tl_key_list;

/* A thread's own memory. */
typedef struct tl_worker {
    tl_collision collision;
    tl_item_list found;
    tl_key_list keys;
    tl_item_list marked;
    tl_item_list outgrown; /* pieces that got a new box */
    double haste;
    char apart[64]; /* from the next one's cache line */
} tl_worker;

typedef struct tl_island {
    double need;           /* substeps a step */
    double mass, lightest; /* kg */
    uint32_t count, contacts, first;
    uint32_t doubled; /* contacts between dynamic bodies that share their stiffness with another */
    uint8_t level, calm;
    uint8_t care; /* its iterations are the least, doubled this often */
    bool jointed, grounded, struck, bouncy;
    bool buoyed;
    double lift;   /* N against gravity, of the pushes on it */
    bool restless; /* something that it touches moves, or a motor drives it */
} tl_island;

static inline bool tl_island_is_free(const tl_island *island)
{
    return island->contacts == 0 && !island->jointed;
}

typedef struct tl_watch {
    tl_load impulse; /* of this step */
    tl_load resting; /* the force of its sleeping contacts */
} tl_watch;

/* A part of a step. */
typedef struct tl_round {
    double time, duration; /* s */
    double longest;        /* s; what it would be if nothing were fast */
    bool first;            /* of its step */
} tl_round;

struct tl_rigid {
    const tl_model *model;
    tl_pool *pool;
    tl_worker *workers;
    tl_pass_layout passes;
    tl_vec3 origin; /* the world's */
    tl_joints *joints;
    struct tl_fleet *fleet; /* the vehicles; or NULL */
    bool *intact;           /* by joint, when they were last grouped */

    tl_body *bodies; /* by rising row, as are `movers`, `paces` and `island_of` */
    tl_mover *movers;
    tl_pace *paces;
    uint32_t *island_of; /* of an awake dynamic body */
    size_t count, capacity;
    int32_t *index_of; /* by id; -1 for none */
    int64_t next_row;
    tl_item_list awake;     /* rising */
    tl_item_list kinematic; /* awake or not */
    tl_item_list moved;
    size_t sleepers, frozen_count; /* the first counts frozen dynamic bodies too */
    bool lists_stale, joints_stale;
    bool parted, later_turn; /* whether this is a turn, and one after the first */

    tl_piece *pieces; /* by body, as are `boxes`, `leaves` and `shifted` */
    tl_box *boxes;    /* each holds its piece, with room to move */
    uint32_t *leaves;
    bool *shifted; /* whether it is in `fresh` */
    size_t piece_count, piece_capacity;
    tl_item_list fresh;   /* the pieces whose pairs must be found again */
    tl_box_tree trees[2]; /* of static pieces, and of the others */
    tl_item_list planes;  /* which are in neither */
    bool trees_stale[2];

    tl_pair_list pairs;   /* those with an awake body */
    tl_pair_list dormant; /* the others */
    tl_pair_list spare;
    bool pairs_stale; /* whether some are in the wrong list */

    tl_island *islands;
    size_t island_count, island_capacity;
    tl_coloring coloring;
    struct tl_batch *batch;

    tl_vec3 gravity; /* m/s², in the middle of the last step */
    double haste;    /* 1/s; the rounds a second that the last round's contacts asked for */
    int64_t rounds;  /* taken so far */

    double time;    /* s; this step's start */
    tl_round round; /* its last */
    tl_rigid_outcome outcome;
    tl_item_list pushed;

    struct tl_fields *fields;
    bool any_pulled;            /* so far */
    struct tl_body_pull *pulls; /* by body, within a step */
    size_t pull_capacity;
    bool pulls_known; /* from a step's beginning to its end */
    double pull;      /* m/s²; the strongest of them, so far in this step */

    tl_rigid_notice *notices;
    size_t notice_count, notice_capacity;
    size_t first_notice;  /* of this step */
    unsigned wanted;      /* a bit for each kind of event that someone asks for */
    tl_key_list touching; /* ids of the bodies that did after the last step, if that is wanted */
    bool pairs_dropped;   /* since then */
    tl_key_list watched;  /* ids, rising */
    tl_watch *watches;    /* one for each */
    struct tl_approach *approaches; /* of the awake, when the step began, if any body can break */
    size_t approach_count, approach_capacity;
    struct tl_packed_state *packed;
    uint64_t edition;
    bool revised; /* since the last step began */
};

/* Whatever changes a body, a box or a pair calls this, or the hash and the frames would miss it. */
static inline void tl_rigid_revise(tl_rigid *rigid)
{
    rigid->edition++;
    rigid->revised = true;
}

enum {
    TL_MOST_CARE = 8
};

/* How many items a thread takes at once. */
enum {
    TL_RIGID_CHUNK = 256
};

static inline size_t tl_chunk_count(size_t count)
{
    return (count + TL_RIGID_CHUNK - 1) / TL_RIGID_CHUNK;
}

static inline size_t tl_chunk_end(size_t chunk, size_t count)
{
    return (chunk + 1) * TL_RIGID_CHUNK < count ? (chunk + 1) * TL_RIGID_CHUNK : count;
}

/* m; two pieces get a contact within this share of the smaller one's reach. */
#define TL_MARGIN_SHARE 0.03

/* A frozen body is not, for now. */
static inline bool tl_is_dynamic(const tl_rigid *rigid, size_t index)
{
    return rigid->bodies[index].type == TL_BODY_DYNAMIC && !rigid->bodies[index].frozen;
}

/* Whether either of its bodies waits for its turn. */
static inline bool tl_pair_waits(const tl_rigid *rigid, const tl_pair *pair)
{
    return rigid->parted &&
           (rigid->bodies[pair->bodies[0]].waits || rigid->bodies[pair->bodies[1]].waits);
}

/* bodies.c */
void tl_body_place(tl_rigid *rigid, size_t index); /* its pieces follow its mover */
void tl_body_set_frame(tl_rigid *rigid, size_t index, tl_pose frame);
void tl_body_take_type(tl_rigid *rigid, size_t index, tl_body_type type);
void tl_body_assemble(tl_rigid *rigid, size_t id); /* appends it as its definition has it */
void tl_mover_obey_locks(tl_mover *mover);

/* actions.c: the body that was last assembled is born */
void tl_body_admit(tl_rigid *rigid, int64_t steps);
void tl_body_enter(tl_rigid *rigid, int64_t steps); /* the same, but it wakes no one */

/* frost.c. The first only puts aside what a frozen body keeps; neither makes an event. */
void tl_body_chill(tl_rigid *rigid, size_t index);
void tl_body_set_frozen(tl_rigid *rigid, size_t index, bool frozen, int64_t steps);

/* breaks.c */
void tl_breaks_begin_step(tl_rigid *rigid);

/* m; the most that a turn moves the body's outline. */
double tl_body_whirl(const tl_body *body, const tl_mover *mover, tl_vec3 turn);

/* Brings up to date what follows from which bodies exist and are awake. */
void tl_rigid_tidy(tl_rigid *rigid);

/* Moves what the workers have marked to the first one's list, which it sorts and returns. */
tl_item_list *tl_workers_gather(tl_rigid *rigid);

/* scripted.c: kinematic bodies */
bool tl_scripted_begin_step(tl_rigid *rigid, double time, size_t *culprit);

/* Puts it where it is at `time`, with its mean velocity over the next `duration`. `start` is its
 * mover at the start of the round. */
void tl_scripted_aim(tl_rigid *rigid, size_t index, const tl_mover *start, const tl_round *round,
                     double time, double duration);

/* Puts it where its motion has it at `time`, with its velocity then. */
void tl_scripted_arrive(tl_rigid *rigid, size_t index, double time);

/* Puts it just where its motion has it, so that rounding is not taken for a move. */
void tl_scripted_realign(tl_rigid *rigid, size_t index, double time);

/* Makes its motion pass through its present pose at `time`. */
void tl_scripted_rebase(tl_rigid *rigid, size_t index, double time);

/* broad.c */
void tl_broad_enter(tl_rigid *rigid, size_t index); /* a body that is new, or was put elsewhere */

/* Gives new boxes to those of a body's pieces that would leave theirs at this pace. After a loop of
 * these, tl_broad_collect. */
void tl_broad_follow(tl_rigid *rigid, size_t index, const tl_pace *pace, tl_worker *worker);
void tl_broad_collect(tl_rigid *rigid);

void tl_broad_index(tl_rigid *rigid);
void tl_broad_find(const tl_rigid *rigid, const tl_box *box, tl_item_list *found);
bool tl_broad_reaches(const tl_rigid *rigid, uint32_t piece, const tl_box *box);
void tl_broad_mark(tl_rigid *rigid, uint32_t piece);

/* pairs.c */
void tl_pairs_update(tl_rigid *rigid);
void tl_pairs_regroup(tl_rigid *rigid);
tl_pair tl_pair_make(const tl_rigid *rigid, uint64_t key);
void tl_key_list_add(tl_key_list *list, uint64_t key);
void tl_key_list_sort(tl_key_list *list);                          /* and drops repeats */
ptrdiff_t tl_key_list_find(const tl_key_list *list, uint64_t key); /* once sorted; or -1 */
bool tl_pieces_may_collide(const tl_rigid *rigid, uint32_t piece, uint32_t other);

/* Goes through the pairs of both lists by rising key. A zeroed walk is before the first. */
typedef struct tl_pair_walk {
    const tl_pair *pair;
    size_t awake, dormant;
} tl_pair_walk;

bool tl_pairs_next(const tl_rigid *rigid, tl_pair_walk *walk);

/* Drops the pairs of the bodies that are marked, and wakes whoever was in them. */
void tl_pairs_drop(tl_rigid *rigid, const bool *marked);

/* narrow.c */
void tl_narrow_renew(tl_rigid *rigid, const tl_round *round);
void tl_narrow_collide(const tl_rigid *rigid, const uint32_t pieces[2], const tl_convex *second,
                       const tl_outlook *outlook, tl_collision *collision);
tl_outlook tl_narrow_outlook(const tl_convex *a, const tl_convex *b);

double tl_narrow_deep(const tl_outlook *outlook); /* m; as in a manifold */

static inline const tl_finish *tl_piece_finish(const tl_piece *piece, size_t surface)
{
    const tl_collider_def *collider = piece->collider;
    return collider->surfaces != NULL ? &collider->surfaces[surface] : &collider->finish;
}

static inline bool tl_finishes_collide(const tl_finish *a, const tl_finish *b)
{
    return a->collide && b->collide && tl_filters_collide(&a->filter, &b->filter);
}

/* queries.c: the piece that tl_rigid_cast hits, or NULL. From `outside`, those that the ray starts
 * in do not count. */
const tl_piece *tl_pieces_cast(tl_rigid *rigid, tl_ray ray, uint64_t intersection,
                               ptrdiff_t ignored, bool outside, tl_ray_hit *hit);

/* review.c: what a round did to the pairs */
void tl_review_round(tl_rigid *rigid, const tl_round *round);

/* islands.c */
void tl_islands_find(tl_rigid *rigid, const tl_round *round);

/* None if the mechanism sleeps. */
const uint32_t *tl_awake_members(const tl_rigid *rigid, const tl_mechanism *mechanism,
                                 size_t *count);

/* effort.c: how many rounds and substeps */
double tl_effort_longest_round(const tl_rigid *rigid);    /* s, for the size of the bodies */
double tl_effort_fall(double reach, double acceleration); /* s; that for one of them */
double tl_effort_round(const tl_rigid *rigid, double longest, double haste, double rest);
double tl_effort_haste(const tl_rigid *rigid, const tl_pair *pair, const tl_outlook *outlook);
double tl_effort_levels(tl_rigid *rigid); /* returns the substeps a step that are wanted */
int tl_effort_substeps(const tl_rigid *rigid, const tl_round *round, int level);
tl_softness tl_effort_softness(const tl_rigid *rigid, int level, double substep, bool stiff);

/* batch.c, and flight.c for the bodies that touch nothing. Both set the paces' shifts. */
void tl_batch_solve(tl_rigid *rigid, const tl_round *round, int level, int care);
void tl_batch_free(struct tl_batch *batch);
void tl_flight_solve(tl_rigid *rigid, const tl_round *round);

/* Damping, gravity and its push for a time. */
void tl_flight_kick(const tl_body *body, tl_mover *mover, tl_vec3 gravity, double duration);
void tl_pace_record(tl_rigid *rigid, size_t index, tl_vec3 shift, tl_vec3 turn);

/* pushes.c: at the end of an advance, for the bodies that have strayed from their guides. */
void tl_guides_restrain(tl_rigid *rigid, const tl_round *round);

/* guard.c */
void tl_guard_tunnels(tl_rigid *rigid);

/* sleep.c */
void tl_sleep_update(tl_rigid *rigid, double duration, tl_rigid_warden *warden, void *context);
void tl_sleep_disturb(tl_rigid *rigid, double time, tl_vec3 gravity); /* by gravity and motors */
void tl_sleep_join_mechanisms(tl_rigid *rigid); /* each is then awake or asleep as a whole */
void tl_sleep_rouse(tl_rigid *rigid, const uint32_t *indices, size_t count);

/* Whether a motor drives it in this time, or a body that holds it moves. */
bool tl_mechanism_is_moved(const tl_rigid *rigid, const tl_mechanism *mechanism, double time,
                           double duration);

/* notices.c */
#define TL_CONTACT_KINDS (1U << TL_EVENT_CONTACT_BEGIN | 1U << TL_EVENT_CONTACT_END)
void tl_notice_add(tl_rigid *rigid, tl_rigid_notice notice);
void tl_notice_body(tl_rigid *rigid, tl_event_kind kind, size_t index);
void tl_notice_impact(tl_rigid *rigid, const tl_pair *pair, bool settles);
void tl_notices_end_step(tl_rigid *rigid);
void tl_notices_touching(const tl_rigid *rigid, tl_key_list *list);

/* loads.c */
void tl_loads_init(tl_rigid *rigid);
void tl_loads_begin_step(tl_rigid *rigid);
void tl_loads_add_round(tl_rigid *rigid, const tl_round *round);
void tl_loads_add(tl_rigid *rigid, size_t index, tl_load impulse);
void tl_loads_find_resting(tl_rigid *rigid);
/* Where a manifold is, by the body that moved less: the other may have bounced away. */
tl_vec3 tl_pair_origin(const tl_rigid *rigid, const tl_pair *pair, const tl_manifold *manifold);
bool tl_loads_watch(const tl_rigid *rigid, size_t id);

/* state.c */
void tl_packed_state_free(struct tl_packed_state *packed);

#endif
