/* Which sleeping particles something comes near, with no thin wall between. */
#ifndef TALUS_WORLD_SLUMBER_INTRUSION_H
#define TALUS_WORLD_SLUMBER_INTRUSION_H

#include "world/parts.h"

/* Rouses the parcels with a particle within `reach` of a wall, a sheet, a region or a path, or with
 * none of those, in the box. */
typedef struct tl_intrusion {
    const tl_world *world;
    const tl_dormant *dormant;
    tl_sleeper *sleepers;
    tl_bounds box;
    double reach;
    const tl_surface *wall;
    const tl_sheet *sheet;
    const tl_shape *shape; /* the wall's, or a region */
    const tl_vec3 *path;   /* [2] */
    size_t path_fluid;     /* that of the particle whose it is */
    const size_t *fluid;   /* a drain's: no other counts */
} tl_intrusion;

bool tl_intrusion_is_within(const tl_world *world, const tl_surface *wall, size_t fluid,
                            tl_vec3 point, double reach);

void tl_intrusion_rouse(tl_intrusion it);

/* Each rank has looked at its own sleepers only. */
void tl_intrusion_pool_alarms(const tl_ward *ward);

#endif
