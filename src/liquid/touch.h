/* For kernels: what a vector of particles knows of the walls near it. walls.h finds it. */
#ifndef TALUS_LIQUID_TOUCH_H
#define TALUS_LIQUID_TOUCH_H

#include "coupling/planes.h"
#include "liquid/passes.h"

/* A patch that some lane is near. */
typedef struct tl_touch {
    const tl_patch *patch;
    struct tl_sheet_lanes *sheet; /* NULL unless it is a deformable's */
    tl_planes planes;
    tl_ints near;
    tl_floats cover; /* as in tl_walls, if it were alone */
    tl_vectors slope;
    tl_floats share;  /* of its slope in that of all walls; each wall bears what it gives */
    tl_vectors twist; /* crevices.h: gives a couple, as the slope gives a kick */
    /* For contact.h; zero at first. */
    tl_floats push;  /* m/s that pressure has given for each unit of slope or twist */
    tl_vectors kick; /* m/s that it has given the particles */
    tl_floats tied;  /* the share of their mass that follows it along the normal */
    tl_floats stuck; /* and that follows it in every direction */
} tl_touch;

typedef struct tl_walls {
    tl_floats cover;    /* added to relative density */
    tl_vectors slope;   /* minus its gradient */
    tl_planes nearest;  /* valid in the lanes of `near` */
    tl_floats friction; /* the nearest patch's */
    tl_ints near;
    const tl_patches *patches;
    tl_touch *touches;
    size_t touch_count;
} tl_walls;

/* These two go field by field. For an initialiser GCC clears the whole struct with a string
 * instruction, which is so slow to start that it takes a twentieth of a run. */
TL_INLINE void tl_walls_begin(tl_walls *walls, const tl_liquid_pass *pass,
                              const struct tl_liquid_worker *worker)
{
    walls->cover = walls->friction = tl_splat(0);
    walls->nearest.distance = tl_splat(pass->wall_search);
    walls->near = (tl_ints){0};
    TL_EACH_AXIS (axis, 3) {
        walls->slope.at[axis] = walls->nearest.normal.at[axis] = tl_splat(0);
    }
    walls->patches = &worker->patches;
    walls->touches = worker->touches;
    walls->touch_count = 0;
}

TL_INLINE void tl_touch_begin(tl_touch *touch, const tl_patch *patch, const tl_planes *planes,
                              tl_ints near)
{
    touch->patch = patch;
    touch->sheet = NULL;
    touch->planes.distance = planes->distance;
    touch->near = near;
    touch->share = tl_splat(1);
    touch->cover = touch->push = touch->tied = touch->stuck = tl_splat(0);
    TL_EACH_AXIS (axis, 3) {
        touch->planes.normal.at[axis] = planes->normal.at[axis];
        touch->slope.at[axis] = touch->twist.at[axis] = touch->kick.at[axis] = tl_splat(0);
    }
}

/* Part of the push in a crevice acts along the wall, where no mass is tied to it, and would whirl a
 * body that weighs less than a few particles. This is the share of it that a wall can bear. */
TL_INLINE float tl_patch_firmness(const tl_liquid_pass *pass, const tl_patch *patch)
{
    const float firmness = tl_patch_stoutness(pass, patch);
    return patch->yields && firmness < 1 ? firmness : 1;
}

/* Whether it is so small and light that it takes nearly all of its kick back, and the way that the
 * kick led. If another wall had barred that way, the particle would end as far behind its start. */
TL_INLINE bool tl_touch_is_feather(const tl_touch *touch, const tl_liquid_pass *pass)
{
    return touch->patch->yields && tl_patch_is_splinter(pass, touch->patch);
}

/* The lanes whose fluid a patch stops, in the vector of particles from `first` on. */
TL_INLINE tl_ints tl_liquid_meets(const tl_liquid_pass *pass, const tl_patch *patch, size_t first)
{
    const tl_liquid *liquid = pass->liquid;
    tl_ints met = ~(tl_ints){0};
    for (int lane = 0; patch->filter != NULL && lane < TL_LANES; lane++) {
        const size_t fluid = liquid->particles->fluid[first + (size_t)lane];
        met[lane] =
            -tl_filters_collide(patch->filter, tl_fluid_filter(&liquid->model->fluids[fluid]));
    }
    return met;
}

#endif
