/* Sheets: the surfaces of deformables. A sheet is facets that move with their corners: triangles,
 * and segments, which in 3D are capsules. Whoever meets one finds feet on it, and hands back loads
 * at those feet. Vertices are numbered among those of all deformables, and positions are relative
 * to the model's origin. */
#ifndef TALUS_COUPLING_SHEETS_H
#define TALUS_COUPLING_SHEETS_H

#include "geometry/tree.h"
#include "model/model.h"

typedef struct tl_sheet_facet {
    uint32_t corners[3]; /* a segment's last repeats its second */
    uint32_t edges[3];   /* its deformable's, opposite each corner; a segment has its own thrice */
    /* As a foot's count. Each edge and corner counts in one of the facets that have it. */
    int32_t edge_counts[3], corner_counts[3];
    bool whole;
    bool screens; /* whether particles could feel each other through it */
} tl_sheet_facet;

typedef struct tl_sheet {
    const tl_deformable_def *def;
    size_t first; /* of its vertices */
    tl_sheet_facet *facets;
    size_t facet_count;
    bool present;     /* false once it is removed, and if no fluid meets it */
    bool selective;   /* whether some fluid passes through it */
    bool screens;     /* whether any facet does */
    bool closed;      /* and not torn */
    bool rests;       /* it sleeps, or is slow enough to */
    bool bulky;       /* a closed soft body or solid, which displaces just its own volume */
    double radius;    /* m; 0 if it is bulky */
    int blur_passes;  /* 0 unless its mesh is fine */
    tl_bounds *boxes; /* round each facet, where it is and where it was */
    tl_bounds bounds; /* round those */
    tl_tree tree;     /* of the rest shape, so that the order of visits never changes */
} tl_sheet;

typedef struct tl_sheets {
    int dimensions;
    tl_vec3 period;  /* m; 0 on an axis that does not wrap */
    tl_sheet *items; /* by id */
    size_t count;
    size_t vertex_count;
    tl_vec3 *position, *velocity;
    tl_vec3 *before;  /* the positions before the last move */
    double *shares;   /* 1 over the number of its whole facets; or 0 */
    tl_vec3 *blurred; /* room */
    float *jolts;     /* m/s by which each velocity changed in the last substep; it is state */
    bool screens;     /* whether any does */
} tl_sheets;

/* Where the model's deformables start; NULL if no fluid meets any. Particles feel each other up to
 * `reach` metres apart. */
tl_sheets *tl_sheets_create(const tl_model *model, tl_vec3 period, double reach);
void tl_sheets_destroy(tl_sheets *sheets);

/* After its vertices were moved. */
void tl_sheet_follow(tl_sheets *sheets, size_t id);

/* Takes away the facets that have a torn edge. `torn` is by edge, and not 0 for those. */
void tl_sheet_tear(tl_sheets *sheets, size_t id, const int64_t *torn);

static inline bool tl_facet_is_segment(const tl_sheet_facet *facet)
{
    return facet->corners[1] == facet->corners[2];
}

/* Whether it has two sides. */
static inline bool tl_facet_parts(const tl_sheet_facet *facet, int dimensions)
{
    return facet->whole && (dimensions == 2 || !tl_facet_is_segment(facet));
}

/* Across a facet with two sides, of any length. A closed sheet's points out. */
tl_vec3 tl_sheet_normal(const tl_vec3 corners[3], int dimensions);

/* `shift` takes a point of the region to the sheet, across periodic sides. */
typedef void tl_sheet_visitor(void *context, size_t id, tl_vec3 shift);

/* Visits by rising id the sheets whose bounds, widened by their radius, overlap `region`. It passes
 * over those that `viewer` does not collide with, unless that is NULL. */
void tl_sheets_visit(const tl_sheets *sheets, const tl_filter *viewer, tl_bounds region,
                     tl_sheet_visitor *visit, void *context);

/* ---- sheet_feet.c ---- */

/* A point of a sheet. */
typedef struct tl_sheet_place {
    uint32_t corners[3];
    float weights[3];
} tl_sheet_place;

static inline tl_vec3 tl_sheet_mix(const tl_vec3 *by_vertex, const tl_sheet_place *place)
{
    tl_vec3 sum = {0, 0, 0};
    for (int k = 0; k < 3; k++) {
        sum = tl_vec3_add_scaled(sum, by_vertex[place->corners[k]], place->weights[k]);
    }
    return sum;
}

/* Where the distance from a point to a sheet is level: least, with a count of 1, or at a saddle in
 * a crease, with -1. The sum of count × f(distance) over a point's feet is that of f over faces,
 * less that over the edges between them, plus that over the vertices between those (Li and others
 * 2023). So it is f of the one distance over a flat or convex sheet, whatever its mesh; it takes in
 * each wall of a fold; and its gradient never jumps. */
typedef struct tl_sheet_foot {
    tl_sheet_place place;
    int32_t count;
    double distance; /* m; the sheet's radius is not taken off */
    tl_vec3 offset;  /* from it to the point */
} tl_sheet_foot;

/* A zeroed list is empty. */
typedef struct tl_sheet_feet {
    tl_sheet_foot *items;
    size_t count, capacity;
    /* Room for the search. */
    struct tl_sheet_cell *cells;
    int32_t *sums;
    size_t cell_capacity, sum_count;
} tl_sheet_feet;

void tl_sheet_feet_free(tl_sheet_feet *feet);

/* Replaces the list's contents with the feet within `reach`, the nearest first. */
void tl_sheet_feet_find(const tl_sheets *sheets, size_t id, tl_vec3 point, double reach,
                        tl_sheet_feet *feet);

/* The nearest point of a triangle or, if its last two corners are one, of a segment. */
void tl_facet_nearest(const tl_vec3 corners[3], tl_vec3 point, double weights[3]);

/* The nearest foot. If none is within `reach`, its count is 0. */
tl_sheet_foot tl_sheet_nearest(const tl_sheets *sheets, size_t id, tl_vec3 point, double reach);

/* ---- sheet_lines.c. In each, `sheets` may be NULL, and `viewer` is as above. ---- */

/* Whether any is within `reach` of a point, its radius included. */
bool tl_sheets_near(const tl_sheets *sheets, const tl_filter *viewer, tl_vec3 point, double reach);

/* The share of the way from one point to another at which the first stands between them, or more
 * than 1. */
double tl_sheets_screen(const tl_sheets *sheets, const tl_filter *viewer, tl_vec3 from, tl_vec3 to);

/* The same for one. */
double tl_sheet_screen(const tl_sheets *sheets, size_t id, tl_vec3 from, tl_vec3 to);

/* Whether it is closed, and has the point inside. */
bool tl_sheet_encloses(const tl_sheets *sheets, size_t id, tl_vec3 point);

/* Whether one that is bulky has the point inside. */
bool tl_sheets_bury(const tl_sheets *sheets, const tl_filter *viewer, tl_vec3 point);

/* A point went from `from` to `*to` during the sheets' last move. If it passed through one, this
 * puts it back on the side that it came from, up to `clearance` off, and returns true. */
bool tl_sheets_hold_back(const tl_sheets *sheets, const tl_filter *viewer, tl_vec3 from,
                         tl_vec3 *to, double clearance);

/* ---- sheet_blur.c. For one thread at a time. ---- */

/* Velocities are averaged, and loads spread. Both do nothing to a coarse sheet. */
void tl_sheet_average(const tl_sheets *sheets, size_t id, tl_vec3 *by_vertex);
void tl_sheet_spread(const tl_sheets *sheets, size_t id, tl_vec3 *by_vertex);

/* For sheets.c. */
int tl_sheet_blur_passes(const tl_sheet *sheet, double spacing);
void tl_sheet_find_shares(const tl_sheets *sheets, size_t id);

/* ---- What a solver hands back ---- */

/* Of one particle in one substep. An explicit impulse would be unstable, since the particle may
 * outweigh the vertices a thousand times. So some of its mass is tied to the place: the vertices
 * carry that through the substep, and the particle then gets the momentum that it took. */
typedef struct tl_sheet_load {
    tl_sheet_place place;
    uint32_t sheet, particle, fluid;
    float impulse[3]; /* N s */
    float tied;       /* kg */
} tl_sheet_load;

#endif
