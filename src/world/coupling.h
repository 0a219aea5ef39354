/* Liquid and bodies, which push each other within every substep of the liquid.
 *
 * The liquid is kicked at a substep's middle by walls that are where their bodies will be then.
 * The bodies then take the same substep under the opposite impulses, spread over it as forces. */
#ifndef TALUS_WORLD_COUPLING_H
#define TALUS_WORLD_COUPLING_H

#include "coupling/tied.h"
#include "world/world.h"

/* What the liquid keeps of a body between substeps. It is state. */
typedef struct tl_immersion {
    bool known;
    /* N and N m: all but the liquid's load, in the last substep. For a sleeper, that is the
     * opposite of the load that it fell asleep with. */
    tl_screw other;
    /* N s and N m s that the liquid has given and the body has not yet had, since a contact or a
     * joint did what was not foreseen. It is forgotten if the body leaves the liquid. */
    tl_screw owed;
} tl_immersion;

/* What an owner gets in one substep. */
typedef struct tl_exchange {
    bool touched;
    tl_screw impulse;
    tl_tied tied;
    double ballast;   /* multiplies its inertia */
    tl_screw before;  /* its velocity and spin */
    uint32_t bounces; /* as the rigid solver counted them then */
} tl_exchange;

typedef struct tl_coupling {
    bool active; /* whether there are walls that can change */
    bool stale;  /* whether bodies came, went or were changed since the surfaces were made */
    tl_immersion *immersions; /* by id */
    bool *arrived;            /* by id: it was put in its place in this step */
    bool arrivals;            /* whether any was */
    tl_screw *impulses;       /* [id][fluid], in this step */

    /* By slot, which is the body's index in the rigid solver. */
    tl_exchange *exchanges;
    tl_screw *changes;
    tl_vec3 *sizes; /* spacings, along the body's own axes */
    size_t *moving; /* the slots of the owners that may move, in this turn */
    size_t moving_count;
    size_t *touched; /* in this substep */
    size_t touched_count;
} tl_coupling;

/* Once the world's bodies exist. */
void tl_coupling_start(tl_world *world);
void tl_coupling_free(tl_coupling *coupling);

/* Makes the surfaces anew, if they are stale. */
void tl_coupling_catch_up(tl_world *world);

void tl_coupling_begin_step(tl_world *world);

/* After bodies have begun or ceased to wait for their turn. Those that do stay where they are. */
void tl_coupling_follow_turn(tl_world *world);

/* For a body that has come, or was put elsewhere. */
void tl_coupling_admit(tl_world *world, size_t id);

/* Between rounds: moves particles out of such bodies, and out of gaps that have closed. */
void tl_coupling_make_way(tl_world *world);

/* Before a step's first round. Pieces crowd a particle otherwise than their body did, so this keeps
 * the liquid's pressures round those that have just come. */
void tl_coupling_ease_pieces(tl_world *world);

/* The greatest speed of a point of `box` on a body that turns about `center`. */
double tl_top_speed_within(tl_vec3 velocity, tl_vec3 spin, tl_vec3 center, tl_bounds box);

/* Finds the top speed of the walls that may meet the liquid in the rest of the step. Here and
 * below, `start` is in seconds into the step. */
void tl_coupling_plan(tl_world *world, double start, double gravity);

/* How well particles resolve a body: from 0 if it is a spacing wide, to 1 from two on. Its least
 * size does not count, since a plate is a whole wall. */
double tl_coupling_resolution(const tl_world *world, size_t slot);

/* The part of a body's spin that particles neither feel nor change: that about the axes across
 * which it is under a spacing. They act from further off than its rim, and would whirl it. */
tl_vec3 tl_coupling_unfelt_spin(const tl_world *world, size_t slot, tl_vec3 spin);

/* A substep: place, the liquid takes it, push, the bodies take it, settle. */
void tl_coupling_place(tl_world *world, double start);
void tl_coupling_push(tl_world *world, tl_vec3 gravity);
void tl_coupling_settle(tl_world *world);

/* Around the end of the bodies' step. */
void tl_coupling_buoy(tl_world *world);
void tl_coupling_end_step(tl_world *world);

/* The mean force of a fluid on a body over the last step, and its torque about the centre of mass.
 */
tl_screw tl_coupling_load(const tl_world *world, size_t id, size_t fluid);

/* The same of all fluids. */
tl_screw tl_coupling_whole_load(const tl_world *world, size_t id);

/* coupling_state.c */
void tl_coupling_state(tl_world *world, tl_state_table *table);
tl_status tl_coupling_restore(tl_world *world, const tl_state_table *saved, tl_error *error);

#endif
