/* Patches: the surfaces near a small region, in floats and in that region's own coordinates, ready
 * for kernels. planes.h evaluates them. */
#ifndef TALUS_COUPLING_PATCH_H
#define TALUS_COUPLING_PATCH_H

#include "coupling/surface.h"

typedef enum tl_patch_kind {
    TL_PATCH_FLAT,     /* a plane, or the one face of a box that the region can meet */
    TL_PATCH_ROUNDED,  /* all within `radius` of a box: also a sphere and a capsule */
    TL_PATCH_CYLINDER, /* all within `radius` of the last axis, between two ends */
    TL_PATCH_FACETS,   /* of one panel; they lie between low[0] and high[0] along the first axis */
    TL_PATCH_SCREEN /* the same, but no wall: the middle of a thin box, or a deformable's sheet */
} tl_patch_kind;

typedef struct tl_patch {
    tl_patch_kind kind;
    float axes[3][3]; /* of its own frame; a flat patch's normal is the first */
    float low[3];     /* the box along those axes; a flat patch lies at high[0] */
    float high[3];
    float radius;
    float middle[3], extent; /* a ball round one that is rounded or a cylinder; else 0 */
    float fullness;          /* how much of a half-space it fills, as a nearby kernel sees it */
    float friction;          /* as the surface's */
    size_t surface;          /* its index; for a sheet, their count plus its id */
    bool moves, yields, displaces; /* these and the next two as its owner's */
    float heft, span;
    float center[3];         /* of its owner's mass */
    float velocity[3];       /* m/s, of its owner at the origin */
    float spin[3];           /* m/s a unit of length */
    const tl_filter *filter; /* NULL if every fluid meets it */
    size_t first_facet, facet_count;
    float box[2][3];      /* the least and the greatest corner round those */
    bool convex, screens; /* as tl_facets */
} tl_patch;

/* In the plane of its facet. */
typedef struct tl_patch_edge {
    float direction[2]; /* the facet is on its left */
    float offset;       /* of its line, to the right */
    float low, high;    /* its ends */
} tl_patch_edge;

typedef struct tl_patch_facet {
    float axes[3][3]; /* two in its plane, of which 2D has the first, and its normal */
    float offset;     /* along that */
    tl_patch_edge edges[3];
    const tl_facet *source;
} tl_patch_facet;

/* A zeroed list is empty. */
typedef struct tl_patches {
    tl_patch *items;
    size_t count;
    size_t capacity;
    size_t faceted;      /* how many of them, the last, are of facets */
    size_t screen_count; /* of TL_PATCH_SCREEN, which follow those that count */
    tl_patch_facet *facets;
    float *facet_low[3], *facet_high[3]; /* their boxes, with room to read a vector from any */
    size_t facet_count;
    size_t facet_capacity;
} tl_patches;

typedef struct tl_patch_query {
    tl_bounds region;    /* holds every point that will be asked about */
    double reach;        /* m; surfaces further than this from the region may be left out */
    tl_vec3 center;      /* the patches' origin */
    double unit;         /* m; their unit of length: the kernel's radius */
    double screen_reach; /* m; as `reach`, for facets that screen */
} tl_patch_query;

/* Replaces the contents of `patches`. Each kind, plain and of facets, is in the order of the
 * surfaces, so that adding a distant one changes no sum. */
void tl_patches_find(const tl_surfaces *surfaces, const tl_patch_query *query, tl_patches *patches);

void tl_patches_free(tl_patches *patches);

/* That of a ball, whose radius is in kernel radii. A long capsule has its root. */
double tl_ball_fullness(double radius);

/* Facets are dear, so while some points stay where they are, their patches are kept, and what a
 * kernel made of them. A zeroed memo is empty. */
typedef struct tl_patch_memo {
    bool valid;
    tl_patches patches;
    size_t first; /* the number of the first point */
    size_t *ends; /* for each vector of points: where its bytes end, or 0 if it has none yet */
    size_t end_capacity;
    char *bytes;
    size_t size, capacity;
} tl_patch_memo;

void tl_patch_memo_free(tl_patch_memo *memo);

#endif
