/* What the fields and the air do to bodies. They act at the centre of mass, and are sampled at the
 * middle of each substep, which makes a flight a leapfrog: an orbit keeps its energy. */
#ifndef TALUS_RIGID_PULLS_H
#define TALUS_RIGID_PULLS_H

#include "fields/pull.h"
#include "rigid/parts.h"

/* Of a body that is `pulled`, within a step. */
typedef struct tl_body_pull {
    tl_pull pull;        /* in this substep */
    tl_vec3 gain;        /* m/s² that this adds */
    tl_vec3 entry;       /* m/s; its velocity as the step began */
    double acceleration; /* m/s² that the fields would give it at rest, as the round began */
    double samples;      /* the substeps a step that they ask for */
} tl_body_pull;

/* Of a body that has just been assembled. */
void tl_pulls_admit(tl_rigid *rigid, size_t index);

/* Wakes the bodies for which a field changes in this step. */
void tl_pulls_begin_step(tl_rigid *rigid, int64_t steps);

/* Before a round that lasts at most `rest`: finds what each body needs, and shortens the round. */
void tl_pulls_plan(tl_rigid *rigid, tl_round *round, double rest);

/* Raises the needs of the islands that have contacts or joints. */
void tl_pulls_add_needs(tl_rigid *rigid);

/* `time` is the substep's start. */
void tl_pulls_sample(const tl_rigid *rigid, size_t index, tl_vec3 gravity, double time,
                     double substep);

/* tl_flight_kick, with the body's pull if it has one. */
void tl_pulls_kick(const tl_rigid *rigid, size_t index, tl_vec3 gravity, double duration);

/* A weak field takes longer to speed a body up than sleep waits. */
void tl_pulls_keep_awake(tl_rigid *rigid);

static inline double tl_pulls_acceleration(const tl_rigid *rigid, size_t index)
{
    return rigid->bodies[index].pulled ? rigid->pulls[index].acceleration : 0;
}

#endif
