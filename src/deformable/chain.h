/* Ropes, rods and strips. Each substep solves one banded system for all the impulses along a chain,
 * so no stiffness is too great for it. The impulses act along the edges as they are at the kick,
 * and meet the law after the drift (Ryckaert et al. 1977), which keeps energy and both momenta.
 *
 * An elastic force follows the mean of the coming strain and of the strain that it followed before.
 * That is Houbolt's (1950) method: it damps a vibration that turns x rad in a substep by x³ / 2 of
 * critical, and so keeps slow ones and ends those that the substep cannot follow. */
#ifndef TALUS_DEFORMABLE_CHAIN_H
#define TALUS_DEFORMABLE_CHAIN_H

#include "deformable/law.h"
#include "deformable/ties.h"

/* The state of an edge. `give` and `error` are in the axes of the rest shape. */
typedef struct tl_chain_memory {
    double tension;    /* N */
    double elongation; /* m; what the tension follows */
    double steadied;   /* N; see tl_chain_steady */
    tl_vec3 sway;      /* m/s; the velocity across the edge, smoothed */
    tl_vec3 give;      /* m; an error that is put right slowly, and so without a blow */
    tl_vec3 error;     /* m; what the last substep left */
} tl_chain_memory;

/* More, for a rod. */
typedef struct tl_rod_memory {
    tl_quat frame; /* from the rest shape */
    tl_vec3 spin;  /* rad/s */
    tl_vec3 bend;  /* rad to the next edge, in the rest axes; what the moment follows */
} tl_rod_memory;

typedef struct tl_chain_rest {
    double length;       /* m */
    tl_vec3 course;      /* of unit length */
    tl_quat first_frame; /* a rod's, at the start */
} tl_chain_rest;

/* In this substep. Impulses pull its ends together. */
typedef struct tl_chain_edge {
    tl_vec3 span;      /* m, at the kick */
    double reach;      /* m; its length then */
    double pull;       /* N s, along it */
    double compliance; /* 1/kg; m/s of lengthening for each N s of that */
    double bearable;   /* N; see tl_chain_steady */
    bool idle;         /* whether it is torn, or has both ends held */
} tl_chain_edge;

typedef struct tl_chain_vertex {
    tl_body_pin *tie; /* or NULL */
    bool pinned;      /* to the world */
    double inverse_mass;
    tl_vec3 velocity, impulse; /* within one solve */
} tl_chain_vertex;

/* Room for a substep's work. Chains take turns at a thread's, so that it stays in the cache. */
typedef struct tl_chain_bench {
    tl_chain_edge *edges;
    tl_chain_vertex *vertices;
    void *work; /* the rope's or the rod's own */
    double *band, *values;
} tl_chain_bench;

typedef struct tl_chain {
    tl_deformables *all; /* NULL for a deformable that is no chain */
    tl_deformable *one;
    size_t id;
    size_t count; /* edges */
    tl_chain_memory *memories;
    tl_rod_memory *frames; /* or NULL */
    tl_chain_rest *rests;
    tl_body_pin **ties; /* by pin */
    tl_record *solved;  /* by vertex: its velocity as this law left it in a round's last substep */
    tl_chain_bench now;
    double length, mass; /* m and kg, in all */
    double stiffness;    /* N at unit strain; finite */
    double free_length;  /* m; the longest between two pins, or a pin and an end */
    bool overhangs;      /* whether that ends at a pin and an end */
    int solves;          /* so far in this substep */

    /* In this round. A strain s that a force followed, and the coming strain c, give the force of
     * promptness × (c - carried × s), and leave (s + c) / 2. */
    double promptness, carried;

    double most_damping; /* kg in this substep; see tl_chain_damping */
} tl_chain;

/* Of a length, or rad: the error at which a solve ends. */
#define TL_CHAIN_TOLERANCE 1e-6

/* Tension makes a chain stiff sideways (Tournier et al. 2015), and a substep bears only so much of
 * that. The rest is steadied: it drags the edge's sideways velocity towards its smoothed one, as
 * Houbolt's method would. Returns whether that had to rise. */
static inline bool tl_chain_steady(tl_chain_memory *memory, const tl_chain_edge *edge,
                                   double tension)
{
    const double needed = tension - edge->bearable;
    if (!(0.9 * needed > memory->steadied)) {
        return false;
    }
    /* The inertia that this adds comes at rest, and so brings no energy. */
    memory->sway = tl_vec3_scale(memory->sway, memory->steadied / (1.2 * needed));
    memory->steadied = 1.2 * needed;
    return true;
}

/* kg: the sideways impulse for each m/s across an edge, by steadying, and by the scene's damping.
 */
static inline double tl_chain_steadying(const tl_chain *chain, size_t edge)
{
    const double substep = chain->all->round.substep;
    return substep * substep / 2 * chain->memories[edge].steadied / chain->now.edges[edge].reach;
}

static inline double tl_chain_damping(const tl_chain *chain, size_t edge)
{
    if (chain->one->def->stiffness < HUGE_VAL || chain->one->viscosity == 0) {
        return 0;
    }
    return tl_min(chain->all->round.substep * chain->one->viscosity *
                      tl_max(chain->memories[edge].tension, 0) / chain->now.edges[edge].reach,
                  chain->most_damping);
}

/* m; by the pull so far, after the drift. */
static inline double tl_chain_elongation(const tl_chain *chain, size_t edge)
{
    const tl_chain_edge *own = &chain->now.edges[edge];
    return own->compliance * own->pull * chain->all->round.substep +
           chain->carried * chain->memories[edge].elongation;
}

/* A rope or a rod. */
typedef struct tl_chain_kind {
    void (*make)(tl_chain_bench *bench, size_t edges, size_t pins, tl_arena *arena);
    void (*begin)(tl_chain *chain); /* a substep, once the edges are measured */
    void (*solve)(tl_chain *chain); /* changes the vertices' velocities and impulses */
    void (*finish)(tl_chain *chain);
    /* m; how far the solve has left an edge from where the law wants it. */
    tl_vec3 (*error)(const tl_chain *chain, size_t edge);
} tl_chain_kind;

extern const tl_chain_kind tl_rope_kind, tl_rod_kind;

void tl_rod_turn(tl_chain *chain, double duration);

/* Gives a rod its first frames. One that starts out of its rest shape has no twist. */
void tl_rod_lay(tl_chain *chain);

/* Before the first drift of a round: takes in the errors that it must not put right with a blow. */
void tl_chain_forgive(tl_chain *chain, double last_substep);

/* One iteration of a substep, at the bench that it has. */
void tl_chain_solve(tl_chain *chain);

/* After a round's last substep: adds what later laws did to the edges' errors. */
void tl_chain_review(tl_chain *chain);

typedef struct tl_chain_pacing {
    double pace;           /* 1/s; the substeps that its errors have asked for */
    double substep, round; /* s; its last */
    double excess;         /* its errors then, over their limits */
    double rounds;         /* a second, that the jumps of its pins have asked for */
} tl_chain_pacing;

/* After that review. */
void tl_chain_adjust_pace(const tl_chain *chain, tl_chain_pacing *pacing);

/* Asks for substeps and rounds that follow its motion. */
void tl_chain_plan(const tl_chain *chain, tl_chain_pacing *pacing, tl_deformable_plan *plan);

#endif
