/* Looks through a sample of the shots: where the action is, what holds it, and the values. */
#include <stdlib.h>

#include "base/memory.h"
#include "base/random.h"
#include "view/render/enclosure.h"
#include "view/render/staging.h"
#include "view/render/staging_parts.h"

/* The share of the particles at each end of an axis that may be strays. */
static const double STRAYS = 0.02;

double tl_staging_choose_walls(const tl_shape *tank, const tl_shot *shot)
{
    const double height = tl_vec3_at(tank->size, shot->dimensions - 1);
    return tl_max(tl_min(0.008 * tl_vec3_length(tank->size), 0.05 * height), 0.2 * shot->spacing);
}

tl_bounds tl_staged_solid_bounds(const tl_recorded_shape *look, int dimensions)
{
    const tl_shape *shape = &look->shape;
    if (shape->type != TL_SHAPE_CONTAINER) {
        return shape->type == TL_SHAPE_PLANE ? TL_NOWHERE : tl_look_bounds(look, dimensions);
    }
    tl_shape walls[TL_MOST_CONTAINER_WALLS];
    const int count = tl_container_walls(shape, dimensions, walls);
    tl_bounds bounds = TL_NOWHERE;
    for (int i = 0; i < count; i++) {
        bounds = tl_bounds_join(bounds, tl_region_bounds(&walls[i], dimensions));
    }
    return bounds;
}

/* One particle at random from each of many equal runs: an even stride could follow a lattice. */
static void sample_particles(tl_shot_survey *found, const tl_shot *shot)
{
    const size_t total = shot->particle_count;
    const size_t count = total < TL_SURVEYED_PARTICLES ? total : TL_SURVEYED_PARTICLES;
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
static tl_bounds bulk_bounds(const tl_shot_survey *found, int dimensions, size_t skipped)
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
static tl_bounds action_bounds(const tl_shot_survey *found, const tl_shot *shot)
{
    const size_t count = found->point_count;
    if (count == 0) {
        return TL_NOWHERE;
    }
    tl_bounds bulk =
        bulk_bounds(found, shot->dimensions, count < 8 ? 0 : (size_t)ceil(STRAYS * (double)count));
    const tl_bounds near =
        tl_bounds_widen(bulk, 0.3 * tl_staged_diagonal(bulk) + 4 * shot->spacing);
    for (size_t i = 0; i < shot->particle_count; i++) {
        const tl_vec3 point = tl_shot_position(shot, i);
        const tl_bounds spot = {point, point};
        if (tl_staged_holds(near, spot) &&
            tl_vec3_at(point, shot->dimensions - 1) >= found->floor) {
            bulk = tl_bounds_join(bulk, spot);
        }
    }
    return tl_bounds_widen(bulk, shot->spacing / 2);
}

/* Nowhere, unless it moves and has not fallen past everything. */
static tl_bounds moving_bounds(const tl_shot_survey *found, const tl_shot_solid *solid,
                               int dimensions)
{
    const tl_bounds bounds = solid->color != TL_FIXED_COLOR
                                 ? tl_staged_solid_bounds(&solid->look, dimensions)
                                 : TL_NOWHERE;
    return tl_vec3_at(bounds.max, dimensions - 1) >= found->body_floor ? bounds : TL_NOWHERE;
}

/* The middles of solids of dynamic bodies; of more than there is room for, any one may stay. */
static void sample_bodies(tl_shot_survey *found, const tl_shot *shot)
{
    size_t seen = 0;
    for (size_t i = 0; i < shot->solid_count; i++) {
        const tl_bounds bounds = moving_bounds(found, &shot->solids[i], shot->dimensions);
        if (shot->solids[i].color < TL_FREE_COLORS && !tl_staged_is_empty(bounds)) {
            const size_t slot = seen < TL_SURVEYED_PARTICLES ? seen : tl_mix(seen) % (seen + 1);
            if (slot < TL_SURVEYED_PARTICLES) {
                found->points[slot] = tl_staged_middle(bounds);
            }
            seen++;
        }
    }
    found->point_count = tl_least(seen, TL_SURVEYED_PARTICLES);
}

/* Around the driven bodies, the bulk of the others, those near it, and their joints. */
static void frame_bodies(tl_shot_survey *found, const tl_shot *shot)
{
    const size_t count = found->point_count;
    const tl_bounds bulk =
        count > 0 ? bulk_bounds(found, shot->dimensions, (size_t)(STRAYS * (double)count))
                  : TL_NOWHERE;
    const tl_bounds near = tl_bounds_widen(bulk, 0.3 * tl_staged_diagonal(bulk));
    for (size_t i = 0; i < shot->solid_count; i++) {
        const tl_bounds bounds = moving_bounds(found, &shot->solids[i], shot->dimensions);
        if (!tl_staged_is_empty(bounds) && shot->solids[i].id == found->tank) {
            tl_recorded_shape look = shot->solids[i].look;
            look.shape.thickness = tl_staging_choose_walls(&look.shape, shot);
            found->action =
                tl_bounds_join(found->action, tl_staged_solid_bounds(&look, shot->dimensions));
        } else if (!tl_staged_is_empty(bounds) &&
                   (shot->solids[i].color == TL_DRIVEN_COLOR || tl_bounds_overlap(near, bounds))) {
            found->action = tl_bounds_join(found->action, bounds);
            found->largest_body = tl_max(found->largest_body, tl_staged_diagonal(bounds));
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
static double floor_of(const tl_shot_survey *found, const tl_drape *drape)
{
    const bool whole = !(drape->source->mesh->first_tear <= drape->time);
    return drape->source->pin_count > 0 && whole ? -HUGE_VAL : found->body_floor;
}

static tl_bounds drape_bounds(const tl_shot_survey *found, const tl_drape *drape, int dimensions)
{
    const double floor = floor_of(found, drape);
    tl_bounds bounds = TL_NOWHERE;
    for (size_t i = 0; i < drape->mesh.vertex_count && drape->present; i++) {
        const tl_vec3 point = drape->mesh.vertices[i];
        if (tl_vec3_at(point, dimensions - 1) >= floor) {
            bounds = tl_bounds_join(bounds, (tl_bounds){point, point});
        }
    }
    return tl_bounds_widen(bounds, drape->source->radius);
}

/* An even share of each deformable's vertices. */
static void sample_drapes(tl_shot_survey *found, const tl_shot *shot)
{
    const size_t share = tl_most(TL_SURVEYED_PARTICLES / tl_most(shot->drape_count, 1), 1);
    found->point_count = 0;
    for (size_t i = 0; i < tl_least(shot->drape_count, TL_SURVEYED_PARTICLES); i++) {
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
static void find_floors(tl_shot_survey *found, const tl_shot *start, tl_bounds liquid)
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
        all =
            tl_bounds_join(all, tl_staged_solid_bounds(&start->solids[i].look, start->dimensions));
        held |= start->solids[i].color >= TL_FREE_COLORS;
    }
    for (size_t i = 0; i < start->drape_count; i++) {
        all = tl_bounds_join(all, drape_bounds(found, &start->drapes[i].drape, start->dimensions));
        held |= start->drapes[i].drape.source->pin_count > 0;
    }
    lowest = tl_min(lowest, tl_vec3_at(all.min, start->dimensions - 1));
    if (held) {
        found->floor = lowest - 0.25 * tl_staged_diagonal(all);
        found->body_floor = lowest - 1.25 * tl_staged_diagonal(all);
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
        const tl_vec3 top =
            shape->type == TL_SHAPE_PLANE
                ? shape->pose.position
                : tl_staged_solid_bounds(&shot->solids[i].look, shot->dimensions).max;
        if (tl_vec3_at(top, up) < bed - tank->look.shape.thickness / 2) {
            return SIZE_MAX;
        }
    }
    return tank->id;
}

/* Whether nearly all the points are in the container or above its opening. */
static bool keeps_sample(const tl_shot_survey *found, const tl_shot *shot,
                         const tl_shape *container)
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
        outside += !tl_staged_holds(inside, (tl_bounds){point, point});
    }
    return 200 * outside <= found->point_count;
}

static void check_tank(tl_shot_survey *found, const tl_shot *shot)
{
    for (size_t i = 0; i < shot->solid_count; i++) {
        if (shot->solids[i].id == found->tank &&
            !keeps_sample(found, shot, &shot->solids[i].look.shape)) {
            found->tank = SIZE_MAX;
        }
    }
}

static void find_enclosures(const tl_shot_survey *found, const tl_shot *shot)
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
static void check_holders(tl_shot_survey *found, const tl_shot *shot)
{
    check_tank(found, shot);
    if (shot->dimensions == 3) {
        find_enclosures(found, shot);
    }
}

static void look_at_shot(tl_shot_survey *found, const tl_shot *shot)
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

tl_status tl_staging_survey(const tl_footage *footage, const size_t *shots, size_t count,
                            tl_shot_survey *found, tl_shot *shot, tl_error *error)
{
    const tl_quantities plain = {TL_QUANTITY_FLUID, TL_QUANTITY_FLUID};
    TL_TRY(tl_footage_load(footage, 0, plain, shot, error));
    sample_particles(found, shot);
    find_floors(found, shot, action_bounds(found, shot));
    found->tank = find_tank(shot);
    found->value_count = 0;
    const size_t looks = count < TL_SURVEYED_SHOTS ? count : TL_SURVEYED_SHOTS;
    for (size_t i = 0; i < looks; i++) {
        TL_TRY(tl_footage_load(footage, shots[tl_spread(i, looks, count)], found->quantities, shot,
                               error));
        look_at_shot(found, shot);
    }
    return TL_OK;
}
