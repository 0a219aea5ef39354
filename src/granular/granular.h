/* Sand, snow, clay and the like, by the material point method with moving least squares (Hu et al.
 * 2018). talus-granular(7) gives the equations.
 *
 * The world runs it in rounds of equal substeps: plan, begin, substep…, end. Between rounds the
 * particles' columns are the whole state, in any order.
 *
 * Where ranks share the particles, loading, restoring and a round's stages are collective
 * (base/ranks.h). */
#ifndef TALUS_GRANULAR_GRANULAR_H
#define TALUS_GRANULAR_GRANULAR_H

#include "base/matrix.h"
#include "base/roll.h"
#include "base/simd.h"
#include "coupling/surface.h"
#include "granular/blocks.h"
#include "granular/material.h"

typedef enum tl_granular_fault {
    TL_GRANULAR_SOUND,
    TL_GRANULAR_TOO_FAST, /* for the substep that the work budget allows */
    TL_GRANULAR_TOO_FAR   /* from the origin */
} tl_granular_fault;

/* A body whose diagonal is under so many spacings, and that has under this share of the mass of a
 * layer of particles that covers it, is as much softer, and may pass into a particle. Its joints
 * could else press it in at no cost. */
#define TL_SMALL_SPAN 3.0F
#define TL_FIRM_HEFT 0.25F

typedef struct tl_granular_round {
    double substep; /* s */
    int count, done;
    double top_speed; /* m/s, after the last substep */
    double gravity;   /* m/s²; the most, with fields */
    double hardest;   /* the most by which packing may multiply a stiffness */
} tl_granular_round;

typedef struct tl_granular {
    const tl_model *model;
    const tl_surfaces *surfaces;
    tl_pool *pool;
    tl_simd simd;
    tl_particles particles; /* their velocities are the grid's, at which they move */

    /* Columns of the state. */
    float *residue[3];     /* m/s; what a particle carries besides, and the grid does not show */
    float *gradient[3][3]; /* 1/s, of velocity: [component][along] */
    float *shape[6];       /* the elastic left Cauchy-Green tensor at constant volume, less I */
    float *expansion;      /* the logarithm of the volume over that at which it bears no pressure */
    float *slope[3];       /* of that, a cell */
    float *swell;          /* the logarithm of that volume over the first */
    float *pressure;       /* Pa */
    float *plastic_strain;
    float *radius;  /* spacings from a wall at which it touches */
    float *grip[3]; /* spacings by which friction is stretched */

    float *pressing[3]; /* m/s² from walls, along their normals */
    float *contact[3];  /* m/s² from all that it touches, with friction */
    float *borne[3];    /* m/s² from liquid, in this substep; NULL if none meets a solid */
    float *owed[3];     /* m/s that a tie has added to its velocity, and the grid is yet to get */

    struct tl_granular_pulls *pulls; /* see pulled.h; NULL if no field acts on a solid */
    float *pulled[3];                /* m/s² from those, in this substep; or NULL */

    double *softening; /* state, by fluid: multiplies its moduli; below 1 at the work budget */

    /* What lives only within a round. */
    tl_cell_grid cells;
    tl_granular_round round;
    const bool *waits; /* by fluid: whether it takes the step in another turn; or NULL */
    size_t fastest_fluid;
    tl_granular_material *materials; /* by fluid */
    struct tl_granular_worker *workers;
    tl_roll given, loads; /* by all blocks in the last substep: tl_reaction and tl_sheet_load */
    struct tl_parting *parting;
    struct tl_grain_sheets *sheets; /* NULL in a scene without any */
} tl_granular;

bool tl_model_has_granular(const tl_model *model);

/* It must not move in memory afterwards. A zeroed one has no particles, and may be freed. */
void tl_granular_init(tl_granular *granular, const tl_model *model, const tl_surfaces *surfaces,
                      size_t capacity, tl_pool *pool, tl_simd simd);
void tl_granular_free(tl_granular *granular);

/* Between rounds: adds a particle without stress, at a position from the origin. */
void tl_granular_add(tl_granular *granular, int64_t id, size_t fluid, tl_vec3 position,
                     tl_vec3 velocity);

/* Lets the new rows from `first` on touch the walls that they are near, with no force. */
void tl_granular_seat(tl_granular *granular, size_t first);

/* The same for a fill, which also gets the stress of its own weight where it stands on a wall.
 * Those rows may change. */
void tl_granular_load(tl_granular *granular, size_t first, tl_vec3 gravity);

/* s; the longest substep that a fluid's stiffness allows, before it is packed or moves. */
double tl_granular_longest_substep(const tl_model *model, size_t fluid);

/* The longest substep that the next `horizon` seconds allow, under gravity up to `gravity`. */
double tl_granular_plan(tl_granular *granular, double gravity, double horizon);

/* Sets a fluid's material and softening, as tl_granular_material_make gives them. */
void tl_granular_make_material(tl_granular *granular, size_t fluid, double substep, double hardest);

/* A material that is too stiff for this substep is made softer. */
tl_granular_fault tl_granular_begin_round(tl_granular *granular, double substep, int count);
tl_granular_fault tl_granular_substep(tl_granular *granular, tl_vec3 gravity);
void tl_granular_end_round(tl_granular *granular);

/* Collective, after a substep: fills `given`. */
void tl_granular_gather_reactions(tl_granular *granular);

/* After a substep: gives the tied particles their share of each owner's change of velocity. */
void tl_granular_follow_owners(tl_granular *granular, const tl_screw *changes);

/* Pa; the Cauchy stress, with tension positive. */
tl_sym3 tl_granular_stress(const tl_granular *granular, size_t row);

/* kg. */
static inline double tl_granular_particle_mass(const tl_granular *granular, size_t fluid)
{
    return granular->model->fluids[fluid].density *
           tl_particle_volume(granular->particles.spacing, granular->particles.dimensions);
}

/* kg/m³, in bulk. */
double tl_granular_density(const tl_granular *granular, size_t row);

/* ---- state.c ---- */

void tl_granular_state(const tl_granular *granular, tl_state_table *table);

/* Takes the particles from a saved state. Their ids must be below `next_id`. */
tl_status tl_granular_restore(tl_granular *granular, const tl_state_table *saved, int64_t next_id,
                              tl_error *error);

#endif
