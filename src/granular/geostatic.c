/* How new particles start: in touch with the walls, and under their own weight. */
#include <stdlib.h>

#include "base/memory.h"
#include "base/random.h"
#include "base/sort.h"
#include "coupling/sheet_loads.h"
#include "granular/sheet_touches.h"
#include "particles/shares.h"

/* Spacings. A lattice's sites are half a spacing from a wall along it, with room for rounding. */
static const double touching_distance = 0.501;
static const double widest_gap = 1.3; /* in a stack of particles, and under it */
static const double deepest_overlap = 0.14;

/* Spacings, up to `reach`. */
static double clearance(const tl_granular *granular, size_t row, tl_vec3 shift, double reach)
{
    const tl_particles *particles = &granular->particles;
    const tl_surfaces walls =
        tl_surfaces_met_by(granular->surfaces, &granular->model->fluids[particles->fluid[row]]);
    const tl_vec3 point =
        tl_vec3_add_scaled(tl_particle_position(particles, row), shift, particles->spacing);
    return tl_surfaces_clearance(&walls, point, reach * particles->spacing).distance /
           particles->spacing;
}

/* Spacings, from the surface of any; at least `reach` if none is that near. */
static double sheet_clearance(const tl_granular *granular, size_t row, double reach)
{
    const tl_particles *particles = &granular->particles;
    return tl_sheets_clearance(granular->surfaces->sheets,
                               tl_fluid_filter(&granular->model->fluids[particles->fluid[row]]),
                               tl_particle_position(particles, row), reach * particles->spacing) /
           particles->spacing;
}

/* Returns whether it touches a wall. */
static bool seat(tl_granular *granular, size_t row)
{
    const double distance = clearance(granular, row, (tl_vec3){0, 0, 0}, 2 * touching_distance);
    const double gap = sheet_clearance(granular, row, 2 * touching_distance);
    const double least = tl_min(distance, gap < touching_distance ? gap - TL_SHEET_SKIN : gap);
    granular->radius[row] = least < touching_distance ? (float)tl_max(least, 0) : TL_USUAL_RADIUS;
    return distance < touching_distance;
}

void tl_granular_seat(tl_granular *granular, size_t first)
{
    for (size_t row = first; row < granular->particles.count; row++) {
        seat(granular, row);
    }
}

/* Of the nearest wall; in a corner, between the two. */
static tl_vec3 wall_normal(const tl_granular *granular, size_t row)
{
    tl_vec3 normal = {0, 0, 0};
    for (int axis = 0; axis < granular->particles.dimensions; axis++) {
        const tl_vec3 step = tl_vec3_scale(tl_vec3_axis(axis), 0.05);
        tl_vec3_set(&normal, axis,
                    clearance(granular, row, step, 1) -
                        clearance(granular, row, tl_vec3_scale(step, -1), 1));
    }
    return tl_vec3_scale(normal, 1 / tl_max(tl_vec3_length(normal), 1e-30));
}

/* Pa sideways, under `weight` from above: as in an elastic layer that cannot spread, or as much
 * more as keeps it from yielding. */
static double side_pressure(const tl_granular_def *def, double weight)
{
    const double root_third = sqrt(1.0 / 3);
    const double elastic = weight * def->poisson_ratio / (1 - def->poisson_ratio);
    const double active = (weight * (root_third - def->friction / 3) - def->cohesion) /
                          (root_third + 2 * def->friction / 3);
    return tl_max(elastic, active);
}

static void load_particle(tl_granular *granular, size_t row, int up, double weight)
{
    const size_t fluid = granular->particles.fluid[row];
    const tl_fluid_def *def = &granular->model->fluids[fluid];
    const tl_granular_material *material = &granular->materials[fluid];
    const double side = side_pressure(def->granular, weight);
    double pressures[3] = {side, side, side};
    pressures[up] = weight;
    if (seat(granular, row) && weight > 0) {
        const tl_vec3 normal = wall_normal(granular, row);
        const double upright = tl_vec3_at(normal, up) * tl_vec3_at(normal, up);
        const double load = side + upright * (weight - side);
        const double push = load / (def->density * granular->particles.spacing);
        for (int axis = 0; axis < granular->particles.dimensions && axis < 3; axis++) {
            const double along = tl_vec3_at(normal, axis);
            pressures[axis] -= granular->radius[row] * load * along * along;
            granular->pressing[axis][row] = granular->contact[axis][row] = (float)(push * along);
        }
        granular->radius[row] += (float)tl_min(push / material->spring, deepest_overlap);
    }
    const double mean = (pressures[0] + pressures[1] + pressures[2]) / 3;
    const double most = 0.2; /* of a strain; a softer solid sinks the rest of the way */
    granular->expansion[row] = (float)-tl_min(mean / material->bulk, most);
    granular->pressure[row] = -granular->expansion[row] * material->bulk;
    for (int axis = 0; axis < 3; axis++) {
        granular->shape[axis][row] =
            (float)tl_clamp((mean - pressures[axis]) / material->shear, -most, most);
    }
}

/* Spacings along an axis, against gravity. */
static double height_of(const tl_particles *particles, size_t row, int up, double sign)
{
    return sign * (double)particles->position[up][row] / TL_TICKS_A_SPACING;
}

/* The same for all rows whose stacks lie in one square of so many on a side. */
static uint64_t stack_of(const tl_particles *particles, size_t row, int up, double side)
{
    uint64_t key = 0;
    for (int axis = 0; axis < particles->dimensions; axis++) {
        /* The shift keeps lattices at whole and half spacings clear of the rounding. */
        const double cell = floor(floor(height_of(particles, row, axis, 1) + 0.123) / side);
        key = tl_mix_in(key, axis == up ? 0 : (uint64_t)(int64_t)cell);
    }
    return key;
}

/* Brings each stack of the rows from `first` on to one rank. */
static void deal_stacks(tl_particles *particles, size_t first, int up)
{
    uint32_t *homes = tl_resize(NULL, particles->count - first, sizeof *homes);
    for (size_t row = first; row < particles->count; row++) {
        homes[row - first] =
            (uint32_t)(stack_of(particles, row, up, 8) % (uint64_t)particles->ranks->count);
    }
    tl_particles_send(particles, first, homes);
    free(homes);
}

/* The rows in stacks, each from its top, with a key that tells the stacks apart. */
static void order_stacks(const tl_particles *particles, int up, double sign, uint32_t *rows,
                         uint64_t *keys, size_t count)
{
    for (size_t n = 0; n < count; n++) {
        keys[n] = tl_sort_key(-height_of(particles, rows[n], up, sign));
    }
    tl_sort_keyed(keys, rows, count);
    for (size_t n = 0; n < count; n++) {
        keys[n] = stack_of(particles, rows[n], up, 1);
    }
    tl_sort_keyed(keys, rows, count);
}

static void load_stack(tl_granular *granular, const uint32_t *rows, size_t count, int up,
                       double gravity)
{
    const tl_vec3 down = tl_vec3_scale(tl_vec3_axis(up), gravity < 0 ? -0.2 : 0.2);
    const double below = clearance(granular, rows[count - 1], down, widest_gap);
    const bool stands =
        below < clearance(granular, rows[count - 1], (tl_vec3){0, 0, 0}, widest_gap) - 0.05 &&
        below < widest_gap - 0.2;
    double weight = 0;
    for (size_t n = 0; n < count; n++) {
        const tl_fluid_def *def = &granular->model->fluids[granular->particles.fluid[rows[n]]];
        const double layer = def->density * granular->particles.spacing * fabs(gravity) *
                             tl_max(def->traits.gravity_scale, 0);
        const double borne = granular->borne[up] != NULL ? granular->borne[up][rows[n]] : 0;
        const double laden =
            layer + def->density * granular->particles.spacing * (gravity < 0 ? -borne : borne);
        load_particle(granular, rows[n], up, stands ? tl_max(weight + laden / 2, 0) : 0);
        weight += laden;
    }
}

void tl_granular_load(tl_granular *granular, size_t first, tl_vec3 gravity)
{
    tl_particles *particles = &granular->particles;
    int up = particles->dimensions - 1;
    for (int axis = 0; axis < particles->dimensions; axis++) {
        up = fabs(tl_vec3_at(gravity, axis)) > 1.8 * fabs(tl_vec3_at(gravity, up)) ? axis : up;
    }
    const double sign = tl_vec3_at(gravity, up) < 0 ? 1 : -1;
    const tl_model *model = granular->model;
    const double least = model->step / model->max_substeps;
    for (size_t fluid = 0; fluid < model->fluid_count; fluid++) {
        if (model->fluids[fluid].granular != NULL) {
            tl_granular_make_material(granular, fluid,
                                      tl_max(tl_granular_longest_substep(model, fluid), least), 1);
        }
    }
    if (particles->ranks != NULL) {
        deal_stacks(particles, first, up);
    }
    const size_t count = particles->count - first;
    uint32_t *rows = tl_particles_rows_by_id(particles, first, count);
    uint64_t *keys = tl_resize(NULL, count, sizeof *keys);
    order_stacks(particles, up, sign, rows, keys, count);
    for (size_t top = 0, end = 1; top < count; top = end++) {
        while (end < count && keys[end] == keys[top] &&
               height_of(particles, rows[end - 1], up, sign) <
                   height_of(particles, rows[end], up, sign) + widest_gap) {
            end++;
        }
        load_stack(granular, rows + top, end - top, up, tl_vec3_at(gravity, up));
    }
    free(rows);
    free(keys);
}
