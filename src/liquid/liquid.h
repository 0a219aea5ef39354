/* Liquid: a position-based density constraint (Macklin and Müller 2013) solved in small substeps
 * (Macklin et al. 2019). talus-methods(7) gives the equations.
 *
 * The world runs it in rounds of equal substeps: plan, begin, substep…, end. Between rounds the
 * particles' positions and velocities belong to one instant, and all else is rebuilt from them.
 *
 * Where ranks share the particles, every function that takes a liquid is collective (base/ranks.h).
 */
#ifndef TALUS_LIQUID_LIQUID_H
#define TALUS_LIQUID_LIQUID_H

#include "base/simd.h"
#include "coupling/patch.h"
#include "liquid/materials.h"
#include "liquid/reactions.h"
#include "liquid/smoothing.h"
#include "liquid/stiffness.h"
#include "model/model.h"
#include "particles/neighbors.h"

typedef enum tl_liquid_fault {
    TL_LIQUID_SOUND,
    TL_LIQUID_TOO_FAST, /* for the substep that the work budget allows */
    TL_LIQUID_CROWDED,  /* more particles in one place than a tile holds */
    TL_LIQUID_TOO_FAR   /* from the origin */
} tl_liquid_fault;

/* One round of substeps. */
typedef struct tl_liquid_round {
    double substep; /* s */
    int count;
    int done;
    double modulus;     /* Pa */
    double lead;        /* s that particles drift before the first kick, and not after the last */
    double speed_limit; /* m/s; no wall can be missed at it */
    int next_sort;      /* the substep that it comes before */
    double wear;        /* of the sort, at the last pass */
    bool sorted;        /* within this round */
    double compression; /* summed over the looks at it */
    int looks;
} tl_liquid_round;

typedef struct tl_liquid {
    const tl_model *model;
    const tl_surfaces *surfaces;
    tl_particles *particles;
    const struct tl_dormant *dormant; /* the liquid that sleeps, for samples; or NULL */
    struct tl_particle_pulls *pulls;  /* of the fields; NULL if none acts on it */
    struct tl_banks *banks;           /* the granular solids that it meets; or NULL */
    tl_pool *pool;
    tl_simd simd;
    tl_smoothing kernel;
    tl_stiffness_rules rules;
    tl_materials materials;
    tl_patch *sheet_patches; /* by id; or NULL */

    /* State. The pointers are columns of the particles. */
    tl_stiffness stiffness;
    tl_shear shear;
    double calming_due;  /* the share of velocity noise that the next calming pass removes */
    float *rest_density; /* kg/m³ */
    float *strain;       /* density / rest density - 1 */
    float *offset;       /* taken off the measured strain, so that a fill starts in balance */
    float *pressure;     /* Pa */
    float *swelling;     /* s; see inflow.h. NULL without emitters or bodies that change */

    /* What lives only within a round. */
    tl_neighbors neighbors;
    tl_reactions reactions; /* of the last substep */
    tl_liquid_round round;
    tl_flow flow;
    size_t fastest_fluid;
    float *fresh_strain;     /* before the lists are known to be whole */
    uint32_t *next[3];       /* positions after the pass, while others still read `now` */
    uint32_t *trial[3];      /* column: ticks moved by the iterations so far; NULL with one */
    float *wall_kick[3];     /* column: m/s that walls gave in this substep; NULL unless watched */
    float *gradient[3][3];   /* of velocity, in m/s a kernel radius: [component][along] */
    float *calmed[3];        /* velocities after the pass, while others still read the old */
    size_t scratch_capacity; /* the particles', that those but the columns were made for */
    struct tl_liquid_worker *workers;
} tl_liquid;

/* Adds the liquid's columns to `particles`, which are still empty. With `watch_walls`, samples
 * carry the force of the walls. The liquid must not move in memory afterwards. */
void tl_liquid_init(tl_liquid *liquid, const tl_model *model, const tl_surfaces *surfaces,
                    tl_particles *particles, bool watch_walls, tl_pool *pool, tl_simd simd);
void tl_liquid_free(tl_liquid *liquid);

tl_stiffness_rules tl_liquid_rules(const tl_model *model);

/* The unit vector against gravity, or the up axis if there is none. */
tl_vec3 tl_liquid_up(tl_vec3 gravity, int dimensions);

/* Spacings: the edge of the least cube or square that holds so many particles. */
double tl_liquid_cube_edge(double count, int dimensions);

/* Puts freshly placed particles into hydrostatic balance. fill_tops[i] is, for particle i, how far
 * along tl_liquid_up its fill reaches. Writes each fluid's mean compression. Samples may be read
 * afterwards. */
tl_liquid_fault tl_liquid_start(tl_liquid *liquid, const double *fill_tops, tl_vec3 gravity,
                                double *compression);

/* Before the first round: moves a still pool in round the bodies that start inside it, and keeps
 * all velocities.  */
tl_liquid_fault tl_liquid_settle(tl_liquid *liquid, tl_vec3 gravity);

/* Between rounds: appends a particle with its own strain, at a position from the origin. Only one
 * rank calls this. */
void tl_liquid_add(tl_liquid *liquid, int64_t id, const tl_drop *drop);

/* The rows from `old_count` on were added so, within `bounds`, from a liquid of this stiffness.
 * Where the two meet, what they add to each other's density is taken off again. Writes each fluid's
 * mean compression. */
tl_liquid_fault tl_liquid_join(tl_liquid *liquid, size_t old_count, tl_bounds bounds,
                               tl_stiffness stiffness, double *compression);

/* Between rounds: the rows from `old_count` on come from a liquid of this stiffness. All keep their
 * pressures. */
void tl_liquid_merge(tl_liquid *liquid, size_t old_count, tl_stiffness other);

/* Between rounds: takes off again what particles within a box have added to each other's density
 * unseen. */
void tl_liquid_ease(tl_liquid *liquid, tl_bounds bounds);

/* Between rounds, after particles of this speed have come: lets the stiffness know of them, and
 * keeps the pressures if it has to rise. */
void tl_liquid_adapt(tl_liquid *liquid, double speed);

/* Between rounds: takes the particles that walls have crushed in the last round, and those within
 * `bounds` that lie inside a wall, to the nearest free place. The liquid must have `swelling`. */
void tl_liquid_rescue(tl_liquid *liquid, tl_bounds bounds);

/* Whether the last round has crushed any. */
bool tl_liquid_is_crushed(const tl_liquid *liquid);

/* The longest substep that the next `horizon` seconds allow, under gravity up to `gravity`. */
double tl_liquid_plan(tl_liquid *liquid, double gravity, double horizon);

tl_liquid_fault tl_liquid_begin_round(tl_liquid *liquid, double substep, int count);
tl_liquid_fault tl_liquid_substep(tl_liquid *liquid, tl_vec3 gravity);

/* Writes each fluid's mean compression. */
tl_liquid_fault tl_liquid_end_round(tl_liquid *liquid, double *compression);

/* Between rounds: writes each fluid's mean compression, and returns what that of all would be
 * without softness. */
double tl_liquid_compression(const tl_liquid *liquid, double *compression);

/* Between rounds: fills `gradient`. This reorders the particles, which no result depends on. */
void tl_liquid_find_gradients(tl_liquid *liquid);

/* Adds the state that is not a column. */
void tl_liquid_state(tl_liquid *liquid, tl_state_table *table);

/* In place of tl_liquid_start: takes the particles, as many as they have room for or fewer, and all
 * else from a saved state. Their ids must be below `next_id`. */
tl_status tl_liquid_restore(tl_liquid *liquid, const tl_state_table *saved, size_t count,
                            int64_t next_id, tl_error *error);

#endif
