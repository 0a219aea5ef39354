/* Liquid that comes in a layer at a time.
 *
 * A layer that is laid into other liquid would burst it. So what it adds to each density goes into
 * the strain offsets at first, and is let out of them evenly: the layer swells to its volume at the
 * rate of the flow. */
#ifndef TALUS_LIQUID_INFLOW_H
#define TALUS_LIQUID_INFLOW_H

#include "liquid/liquid.h"
#include "particles/crowd.h"
#include "particles/nozzle.h"

/* A nozzle where it is now, from the origin, and how it moves. */
typedef struct tl_mouth {
    tl_vec3 center, direction, across[2];
    tl_vec3 velocity; /* of the liquid at its centre */
    tl_vec3 spin;     /* rad/s */
} tl_mouth;

static inline tl_vec3 tl_mouth_site(const tl_mouth *mouth, const tl_nozzle *nozzle, int64_t column,
                                    int64_t row, double depth)
{
    tl_vec3 site = tl_vec3_add_scaled(mouth->center, mouth->direction, depth);
    site = tl_vec3_add_scaled(site, mouth->across[0], tl_nozzle_offset(nozzle, 0, column));
    return tl_vec3_add_scaled(site, mouth->across[1], tl_nozzle_offset(nozzle, 1, row));
}

static inline tl_vec3 tl_mouth_velocity_at(const tl_mouth *mouth, tl_vec3 point)
{
    return tl_vec3_add(mouth->velocity,
                       tl_vec3_cross(mouth->spin, tl_vec3_sub(point, mouth->center)));
}

/* Round its sites, from the mouth to that depth. */
tl_bounds tl_mouth_bounds(const tl_mouth *mouth, const tl_nozzle *nozzle, double depth);

typedef struct tl_layer {
    const tl_nozzle *nozzle;
    tl_mouth mouth;
    size_t fluid;
    double *depths;  /* m beyond the mouth, by cell, columns running fastest; negative for none */
    size_t count;    /* of those that are not */
    double swelling; /* s that it takes to reach its volume */
} tl_layer;

static inline tl_vec3 tl_layer_site(const tl_layer *layer, int64_t cell)
{
    const int64_t columns = layer->nozzle->cells[0];
    return tl_mouth_site(&layer->mouth, layer->nozzle, cell % columns, cell / columns,
                         layer->depths[cell]);
}

/* Collective: drops the sites that any rank's crowd takes. */
void tl_layer_clear(tl_layer *layer, const tl_crowd *crowd, tl_ranks *ranks);

/* Adds the column that layers need, before the state is restored or the first is laid. */
void tl_inflow_prepare(tl_liquid *liquid);

/* Collective, as is the next. Between rounds: whether the liquid at the mouth is too compressed to
 * take more. */
bool tl_inflow_is_choked(const tl_liquid *liquid, const tl_layer *layer);

/* Between rounds: adds the layer's particles, with ids from `first_id` on. */
void tl_inflow_lay(tl_liquid *liquid, const tl_layer *layer, int64_t first_id);

/* Before each substep. */
void tl_inflow_swell(tl_liquid *liquid, double substep);

/* Before a substep: gives the particles with ids from ids[0] to before ids[1] the velocity of the
 * flow in the mouth. */
void tl_inflow_hold(tl_liquid *liquid, const tl_mouth *mouth, const int64_t ids[2]);

#endif
