#include "view/render/staging.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/random.h"
#include "view/mesh/waters.h"
#include "view/render/enclosure.h"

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
    double floor;        /* m; what is lower has fallen past everything */
    double body_floor;   /* m; the same for bodies, which may hang and swing */
    double largest_body; /* m; the diagonal of a solid that moves */
    tl_staging *staging;
    size_t tank;
    tl_quantities quantities;
    double *values; /* [2 * MOST_SHOTS * MOST_PARTICLES] of particles and vertices */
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
            return &shot->solids[i].look.shape;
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
    tl_shape shape = solid->look.shape;
    if (solid->id == staging->tank) {
        shape.thickness = staging->tank_walls;
    }
    return shape;
}

bool tl_staging_opens(const tl_staging *staging, const tl_shot_solid *solid)
{
    for (size_t i = 0; i < staging->opened_count; i++) {
        if (staging->opened[i] == solid->id) {
            return true;
        }
    }
    return false;
}

/* With a container's walls, and nothing for a plane. */
static tl_bounds solid_bounds(const tl_recorded_shape *look, int dimensions)
{
    const tl_shape *shape = &look->shape;
    if (shape->type != TL_SHAPE_CONTAINER) {
        return shape->type == TL_SHAPE_PLANE ? NOWHERE : tl_look_bounds(look, dimensions);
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
            if (isfinite(shot->particles[index].value) &&
                found->quantities.deformables != TL_QUANTITY_STRETCH) {
                found->values[found->value_count++] = shot->particles[index].value;
            }
        }
    }
}

/* Around the sample's points, without the `skipped` at each end of each axis. */
static tl_bounds bulk_bounds(const survey *found, int dimensions, size_t skipped)
{
    const size_t count = found->point_count;
    double *sorted = tl_allocate(count, sizeof *sorted);
    tl_bounds bulk = {0};
    for (int axis = 0; axis < dimensions; axis++) {
        for (size_t i = 0; i < count; i++) {
            sorted[i] = tl_vec3_at(found->points[i], axis);
        }
        tl_sort_values(sorted, count);
        tl_vec3_set(&bulk.min, axis, sorted[skipped]);
        tl_vec3_set(&bulk.max, axis, sorted[count - 1 - skipped]);
    }
    free(sorted);
    return bulk;
}

/* Around the bulk of the particles and those near it. */
static tl_bounds action_bounds(const survey *found, const tl_shot *shot)
{
    const size_t count = found->point_count;
    if (count == 0) {
        return NOWHERE;
    }
    tl_bounds bulk =
        bulk_bounds(found, shot->dimensions, count < 8 ? 0 : (size_t)ceil(STRAYS * (double)count));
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

/* Nowhere, unless it moves and has not fallen past everything. */
static tl_bounds moving_bounds(const survey *found, const tl_shot_solid *solid, int dimensions)
{
    const tl_bounds bounds =
        solid->color != TL_FIXED_COLOR ? solid_bounds(&solid->look, dimensions) : NOWHERE;
    return tl_vec3_at(bounds.max, dimensions - 1) >= found->body_floor ? bounds : NOWHERE;
}

static tl_vec3 middle_of(tl_bounds bounds)
{
    return tl_vec3_scale(tl_vec3_add(bounds.min, bounds.max), 0.5);
}

/* The middles of solids of dynamic bodies; of more than there is room for, any one may stay. */
static void sample_bodies(survey *found, const tl_shot *shot)
{
    size_t seen = 0;
    for (size_t i = 0; i < shot->solid_count; i++) {
        const tl_bounds bounds = moving_bounds(found, &shot->solids[i], shot->dimensions);
        if (shot->solids[i].color < TL_FREE_COLORS && !is_empty(bounds)) {
            const size_t slot = seen < MOST_PARTICLES ? seen : tl_mix(seen) % (seen + 1);
            if (slot < MOST_PARTICLES) {
                found->points[slot] = middle_of(bounds);
            }
            seen++;
        }
    }
    found->point_count = tl_least(seen, MOST_PARTICLES);
}

/* Around the driven bodies, the bulk of the others, those near it, and their joints. */
static void frame_bodies(survey *found, const tl_shot *shot)
{
    const size_t count = found->point_count;
    const tl_bounds bulk =
        count > 0 ? bulk_bounds(found, shot->dimensions, (size_t)(STRAYS * (double)count))
                  : NOWHERE;
    const tl_bounds near = tl_bounds_widen(bulk, 0.3 * diagonal(bulk));
    for (size_t i = 0; i < shot->solid_count; i++) {
        const tl_bounds bounds = moving_bounds(found, &shot->solids[i], shot->dimensions);
        if (!is_empty(bounds) && shot->solids[i].id == found->tank) {
            tl_recorded_shape look = shot->solids[i].look;
            look.shape.thickness = choose_walls(&look.shape, shot);
            found->action = tl_bounds_join(found->action, solid_bounds(&look, shot->dimensions));
        } else if (!is_empty(bounds) &&
                   (shot->solids[i].color == TL_DRIVEN_COLOR || tl_bounds_overlap(near, bounds))) {
            found->action = tl_bounds_join(found->action, bounds);
            found->largest_body = tl_max(found->largest_body, diagonal(bounds));
        }
    }
    for (size_t i = 0; i < shot->link_count; i++) {
        const tl_bounds link = tl_bounds_of(shot->links[i].ends, 2);
        if (tl_bounds_overlap(link, found->action)) {
            found->action = tl_bounds_join(found->action, link);
        }
    }
}

/* What hangs whole from pins is framed however far down it reaches. */
static double floor_of(const survey *found, const tl_drape *drape)
{
    const bool whole = !(drape->source->mesh->first_tear <= drape->time);
    return drape->source->pin_count > 0 && whole ? -HUGE_VAL : found->body_floor;
}

static tl_bounds drape_bounds(const survey *found, const tl_drape *drape, int dimensions)
{
    const double floor = floor_of(found, drape);
    tl_bounds bounds = NOWHERE;
    for (size_t i = 0; i < drape->mesh.vertex_count && drape->present; i++) {
        const tl_vec3 point = drape->mesh.vertices[i];
        if (tl_vec3_at(point, dimensions - 1) >= floor) {
            bounds = tl_bounds_join(bounds, (tl_bounds){point, point});
        }
    }
    return tl_bounds_widen(bounds, drape->source->radius);
}

/* An even share of each deformable's vertices. */
static void sample_drapes(survey *found, const tl_shot *shot)
{
    const size_t share = tl_most(MOST_PARTICLES / tl_most(shot->drape_count, 1), 1);
    found->point_count = 0;
    for (size_t i = 0; i < tl_least(shot->drape_count, MOST_PARTICLES); i++) {
        const tl_shot_drape *shown = &shot->drapes[i];
        const size_t total = shown->drape.present ? shown->drape.mesh.vertex_count : 0;
        const size_t count = tl_least(total, share);
        for (size_t k = 0; k < count; k++) {
            const size_t first = k * total / count;
            const size_t index = first + tl_mix(k) % ((k + 1) * total / count - first);
            found->points[found->point_count++] = shown->drape.mesh.vertices[index];
            if (shown->values != NULL) {
                found->values[found->value_count++] = shown->values[index];
            }
        }
    }
}

/* Below the solids and the liquid at the run's start, unless a slope leads further. */
static void find_floors(survey *found, const tl_shot *start, tl_bounds liquid)
{
    tl_bounds all = liquid;
    double lowest = INFINITY;
    bool held = false;
    for (size_t i = 0; i < start->solid_count; i++) {
        const tl_shape *shape = &start->solids[i].look.shape;
        if (tl_shape_is_ground(shape, start->dimensions)) {
            lowest = tl_min(lowest, tl_vec3_at(shape->pose.position, start->dimensions - 1));
        } else if (shape->type == TL_SHAPE_PLANE) {
            return;
        }
        all = tl_bounds_join(all, solid_bounds(&start->solids[i].look, start->dimensions));
        held |= start->solids[i].color >= TL_FREE_COLORS;
    }
    for (size_t i = 0; i < start->drape_count; i++) {
        all = tl_bounds_join(all, drape_bounds(found, &start->drapes[i].drape, start->dimensions));
        held |= start->drapes[i].drape.source->pin_count > 0;
    }
    lowest = tl_min(lowest, tl_vec3_at(all.min, start->dimensions - 1));
    if (held) {
        found->floor = lowest - 0.25 * diagonal(all);
        found->body_floor = lowest - 1.25 * diagonal(all);
    }
}

/* The largest container, unless it may stand on something. */
static size_t find_tank(const tl_shot *shot)
{
    const int up = shot->dimensions - 1;
    const tl_shot_solid *tank = NULL;
    for (size_t i = 0; i < shot->solid_count; i++) {
        const tl_shot_solid *solid = &shot->solids[i];
        if (solid->look.shape.type == TL_SHAPE_CONTAINER && solid->color >= TL_FREE_COLORS &&
            (!tank ||
             tl_vec3_length(solid->look.shape.size) > tl_vec3_length(tank->look.shape.size))) {
            tank = solid;
        }
    }
    if (tank == NULL) {
        return SIZE_MAX;
    }
    const double bed = tl_vec3_at(tl_region_bounds(&tank->look.shape, shot->dimensions).min, up);
    for (size_t i = 0; i < shot->solid_count; i++) {
        const tl_shape *shape = &shot->solids[i].look.shape;
        const tl_vec3 top = shape->type == TL_SHAPE_PLANE
                                ? shape->pose.position
                                : solid_bounds(&shot->solids[i].look, shot->dimensions).max;
        if (tl_vec3_at(top, up) < bed - tank->look.shape.thickness / 2) {
            return SIZE_MAX;
        }
    }
    return tank->id;
}

/* Whether nearly all the points are in the container or above its opening. */
static bool keeps_sample(const survey *found, const tl_shot *shot, const tl_shape *container)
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

static void check_tank(survey *found, const tl_shot *shot)
{
    for (size_t i = 0; i < shot->solid_count; i++) {
        if (shot->solids[i].id == found->tank &&
            !keeps_sample(found, shot, &shot->solids[i].look.shape)) {
            found->tank = SIZE_MAX;
        }
    }
}

static void find_enclosures(const survey *found, const tl_shot *shot)
{
    tl_staging *staging = found->staging;
    for (size_t i = 0; i < shot->solid_count && staging->opened_count < TL_MOST_OPENED; i++) {
        const tl_shot_solid *solid = &shot->solids[i];
        if (solid->color >= TL_FREE_COLORS && !tl_staging_opens(staging, solid) &&
            tl_solid_encloses(solid, found->points, found->point_count)) {
            staging->opened[staging->opened_count++] = solid->id;
        }
    }
}

/* What the sample says of the things that hold it. */
static void check_holders(survey *found, const tl_shot *shot)
{
    check_tank(found, shot);
    if (shot->dimensions == 3) {
        find_enclosures(found, shot);
    }
}

static void look_at_shot(survey *found, const tl_shot *shot)
{
    sample_particles(found, shot);
    found->action = tl_bounds_join(found->action, action_bounds(found, shot));
    check_holders(found, shot);
    for (size_t i = 0; i < shot->drape_count; i++) {
        found->action = tl_bounds_join(
            found->action, drape_bounds(found, &shot->drapes[i].drape, shot->dimensions));
    }
    sample_drapes(found, shot);
    check_holders(found, shot);
    sample_bodies(found, shot);
    frame_bodies(found, shot);
    check_holders(found, shot);
}

/* The action, whole solids within `reach` of its diagonals, and the nearby part of others. */
static tl_bounds frame_solids(const survey *found, const tl_shot *shot, double reach)
{
    const tl_bounds action = found->action;
    const double size =
        tl_max(tl_max(diagonal(action), 20 * shot->spacing), 4 * found->largest_body);
    const tl_bounds far = tl_bounds_widen(action, reach * size);
    const tl_bounds near = tl_bounds_widen(action, tl_max(0.15 * size, 2 * found->largest_body));
    tl_bounds bounds = action;
    for (size_t i = 0; i < shot->solid_count; i++) {
        tl_recorded_shape look = shot->solids[i].look;
        look.shape = tl_staging_shape(found->staging, &shot->solids[i]);
        if (shot->solids[i].color == TL_FIXED_COLOR) {
            const tl_bounds solid = solid_bounds(&look, shot->dimensions);
            const bool whole = is_empty(action) || holds(far, solid);
            bounds = tl_bounds_join(bounds, whole ? solid : common_part(solid, near));
        }
    }
    if (diagonal(bounds) < 2 * found->largest_body && shot->particle_count == 0) {
        bounds = tl_bounds_widen(bounds, 0.25 * found->largest_body);
    }
    if (is_empty(bounds) || !(diagonal(bounds) > 1e-12 && diagonal(bounds) < 1e30)) {
        const tl_vec3 spot =
            shot->solid_count > 0 ? shot->solids[0].look.shape.pose.position : shot->origin;
        return tl_bounds_widen((tl_bounds){spot, spot}, 1);
    }
    return bounds;
}

/* Takes in the nearest point of each plane within `reach` diagonals. */
static tl_bounds frame_planes(const tl_staging *staging, const tl_shot *shot, tl_bounds bounds,
                              double reach)
{
    const tl_vec3 middle = middle_of(bounds);
    const double limit = reach * diagonal(bounds);
    const double margin = 0.05 * diagonal(bounds);
    bool has_slope = false;
    for (size_t i = 0; i < shot->solid_count; i++) {
        const tl_shape *plane = &shot->solids[i].look.shape;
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

/* A tank already holds its water. */
static tl_status frame_waters(const tl_footage *footage, const tl_shot *shot, const survey *found,
                              tl_error *error)
{
    tl_bounds *bounds = &found->staging->bounds;
    if (footage->water_count > 0 && is_empty(found->action) && shot->solid_count == 0) {
        *bounds = NOWHERE;
    }
    for (size_t id = 0; id < footage->water_count && found->tank == SIZE_MAX; id++) {
        TL_TRY(tl_water_frame(footage->recording, id, *bounds, bounds, error));
    }
    if (!(diagonal(*bounds) > 1e-12)) {
        *bounds = tl_bounds_widen((tl_bounds){shot->origin, shot->origin}, 1);
    }
    return TL_OK;
}

static tl_quantity first_choice(const tl_footage *footage, tl_coloring coloring)
{
    if (coloring.has_quantity) {
        return coloring.quantity;
    }
    const bool has_speed = (footage->fields & 1U << TL_PARTICLE_VELOCITY) != 0;
    const bool one_liquid = footage->fluid_count < 2 && footage->solid_count == 0;
    return (has_speed && one_liquid) || coloring.has_range ? TL_QUANTITY_SPEED : TL_QUANTITY_FLUID;
}

/* Deformables keep their own colours unless a quantity that they have is asked for. */
static tl_quantities choose_quantities(const tl_footage *footage, tl_coloring coloring)
{
    const tl_quantity quantity = first_choice(footage, coloring);
    if (quantity == TL_QUANTITY_STRETCH) {
        return (tl_quantities){TL_QUANTITY_FLUID, quantity};
    }
    const bool asked = coloring.has_quantity || (coloring.has_range && footage->fluid_count == 0);
    return (tl_quantities){quantity,
                           asked && quantity == TL_QUANTITY_SPEED ? quantity : TL_QUANTITY_FLUID};
}

static void fit_legend(const survey *found, tl_quantity quantity, tl_coloring coloring,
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

static void choose_colors(const survey *found, tl_coloring coloring, tl_staging *staging)
{
    const tl_quantities quantities = found->quantities;
    const bool tinted = quantities.deformables != TL_QUANTITY_FLUID;
    tl_legend_fit(&staging->legend, TL_QUANTITY_FLUID, NULL, 0);
    staging->tints = staging->legend;
    fit_legend(found, tinted ? quantities.deformables : quantities.particles, coloring,
               tinted ? &staging->tints : &staging->legend);
    if (tinted && quantities.particles == quantities.deformables) {
        staging->legend = staging->tints;
    }
}

static tl_status survey_shots(const tl_footage *footage, const size_t *shots, size_t count,
                              survey *found, tl_shot *shot, tl_error *error)
{
    const tl_quantities plain = {TL_QUANTITY_FLUID, TL_QUANTITY_FLUID};
    TL_TRY(tl_footage_load(footage, 0, plain, shot, error));
    sample_particles(found, shot);
    find_floors(found, shot, action_bounds(found, shot));
    found->tank = find_tank(shot);
    found->value_count = 0;
    const size_t looks = count < MOST_SHOTS ? count : MOST_SHOTS;
    for (size_t i = 0; i < looks; i++) {
        TL_TRY(tl_footage_load(footage, shots[tl_spread(i, looks, count)], found->quantities, shot,
                               error));
        look_at_shot(found, shot);
    }
    return TL_OK;
}

tl_status tl_staging_plan(const tl_footage *footage, const size_t *shots, size_t count,
                          tl_coloring coloring, tl_staging *staging, tl_error *error)
{
    survey found = {.action = NOWHERE,
                    .floor = -INFINITY,
                    .body_floor = -INFINITY,
                    .staging = staging,
                    .quantities = choose_quantities(footage, coloring),
                    .values = tl_allocate((size_t)2 * MOST_SHOTS * MOST_PARTICLES, sizeof(double)),
                    .points = tl_allocate(MOST_PARTICLES, sizeof(tl_vec3))};
    *staging = (tl_staging){0};
    tl_shot shot = {0};
    tl_status status = survey_shots(footage, shots, count, &found, &shot, error);
    if (status == TL_OK) {
        /* Before anything has moved, the solids say most about where the action will be. */
        const double reach = shots[count - 1] == 0 ? 20 : 3;
        staging->tank = found.tank;
        const tl_shape *tank = tl_staging_tank(staging, &shot);
        staging->tank_walls = tank != NULL ? choose_walls(tank, &shot) : 0;
        staging->bounds = frame_solids(&found, &shot, reach);
        status = frame_waters(footage, &shot, &found, error);
        staging->bounds = frame_planes(staging, &shot, staging->bounds, reach);
        choose_colors(&found, coloring, staging);
        tl_legend_dress(&staging->legend, footage);
    }
    tl_shot_free(&shot);
    free(found.values);
    free(found.points);
    return status;
}
