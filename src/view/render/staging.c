#include "view/render/staging.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/random.h"

enum {
    MOST_SHOTS = 24,
    MOST_PARTICLES = 4096 /* of a shot */
};

static const tl_bounds NOWHERE = {{INFINITY, INFINITY, INFINITY},
                                  {-INFINITY, -INFINITY, -INFINITY}};

/* The share of the particles at each end of an axis that may be strays. */
static const double STRAYS = 0.02;

/* What is learnt from the shots, one after another. */
typedef struct survey {
    tl_bounds action;
    double floor; /* m; what is lower has fallen past everything */
    size_t tank;
    double *values; /* [MOST_SHOTS * MOST_PARTICLES] */
    size_t value_count;
    tl_vec3 *points; /* [MOST_PARTICLES] the present shot's sample */
    size_t point_count;
} survey;

static bool is_empty(tl_bounds bounds)
{
    return !(bounds.min.x <= bounds.max.x && bounds.min.y <= bounds.max.y &&
             bounds.min.z <= bounds.max.z);
}

static double diagonal(tl_bounds bounds)
{
    return is_empty(bounds) ? 0 : tl_vec3_length(tl_vec3_sub(bounds.max, bounds.min));
}

static tl_bounds common_part(tl_bounds a, tl_bounds b)
{
    const tl_bounds part = {tl_vec3_max(a.min, b.min), tl_vec3_min(a.max, b.max)};
    return is_empty(part) ? NOWHERE : part;
}

static bool holds(tl_bounds outer, tl_bounds inner)
{
    return outer.min.x <= inner.min.x && outer.min.y <= inner.min.y && outer.min.z <= inner.min.z &&
           outer.max.x >= inner.max.x && outer.max.y >= inner.max.y && outer.max.z >= inner.max.z;
}

bool tl_shape_is_ground(const tl_shape *shape, int dimensions)
{
    return shape->type == TL_SHAPE_PLANE &&
           tl_vec3_at(tl_quat_rotate(shape->pose.rotation, shape->normal), dimensions - 1) > 0.9999;
}

const tl_shape *tl_staging_tank(const tl_staging *staging, const tl_shot *shot)
{
    for (size_t i = 0; i < shot->solid_count; i++) {
        if (shot->solids[i].id == staging->tank) {
            return &shot->solids[i].shape;
        }
    }
    return NULL;
}

/* Thin, also for a long flume, but enough to hide what particles overlap them by. */
static double choose_walls(const tl_shape *tank, const tl_shot *shot)
{
    const double height = tl_vec3_at(tank->size, shot->dimensions - 1);
    return tl_max(tl_min(0.008 * tl_vec3_length(tank->size), 0.05 * height), 0.2 * shot->spacing);
}

tl_shape tl_staging_shape(const tl_staging *staging, const tl_shot_solid *solid)
{
    tl_shape shape = solid->shape;
    if (solid->id == staging->tank) {
        shape.thickness = staging->tank_walls;
    }
    return shape;
}

/* With a container's walls, and nothing for a plane. */
static tl_bounds solid_bounds(const tl_shape *shape, int dimensions)
{
    if (shape->type != TL_SHAPE_CONTAINER) {
        return shape->type == TL_SHAPE_PLANE ? NOWHERE : tl_region_bounds(shape, dimensions);
    }
    tl_shape walls[TL_MOST_CONTAINER_WALLS];
    const int count = tl_container_walls(shape, dimensions, walls);
    tl_bounds bounds = NOWHERE;
    for (int i = 0; i < count; i++) {
        bounds = tl_bounds_join(bounds, tl_region_bounds(&walls[i], dimensions));
    }
    return bounds;
}

/* One particle at random from each of many equal runs: an even stride could follow a lattice. */
static void sample_particles(survey *found, const tl_shot *shot)
{
    const size_t total = shot->particle_count;
    const size_t count = total < MOST_PARTICLES ? total : MOST_PARTICLES;
    found->point_count = 0;
    for (size_t i = 0; i < count; i++) {
        const size_t first = i * total / count;
        const size_t index = first + tl_mix(i) % ((i + 1) * total / count - first);
        const tl_vec3 point = tl_shot_position(shot, index);
        if (tl_vec3_at(point, shot->dimensions - 1) >= found->floor) {
            found->points[found->point_count++] = point;
            if (isfinite(shot->particles[index].value)) {
                found->values[found->value_count++] = shot->particles[index].value;
            }
        }
    }
}

/* Around the bulk of the particles and those near it. */
static tl_bounds action_bounds(const survey *found, const tl_shot *shot)
{
    const size_t count = found->point_count;
    if (count == 0) {
        return NOWHERE;
    }
    const size_t skipped = count < 8 ? 0 : (size_t)ceil(STRAYS * (double)count);
    double *sorted = tl_allocate(count, sizeof *sorted);
    tl_bounds bulk = {0};
    for (int axis = 0; axis < shot->dimensions; axis++) {
        for (size_t i = 0; i < count; i++) {
            sorted[i] = tl_vec3_at(found->points[i], axis);
        }
        tl_sort_values(sorted, count);
        tl_vec3_set(&bulk.min, axis, sorted[skipped]);
        tl_vec3_set(&bulk.max, axis, sorted[count - 1 - skipped]);
    }
    free(sorted);
    const tl_bounds near = tl_bounds_widen(bulk, 0.3 * diagonal(bulk) + 4 * shot->spacing);
    for (size_t i = 0; i < shot->particle_count; i++) {
        const tl_vec3 point = tl_shot_position(shot, i);
        const tl_bounds spot = {point, point};
        if (holds(near, spot) && tl_vec3_at(point, shot->dimensions - 1) >= found->floor) {
            bulk = tl_bounds_join(bulk, spot);
        }
    }
    return tl_bounds_widen(bulk, shot->spacing / 2);
}

/* A little below the solids and the liquid at the run's start, unless a slope leads further. */
static double find_floor(const tl_shot *start, tl_bounds liquid)
{
    tl_bounds all = liquid;
    double lowest = INFINITY;
    for (size_t i = 0; i < start->solid_count; i++) {
        const tl_shape *shape = &start->solids[i].shape;
        if (tl_shape_is_ground(shape, start->dimensions)) {
            lowest = tl_min(lowest, tl_vec3_at(shape->pose.position, start->dimensions - 1));
        } else if (shape->type == TL_SHAPE_PLANE) {
            return -INFINITY;
        }
        all = tl_bounds_join(all, solid_bounds(shape, start->dimensions));
    }
    lowest = tl_min(lowest, tl_vec3_at(all.min, start->dimensions - 1));
    return start->solid_count > 0 ? lowest - 0.25 * diagonal(all) : -INFINITY;
}

/* The largest container, unless it may stand on something. */
static size_t find_tank(const tl_shot *shot)
{
    const int up = shot->dimensions - 1;
    const tl_shot_solid *tank = NULL;
    for (size_t i = 0; i < shot->solid_count; i++) {
        const tl_shot_solid *solid = &shot->solids[i];
        if (solid->shape.type == TL_SHAPE_CONTAINER &&
            (!tank || tl_vec3_length(solid->shape.size) > tl_vec3_length(tank->shape.size))) {
            tank = solid;
        }
    }
    if (tank == NULL) {
        return SIZE_MAX;
    }
    const double bed = tl_vec3_at(tl_region_bounds(&tank->shape, shot->dimensions).min, up);
    for (size_t i = 0; i < shot->solid_count; i++) {
        const tl_shape *shape = &shot->solids[i].shape;
        const tl_vec3 top = shape->type == TL_SHAPE_PLANE
                                ? shape->pose.position
                                : solid_bounds(shape, shot->dimensions).max;
        if (tl_vec3_at(top, up) < bed - tank->shape.thickness / 2) {
            return SIZE_MAX;
        }
    }
    return tank->id;
}

/* Whether nearly all the particles are in the container or above its opening. */
static bool keeps_liquid(const survey *found, const tl_shot *shot, const tl_shape *container)
{
    const int up = shot->dimensions - 1;
    const tl_vec3 half = tl_vec3_scale(container->size, 0.5);
    tl_bounds inside =
        tl_bounds_widen((tl_bounds){tl_vec3_scale(half, -1), half}, shot->spacing / 4);
    if (!container->lid) {
        tl_vec3_set(&inside.max, up, INFINITY);
    }
    size_t outside = 0;
    for (size_t i = 0; i < found->point_count; i++) {
        const tl_vec3 point = tl_pose_unapply(container->pose, found->points[i]);
        outside += !holds(inside, (tl_bounds){point, point});
    }
    return 200 * outside <= found->point_count;
}

static void look_at_shot(survey *found, const tl_shot *shot)
{
    sample_particles(found, shot);
    found->action = tl_bounds_join(found->action, action_bounds(found, shot));
    for (size_t i = 0; i < shot->solid_count; i++) {
        if (shot->solids[i].id == found->tank &&
            !keeps_liquid(found, shot, &shot->solids[i].shape)) {
            found->tank = SIZE_MAX;
        }
    }
}

/* The action, whole solids within `reach` of its diagonals, and the nearby part of others. */
static tl_bounds frame_solids(const tl_staging *staging, const tl_shot *shot, tl_bounds action,
                              double reach)
{
    const double size = tl_max(diagonal(action), 20 * shot->spacing);
    const tl_bounds far = tl_bounds_widen(action, reach * size);
    const tl_bounds near = tl_bounds_widen(action, 0.15 * size);
    tl_bounds bounds = action;
    for (size_t i = 0; i < shot->solid_count; i++) {
        const tl_shape shape = tl_staging_shape(staging, &shot->solids[i]);
        const tl_bounds solid = solid_bounds(&shape, shot->dimensions);
        const bool whole = is_empty(action) || holds(far, solid);
        bounds = tl_bounds_join(bounds, whole ? solid : common_part(solid, near));
    }
    if (is_empty(bounds) || !(diagonal(bounds) > 1e-12 && diagonal(bounds) < 1e30)) {
        const tl_vec3 spot =
            shot->solid_count > 0 ? shot->solids[0].shape.pose.position : shot->origin;
        return tl_bounds_widen((tl_bounds){spot, spot}, 1);
    }
    return bounds;
}

/* Takes in the nearest point of each plane within `reach` diagonals. */
static tl_bounds frame_planes(const tl_staging *staging, const tl_shot *shot, tl_bounds bounds,
                              double reach)
{
    const tl_vec3 middle = tl_vec3_scale(tl_vec3_add(bounds.min, bounds.max), 0.5);
    const double limit = reach * diagonal(bounds);
    const double margin = 0.05 * diagonal(bounds);
    bool has_slope = false;
    for (size_t i = 0; i < shot->solid_count; i++) {
        const tl_shape *plane = &shot->solids[i].shape;
        if (plane->type == TL_SHAPE_PLANE) {
            const tl_vec3 normal = tl_quat_rotate(plane->pose.rotation, plane->normal);
            const double height = tl_vec3_dot(normal, tl_vec3_sub(middle, plane->pose.position));
            const tl_vec3 foot = tl_vec3_add_scaled(middle, normal, -height);
            bounds =
                fabs(height) < limit ? tl_bounds_join(bounds, (tl_bounds){foot, foot}) : bounds;
            has_slope |= !tl_shape_is_ground(plane, shot->dimensions);
        }
    }
    /* Without a tank to end it, a slope is drawn to the bounds, and should outreach the action. */
    return has_slope && staging->tank == SIZE_MAX ? tl_bounds_widen(bounds, margin) : bounds;
}

static tl_quantity first_choice(const tl_footage *footage, tl_coloring coloring)
{
    if (coloring.has_quantity) {
        return coloring.quantity;
    }
    const bool has_speed = (footage->fields & 1U << TL_PARTICLE_VELOCITY) != 0;
    return (has_speed && footage->fluid_count < 2) || coloring.has_range ? TL_QUANTITY_SPEED
                                                                         : TL_QUANTITY_FLUID;
}

static void choose_colors(const survey *found, tl_quantity quantity, tl_coloring coloring,
                          tl_legend *legend)
{
    const size_t count = found->value_count;
    tl_legend_fit(legend, quantity, found->values, count);
    if (coloring.has_range) {
        tl_legend_set_range(legend, coloring.low, coloring.high, found->values, count);
    } else if (!coloring.has_quantity && (count == 0 || found->values[count - 1] == 0)) {
        tl_legend_fit(legend, TL_QUANTITY_FLUID, found->values, count);
    }
}

static tl_status survey_shots(const tl_footage *footage, const size_t *shots, size_t count,
                              tl_quantity quantity, survey *found, tl_shot *shot, tl_error *error)
{
    TL_TRY(tl_footage_load(footage, 0, TL_QUANTITY_FLUID, shot, error));
    sample_particles(found, shot);
    found->floor = find_floor(shot, action_bounds(found, shot));
    found->tank = find_tank(shot);
    found->value_count = 0;
    const size_t looks = count < MOST_SHOTS ? count : MOST_SHOTS;
    for (size_t i = 0; i < looks; i++) {
        TL_TRY(tl_footage_load(footage, shots[tl_spread(i, looks, count)], quantity, shot, error));
        look_at_shot(found, shot);
    }
    return TL_OK;
}

tl_status tl_staging_plan(const tl_footage *footage, const size_t *shots, size_t count,
                          tl_coloring coloring, tl_staging *staging, tl_error *error)
{
    survey found = {.action = NOWHERE,
                    .floor = -INFINITY,
                    .values = tl_allocate((size_t)MOST_SHOTS * MOST_PARTICLES, sizeof(double)),
                    .points = tl_allocate(MOST_PARTICLES, sizeof(tl_vec3))};
    tl_shot shot = {0};
    const tl_quantity quantity = first_choice(footage, coloring);
    const tl_status status = survey_shots(footage, shots, count, quantity, &found, &shot, error);
    if (status == TL_OK) {
        /* Before anything has moved, the solids say most about where the action will be. */
        const double reach = shots[count - 1] == 0 ? 20 : 3;
        staging->tank = found.tank;
        const tl_shape *tank = tl_staging_tank(staging, &shot);
        staging->tank_walls = tank != NULL ? choose_walls(tank, &shot) : 0;
        staging->bounds = frame_solids(staging, &shot, found.action, reach);
        staging->bounds = frame_planes(staging, &shot, staging->bounds, reach);
        choose_colors(&found, quantity, coloring, &staging->legend);
    }
    tl_shot_free(&shot);
    free(found.values);
    free(found.points);
    return status;
}
