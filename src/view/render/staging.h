/* What stays fixed over a picture or an animation: the space shown and the colours. Both come from
 * a sample of the shots and of their particles, so their cost does not grow with a run's length. */
#ifndef TALUS_VIEW_RENDER_STAGING_H
#define TALUS_VIEW_RENDER_STAGING_H

#include "view/render/footage.h"
#include "view/render/legend.h"

typedef struct tl_coloring {
    bool has_quantity; /* if not: the speed of a lone fluid that moves, and else the fluid */
    tl_quantity quantity;
    bool has_range;
    double low, high;
} tl_coloring;

enum {
    TL_MOST_OPENED = 16
};

typedef struct tl_staging {
    tl_bounds bounds;  /* the action and the solids near it; finite and not empty */
    size_t tank;       /* the id of a container whose outside nothing touches, or SIZE_MAX */
    double tank_walls; /* m; how thick they are drawn */
    size_t opened[TL_MOST_OPENED]; /* the ids of meshes whose near side is cut away */
    size_t opened_count;
    tl_legend legend; /* of particles */
    tl_legend tints;  /* of deformables; the same as that if both show one quantity */
} tl_staging;

/* Looks at the `count` shots listed in `shots`. */
tl_status tl_staging_plan(const tl_footage *footage, const size_t *shots, size_t count,
                          tl_coloring coloring, tl_staging *staging, tl_error *error);

/* The tank in a shot, or NULL. */
const tl_shape *tl_staging_tank(const tl_staging *staging, const tl_shot *shot);

bool tl_staging_opens(const tl_staging *staging, const tl_shot_solid *solid);

/* A solid as it is drawn. The tank's walls are in proportion to it, since the default thickness
 * would dwarf a small one and vanish on a large one. */
tl_shape tl_staging_shape(const tl_staging *staging, const tl_shot_solid *solid);

/* Whether the shape is a level plane, facing up. */
bool tl_shape_is_ground(const tl_shape *shape, int dimensions);

/* Item `index` of `count` spread evenly over `total`, from the first to the last. */
static inline size_t tl_spread(size_t index, size_t count, size_t total)
{
    return count > 1 ? (index * (total - 1) + (count - 1) / 2) / (count - 1) : total - 1;
}

#endif
