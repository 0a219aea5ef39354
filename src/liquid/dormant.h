/* Sleeping particles. Each connected region is a parcel: a copy of its particles' columns, which
 * the solver then does without. Every rank has each parcel, with its bounds, chunks and loads, but
 * only some of its particles, or none. */
#ifndef TALUS_LIQUID_DORMANT_H
#define TALUS_LIQUID_DORMANT_H

#include "base/turn.h"
#include "liquid/samples.h"

typedef struct tl_parcel_load {
    size_t body, fluid; /* ids */
    tl_screw load;      /* N, and N m about the body's centre of mass */
} tl_parcel_load;

/* Particles that lie together. */
typedef struct tl_parcel_chunk {
    tl_bounds bounds;
    size_t first, end;
} tl_parcel_chunk;

typedef struct tl_parcel {
    size_t count, total;            /* of this rank's particles, and of all */
    void *columns[TL_MOST_COLUMNS]; /* as the particles' */
    size_t column_count;
    tl_stiffness stiffness; /* the liquid's as it fell asleep */

    /* What follows from those, and from the walls round it. */
    tl_vec3 *points; /* m from the origin */
    tl_bounds bounds;
    tl_parcel_chunk *chunks;
    size_t chunk_count;
    float (*wall_forces)[3];      /* N on each particle; NULL unless walls are watched */
    float *pressures, *densities; /* of a solid, as probes read them; else NULL */
    tl_parcel_load *loads;
    size_t load_count;
    tl_parcel_load *sheet_loads; /* the same on deformables, with torques about the origin */
    size_t sheet_load_count;
} tl_parcel;

/* A zeroed set is empty. */
typedef struct tl_dormant {
    tl_parcel *parcels; /* in the order in which they fell asleep */
    size_t count, capacity;
    tl_tree tree; /* of all their chunks */
    struct tl_dormant_leaf *leaves;
} tl_dormant;

enum {
    TL_PARCEL_OUTLINE = 2 /* the columns of ids and fluids */
};

/* Collective. Copies rows of so many of the particles' first columns. It reorders the list. */
tl_parcel tl_parcel_make(const tl_particles *particles, uint32_t *rows, size_t count,
                         size_t column_count);
void tl_parcel_free(tl_parcel *parcel);

static inline const uint8_t *tl_parcel_fluids(const tl_parcel *parcel)
{
    return parcel->columns[1];
}

/* Appends its particles to those that it was made of, which must have room. */
void tl_parcel_unpack(const tl_parcel *parcel, tl_particles *particles);

/* These add impulses, given over a duration, to its loads: a roll of tl_reaction, and one of
 * tl_sheet_load. */
void tl_parcel_take_reactions(tl_parcel *parcel, const tl_surfaces *surfaces,
                              const tl_roll *reactions, double duration);
void tl_parcel_take_sheet_loads(tl_parcel *parcel, const tl_sheets *sheets, const tl_roll *loads,
                                double duration);

/* For weighing, to which bodies elsewhere must make no difference, awake or not. Free the owners.
 */
tl_surfaces tl_surfaces_held_still(const tl_surfaces *surfaces);

/* dormant_loads.c, collective: finds a liquid's loads and wall forces, under the fields of that
 * time and on those banks, which may be NULL. */
void tl_parcel_weigh(tl_parcel *parcel, const tl_liquid *liquid, struct tl_banks *banks,
                     tl_vec3 gravity, double time);

/* After parcels were added or removed. */
void tl_dormant_index(tl_dormant *dormant);
void tl_dormant_free(tl_dormant *dormant);

/* `shift` takes the chunk's points to their periodic image that is in the box. */
typedef void tl_chunk_visitor(void *context, size_t parcel, const tl_parcel_chunk *chunk,
                              tl_vec3 shift);

/* Visits the chunks that reach into a box. */
void tl_dormant_visit(const tl_dormant *dormant, tl_vec3 period, tl_bounds box,
                      tl_chunk_visitor *visit, void *context);

/* Whether there is any. */
bool tl_dormant_reaches(const tl_dormant *dormant, tl_vec3 period, tl_bounds box);

/* Their part of tl_liquid_sample, for a box no wider than the periods. */
void tl_dormant_sample(const tl_liquid *liquid, tl_vec3 place, tl_bounds box,
                       tl_sample_visitor *visit, void *context);

#endif
