#include "liquid/inflow.h"

#include "base/memory.h"
#include "particles/shares.h"
#include <stdlib.h>

/* More than any crowd adds to a new particle's density. Its first substep takes off what is too
 * much, as it does for any particle that is under no pressure. */
static const float ample_offset = 16;

/* The mean strain in a mouth, beyond twice the target, at which it is choked. Liquid that has a way
 * out stays well below it, since sound is several times as fast as the flow. */
static const double choking_strain = 0.05;

void tl_inflow_prepare(tl_liquid *liquid)
{
    tl_particles_add_column(liquid->particles,
                            (tl_column){"particles/swelling", "s",
                                        "Time left in which the strain offset is let out",
                                        TL_FLOAT32, &liquid->swelling, NULL});
}

tl_bounds tl_mouth_bounds(const tl_mouth *mouth, const tl_nozzle *nozzle, double depth)
{
    tl_vec3 corners[8];
    for (int corner = 0; corner < 8; corner++) {
        corners[corner] =
            tl_mouth_site(mouth, nozzle, corner & 1 ? nozzle->cells[0] - 1 : 0,
                          corner & 2 ? nozzle->cells[1] - 1 : 0, corner & 4 ? depth : 0);
    }
    return tl_bounds_of(corners, TL_COUNT(corners));
}

void tl_layer_clear(tl_layer *layer, const tl_crowd *crowd, tl_ranks *ranks)
{
    const int64_t cells = layer->nozzle->cells[0] * layer->nozzle->cells[1];
    bool *taken = tl_allocate((size_t)cells, sizeof *taken);
    for (int64_t cell = 0; cell < cells; cell++) {
        taken[cell] = layer->depths[cell] >= 0 && tl_crowd_takes(crowd, tl_layer_site(layer, cell));
    }
    tl_ranks_any_of(ranks, taken, (size_t)cells);
    for (int64_t cell = 0; cell < cells; cell++) {
        layer->depths[cell] = taken[cell] ? -1 : layer->depths[cell];
        layer->count -= taken[cell];
    }
    free(taken);
}

static tl_bounds reach_of(const tl_layer *layer, double margin)
{
    const tl_nozzle *nozzle = layer->nozzle;
    double deepest = 0;
    for (int64_t cell = 0; cell < nozzle->cells[0] * nozzle->cells[1]; cell++) {
        deepest = tl_max(deepest, layer->depths[cell]);
    }
    return tl_bounds_widen(tl_mouth_bounds(&layer->mouth, nozzle, deepest), margin);
}

static bool is_periodic(const tl_liquid *liquid)
{
    const tl_vec3 period = liquid->surfaces->period;
    return period.x + period.y + period.z > 0;
}

/* Whether a particle lies within `reach`, and if so where from the mouth's centre. */
static bool locate(const tl_liquid *liquid, const tl_mouth *mouth, tl_bounds reach, size_t i,
                   tl_vec3 *offset)
{
    tl_vec3 point = tl_particle_position(liquid->particles, i);
    if (is_periodic(liquid)) {
        point = tl_surfaces_image_near(liquid->surfaces, point, mouth->center);
    }
    *offset = tl_vec3_sub(point, mouth->center);
    return tl_bounds_overlap(reach, (tl_bounds){point, point});
}

/* What the layer adds to the strain of a particle at `offset`. */
static double rise_at(const tl_liquid *liquid, const tl_layer *layer, tl_vec3 offset)
{
    const tl_nozzle *nozzle = layer->nozzle;
    const double radius = liquid->neighbors.radius;
    const double depth = tl_vec3_dot(offset, layer->mouth.direction);
    double at[2];
    int64_t first[2];
    int64_t end[2];
    for (int side = 0; side < 2; side++) {
        const double cells = (double)nozzle->cells[side];
        at[side] = tl_vec3_dot(offset, layer->mouth.across[side]);
        first[side] =
            (int64_t)tl_clamp((at[side] - radius) / nozzle->pitch[side] + cells / 2, 0, cells);
        end[side] =
            (int64_t)tl_clamp((at[side] + radius) / nozzle->pitch[side] + cells / 2 + 1, 0, cells);
    }
    double sum = 0;
    for (int64_t row = first[1]; row < end[1]; row++) {
        for (int64_t column = first[0]; column < end[0]; column++) {
            const double site_depth = layer->depths[row * nozzle->cells[0] + column];
            const tl_vec3 apart = {at[0] - tl_nozzle_offset(nozzle, 0, column),
                                   at[1] - tl_nozzle_offset(nozzle, 1, row), depth - site_depth};
            sum += site_depth >= 0 ? tl_wendland(tl_vec3_length(apart) / radius) : 0;
        }
    }
    return sum / liquid->kernel.rest_sum;
}

bool tl_inflow_is_choked(const tl_liquid *liquid, const tl_layer *layer)
{
    /* Fixed point, so that no order of the particles changes the sums. */
    const double unit = 0x1p-20;
    const tl_bounds reach = reach_of(layer, liquid->neighbors.radius);
    const double limit = choking_strain + 2 * liquid->rules.target;
    int64_t excess = 0;
    for (size_t i = 0; i < liquid->particles->count; i++) {
        tl_vec3 offset;
        if (locate(liquid, &layer->mouth, reach, i, &offset)) {
            const double strain = tl_clamp(liquid->strain[i], 0, ample_offset);
            excess += (int64_t)(rise_at(liquid, layer, offset) * (strain - limit) / unit);
        }
    }
    tl_ranks_add(liquid->particles->ranks, &excess, 1);
    return excess > 0;
}

static void make_room(tl_liquid *liquid, const tl_layer *layer)
{
    const tl_bounds reach = reach_of(layer, liquid->neighbors.radius);
    for (size_t i = 0; i < liquid->particles->count; i++) {
        tl_vec3 offset;
        if (!locate(liquid, &layer->mouth, reach, i, &offset)) {
            continue;
        }
        const double rise = rise_at(liquid, layer, offset);
        const double filled = tl_clamp(-liquid->strain[i], 0, rise);
        liquid->strain[i] += (float)filled;
        if (rise > filled) {
            liquid->offset[i] += (float)(rise - filled);
            liquid->swelling[i] = (float)layer->swelling;
        }
    }
}

void tl_inflow_lay(tl_liquid *liquid, const tl_layer *layer, int64_t first_id)
{
    tl_particles *particles = liquid->particles;
    const tl_nozzle *nozzle = layer->nozzle;
    make_room(liquid, layer);
    for (int64_t cell = 0, id = first_id; cell < nozzle->cells[0] * nozzle->cells[1]; cell++) {
        if (layer->depths[cell] >= 0 && tl_particles_keep(particles, id)) {
            const tl_vec3 site = tl_layer_site(layer, cell);
            tl_liquid_add(liquid, id,
                          &(tl_drop){site, tl_mouth_velocity_at(&layer->mouth, site),
                                     .offset = ample_offset, .fluid = (uint8_t)layer->fluid});
            liquid->swelling[particles->count - 1] = (float)layer->swelling;
        }
        id += layer->depths[cell] >= 0;
    }
    if (is_periodic(liquid)) {
        tl_grid_drift(&liquid->neighbors.grid, liquid->pool, 0);
    }
    tl_liquid_adapt(liquid, tl_vec3_length(layer->mouth.velocity));
}

void tl_inflow_swell(tl_liquid *liquid, double substep)
{
    const float passed = (float)substep;
    for (size_t i = 0; i < liquid->particles->count; i++) {
        const float left = liquid->swelling[i];
        if (left > 0 && liquid->offset[i] < ample_offset) {
            const float rest = left > passed && liquid->offset[i] > 0 ? left - passed : 0;
            liquid->offset[i] *= liquid->offset[i] > 0 ? rest / left : 1;
            liquid->swelling[i] = rest;
        }
    }
}

void tl_inflow_hold(tl_liquid *liquid, const tl_mouth *mouth, const int64_t ids[2])
{
    tl_particles *particles = liquid->particles;
    const uint64_t first = (uint64_t)ids[0];
    const uint64_t count = (uint64_t)ids[1] - first;
    for (size_t i = 0; i < particles->count; i++) {
        if ((uint64_t)particles->id[i] - first >= count) {
            continue;
        }
        const tl_vec3 velocity = tl_mouth_velocity_at(
            mouth, tl_surfaces_image_near(liquid->surfaces, tl_particle_position(particles, i),
                                          mouth->center));
        for (int axis = 0; axis < particles->dimensions; axis++) {
            particles->velocity[axis][i] = (float)tl_vec3_at(velocity, axis);
        }
        tl_materials_pin(&liquid->materials, particles, i);
    }
}
