/* The fields and the air over an interval, as an acceleration that is linear in the velocity v:
 * acceleration + v × gyration - rate v. */
#ifndef TALUS_FIELDS_PULL_H
#define TALUS_FIELDS_PULL_H

#include "fields/fields.h"

typedef struct tl_pull {
    tl_vec3 acceleration; /* m/s² */
    tl_vec3 gyration;     /* rad/s */
    double rate;          /* 1/s, never negative */
} tl_pull;

enum {
    TL_LEAST_SAMPLES = 4 /* a step */
};

/* rad that the quickest motion in the fields may turn between two samples. */
#define TL_SAMPLE_TURN 0.04

/* What a mote is doing as an interval begins. */
typedef struct tl_passage {
    tl_vec3 velocity;
    tl_vec3 gravity; /* m/s², as it feels that */
    double drag;     /* 1/m; the air slows it by this times its squared speed through the air */
    double duration; /* s */
} tl_passage;

tl_pull tl_pull_of(const tl_influence *influence, const tl_passage *passage);

/* rad/s; of the quickest motion. */
double tl_influence_frequency(const tl_influence *influence, tl_vec3 velocity, double drag);

/* 1/s; the part of that which is drag. */
double tl_influence_rate(const tl_influence *influence, tl_vec3 velocity, double drag);

/* m/s², on a mote at rest. */
tl_vec3 tl_influence_at_rest(const tl_influence *influence, double drag);

/* The size of that, less what a drag too steep for the shortest substep takes off it. */
double tl_influence_load(const tl_influence *influence, double drag, double shortest);

/* The velocity after a time, in which other forces alone would add `gain`. It is stable at any
 * rate, its terminal speed is exact, and gyration keeps the speed to rounding (Boris 1970). */
tl_vec3 tl_pull_kick(const tl_pull *pull, tl_vec3 velocity, tl_vec3 gain, double duration);

/* The samples a step for a frequency, up to `most`. */
static inline double tl_samples_for(double frequency, double step, double most)
{
    return tl_clamp(frequency * step / TL_SAMPLE_TURN, TL_LEAST_SAMPLES, most);
}

/* The substeps a step of vertices or particles, whose drag errs by half of what one takes. */
static inline double tl_substeps_for(double samples, double rate, double step, double most)
{
    return tl_max(samples, tl_min(rate * step / 0.01, most));
}

/* How many of a round's substeps share a sample. */
static inline int tl_substeps_a_sample(double samples, double step, double substep)
{
    return (int)tl_clamp(floor(step / samples / substep + 1e-6), 1, 16);
}

/* The most of its speed that drag takes from a vertex or a particle in a substep. More would take
 * the margin that springs and pressure need to be stable. */
#define TL_STEEPEST_DRAG 0.125F

#endif
