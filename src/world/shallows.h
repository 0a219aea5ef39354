/* The world's shallow waters. With none, `world->shallows` is NULL and these do nothing. Points are
 * relative to the world's origin. */
#ifndef TALUS_WORLD_SHALLOWS_H
#define TALUS_WORLD_SHALLOWS_H

#include "water/shallow.h"
#include "world/survey.h"

enum {
    TL_WATERLINE_LAGS = 3
};

/* Under which a body displaces water. All of it is state. */
typedef struct tl_waterline {
    double row;
    double planes[TL_WATERLINE_LAGS][3]; /* after each: its height at the body's centre, and its
                                            slopes along x and y */
    double volume;                       /* m³; its recent mean under water */
} tl_waterline;

typedef struct tl_shallow_wakes {
    tl_waterline *lines; /* by rising row */
    size_t line_count;
    tl_cell_box *boxes; /* outside which nothing is displaced */
    size_t box_count, box_capacity;
    size_t stale_count; /* the first boxes, which the bodies are leaving */
} tl_shallow_wakes;

typedef struct tl_shallows {
    tl_shallow *grids;       /* by water; a volume's has no `def` */
    tl_shallow_wakes *wakes; /* the same */
    double reached;          /* s into this step; they go ahead of the bodies */
    uint64_t ground;         /* a hash of the static bodies that the beds were laid on */
    int64_t calm;      /* state: steps for which all have been still; kept up for `sleep.stop` */
    uint8_t *frozen;   /* by water; state */
    int64_t *substeps; /* by water, in this step */
} tl_shallows;

/* The level, bed and velocity on the vertical through a point. False if the water is a volume, and
 * off its grid. Where it is dry, the level is the bed. */
bool tl_shallows_column(const tl_world *world, size_t water, tl_vec3 point,
                        tl_shallow_column *column);

/* NULL for a volume. */
const tl_shallow *tl_world_shallow(const tl_world *world, size_t water);

/* Bytes that they need, and the largest, which is NULL if there are none. */
double tl_shallows_bytes(const tl_model *model, const struct tl_water_def **largest);

/* Adds them to a survey, and fails wherever tl_shallows_start would. */
tl_status tl_shallows_survey(const tl_model *model, tl_machine machine, tl_survey *survey,
                             tl_error *error);

/* Once the bodies exist. `saved` is NULL at step 0. */
tl_status tl_shallows_start(tl_world *world, const tl_state_table *saved, tl_error *error);
void tl_shallows_free(tl_world *world);
void tl_shallows_state(tl_world *world, tl_state_table *table);

/* Before the waters are placed. */
void tl_shallows_begin_step(tl_world *world);

/* tl_waters_advance, in the intervals at which bodies and shallow waters act on each other. */
tl_status tl_shallows_advance(tl_world *world, double start, double duration, tl_error *error);
void tl_shallows_end_step(tl_world *world);

/* Whether they are still, and nothing will feed them. */
bool tl_shallows_at_rest(const tl_world *world);

void tl_shallows_add_totals(const tl_world *world, tl_vec3 gravity, tl_totals *totals);

/* ---- shallows_bodies.c ---- */

/* s until the bodies should next act on a water; infinite if none that moves is near. */
double tl_shallows_interval(tl_world *world, size_t water, double rest);

/* Makes the bodies' hollows for the interval that starts at `time`, and drags the water. */
void tl_shallows_displace(tl_world *world, size_t water, double time, double interval);

/* Whether a hollow has yet to catch up with the level, which it will then change. */
bool tl_shallows_are_settling(const tl_world *world, size_t water);

/* Once the water has gone through that interval. */
void tl_shallows_arrive(tl_world *world, size_t water);

void tl_shallows_wakes_state(tl_world *world, size_t water, tl_state_table *table);
tl_status tl_shallows_wakes_restore(tl_world *world, size_t water, const tl_state_table *saved,
                                    tl_error *error);

/* ---- shallows_probes.c ---- */

/* Adds one water's part to the probes that give a step's mean. */
void tl_shallows_observe(tl_world *world, size_t water, double duration);

/* Sets or amends a level or an extent that has been read from the particles. */
struct tl_probe;
void tl_shallows_sample(const tl_world *world, struct tl_probe *probe);

#endif
