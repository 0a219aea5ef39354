/* Surfaces: all that one solver knows of another's solids. An owner offers shapes. Whoever
 * meets them asks for the patches near a region, each of which gives any point there a plane: a
 * distance and a normal. Positions are relative to the world's origin. */
#ifndef TALUS_COUPLING_SURFACE_H
#define TALUS_COUPLING_SURFACE_H

#include <stddef.h>
#include <stdint.h>

#include "coupling/facet_store.h"
#include "coupling/sheets.h"
#include "geometry/shape.h"
#include "geometry/tree.h"
#include "model/model.h"

/* A body, as those that meet its surfaces see it. */
typedef struct tl_owner {
    size_t body; /* its id */
    bool moves;  /* whether it may: it is not static */
    bool yields; /* whether what meets it moves it: it is dynamic and awake */
    bool sleeps;
    /* Whether its buoyancy must be right: it moves, or starts under the surface. Other walls are
     * made for the liquid to rest against. */
    bool displaces;
    double density;         /* kg/m³, on average; 0 if it has no volume */
    double breadth;         /* below 1 for one too small to be a whole wall to a particle */
    double span;            /* m; the diagonal of a box round it */
    double heft;            /* kg for each m² of a box round it */
    tl_pose pose;           /* of its own frame */
    tl_vec3 center;         /* of its mass */
    tl_vec3 velocity, spin; /* m/s of that centre, and rad/s */
    size_t first, count;    /* its surfaces */
} tl_owner;

typedef struct tl_surface {
    tl_shape shape; /* never a container; its pose is where it is now */
    tl_pose local;  /* in its owner's frame */
    size_t owner;   /* the body's id */
    size_t slot;    /* the body's place among the owners */
    size_t leaf;    /* its place in its tree */
    const tl_collider_def *collider;
    double friction; /* against fluids; negative to leave it to each */
    tl_filter filter;
    bool selective;          /* whether some fluid passes through it */
    const bool *parts;       /* which of its mesh's surfaces it is; NULL for all */
    const tl_facets *facets; /* or NULL */
} tl_surface;

typedef struct tl_surfaces {
    int dimensions;
    tl_vec3 period; /* m; 0 on an axis that does not wrap */
    tl_vec3 period_start;
    const tl_model *model; /* for the fluids that may meet them; or NULL */
    tl_facet_store *store;
    const tl_filter *viewer; /* questions pass over what it does not collide with; or NULL */
    /* They also pass over an owner that yields and has less than both. */
    double least_span, least_heft;
    bool faceted, screens; /* whether any has facets, and any of those screen */
    tl_surface *items;
    size_t count, capacity;
    tl_owner *owners;
    size_t owner_count, owner_capacity;
    size_t displacers;
    tl_sheets *sheets; /* of deformables, which are no `items`; or NULL */
    double top_speed;  /* m/s, of those that may meet a fluid in this round */

    /* One tree for the surfaces that stay, and one for those that may move. */
    struct tl_surface_tree {
        tl_tree tree;
        size_t *items;
        tl_bounds *boxes; /* of those that may move: with room to do so, then without */
        size_t count;
    } trees[2];
    bool outgrown; /* whether one has left its box */
} tl_surfaces;

/* Add every body, index once, then ask from any thread. `pose` is that of the body's frame. */
void tl_surfaces_add_body(tl_surfaces *surfaces, const tl_body_def *body, size_t id, tl_pose pose,
                          bool moves);
void tl_surfaces_index(tl_surfaces *surfaces);
void tl_surfaces_free(tl_surfaces *surfaces);

/* With no bodies yet, for the same scene. */
tl_surfaces tl_surfaces_like(const tl_surfaces *other);

/* Takes them over. They may be NULL. */
void tl_surfaces_add_sheets(tl_surfaces *surfaces, tl_sheets *sheets);

/* Forgets every body. */
void tl_surfaces_clear(tl_surfaces *surfaces);

/* A shape by itself that stays where it is. */
void tl_surfaces_add(tl_surfaces *surfaces, tl_shape shape, size_t owner, double friction);

/* Takes an owner's surfaces to its pose. After any number of these, tl_surfaces_follow. */
void tl_surfaces_place(tl_surfaces *surfaces, size_t slot);
void tl_surfaces_follow(tl_surfaces *surfaces);

/* The surfaces as one fluid meets them: only for questions, and only until they next change. */
static inline tl_surfaces tl_surfaces_met_by(const tl_surfaces *surfaces, const tl_fluid_def *fluid)
{
    tl_surfaces met = *surfaces;
    met.viewer = tl_fluid_filter(fluid);
    return met;
}

tl_bounds tl_owner_bounds(const tl_surfaces *surfaces, const tl_owner *owner);

/* Whether it has fills on every side and none inside: it is no ground and no vessel. */
bool tl_owner_is_in_a_fill(const tl_surfaces *surfaces, const tl_owner *owner);
bool tl_box_is_in_a_fill(const tl_surfaces *surfaces, tl_bounds box); /* in a scene with fluids */

static inline tl_vec3 tl_owner_velocity_at(const tl_owner *owner, tl_vec3 point)
{
    return tl_vec3_add(owner->velocity,
                       tl_vec3_cross(owner->spin, tl_vec3_sub(point, owner->center)));
}

/* Of `at` and its images a period apart, the one nearest to `center`. A period of 0 has none. */
static inline double tl_image_near(double at, double center, double period)
{
    return period > 0 ? at - floor((at - center) / period + 0.5) * period : at;
}

/* The same on every axis. */
tl_vec3 tl_surfaces_image_near(const tl_surfaces *surfaces, tl_vec3 point, tl_vec3 center);

/* How a surface goes on across the periodic sides of an axis. */
typedef enum tl_wrapping {
    TL_WRAP_NONE,    /* it lies beyond them, or there are none */
    TL_WRAP_REPEATS, /* once in every period */
    TL_WRAP_THROUGH, /* it is so long, as a floor is, that it runs through both by itself */
    TL_WRAP_BROKEN   /* it is that long, but not the same at both */
} tl_wrapping;

tl_wrapping tl_surface_wrapping(const tl_surfaces *surfaces, const tl_surface *surface, int axis);

/* `shift` takes a point of the region to the same place among the surface's own coordinates: it
 * is not zero when the surface is met across a periodic side. */
typedef void tl_surface_visitor(void *context, const tl_surface *surface, tl_vec3 shift);

/* Visits the surfaces that may reach into `region`. */
void tl_surfaces_visit(const tl_surfaces *surfaces, tl_bounds region, tl_surface_visitor *visit,
                       void *context);

typedef struct tl_clearance {
    double distance;           /* m; negative inside a solid, which a mesh is not */
    const tl_surface *surface; /* NULL, with a distance of `reach`, if none is that near */
    tl_vec3 shift;
} tl_clearance;

tl_clearance tl_surfaces_clearance(const tl_surfaces *surfaces, tl_vec3 point, double reach);

/* Whether a surface or a sheet is that near. */
static inline bool tl_surfaces_near(const tl_surfaces *surfaces, tl_vec3 point, double reach)
{
    return tl_surfaces_clearance(surfaces, point, reach).surface != NULL ||
           tl_sheets_near(surfaces->sheets, surfaces->viewer, point, reach);
}

#endif
