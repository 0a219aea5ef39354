#include "view/render/staging.h"

#include <stdlib.h>

#include "base/memory.h"
#include "view/mesh/waters.h"
#include "view/render/staging_parts.h"

static tl_bounds common_part(tl_bounds a, tl_bounds b)
{
    const tl_bounds part = {tl_vec3_max(a.min, b.min), tl_vec3_min(a.max, b.max)};
    return tl_staged_is_empty(part) ? TL_NOWHERE : part;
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

/* The action, whole solids within `reach` of its diagonals, and the nearby part of others. */
static tl_bounds frame_solids(const tl_shot_survey *found, const tl_shot *shot, double reach)
{
    const tl_bounds action = found->action;
    const double size =
        tl_max(tl_max(tl_staged_diagonal(action), 20 * shot->spacing), 4 * found->largest_body);
    const tl_bounds far = tl_bounds_widen(action, reach * size);
    const tl_bounds near = tl_bounds_widen(action, tl_max(0.15 * size, 2 * found->largest_body));
    tl_bounds bounds = action;
    for (size_t i = 0; i < shot->solid_count; i++) {
        tl_recorded_shape look = shot->solids[i].look;
        look.shape = tl_staging_shape(found->staging, &shot->solids[i]);
        if (shot->solids[i].color == TL_FIXED_COLOR) {
            const tl_bounds solid = tl_staged_solid_bounds(&look, shot->dimensions);
            const bool whole = tl_staged_is_empty(action) || tl_staged_holds(far, solid);
            bounds = tl_bounds_join(bounds, whole ? solid : common_part(solid, near));
        }
    }
    if (tl_staged_diagonal(bounds) < 2 * found->largest_body && shot->particle_count == 0) {
        bounds = tl_bounds_widen(bounds, 0.25 * found->largest_body);
    }
    if (tl_staged_is_empty(bounds) ||
        !(tl_staged_diagonal(bounds) > 1e-12 && tl_staged_diagonal(bounds) < 1e30)) {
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
    const tl_vec3 middle = tl_staged_middle(bounds);
    const double limit = reach * tl_staged_diagonal(bounds);
    const double margin = 0.05 * tl_staged_diagonal(bounds);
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
static tl_status frame_waters(const tl_footage *footage, const tl_shot *shot,
                              const tl_shot_survey *found, tl_error *error)
{
    tl_bounds *bounds = &found->staging->bounds;
    if (footage->water_count > 0 && tl_staged_is_empty(found->action) && shot->solid_count == 0) {
        *bounds = TL_NOWHERE;
    }
    for (size_t id = 0; id < footage->water_count && found->tank == SIZE_MAX; id++) {
        TL_TRY(tl_water_frame(footage->recording, id, *bounds, bounds, error));
    }
    if (!(tl_staged_diagonal(*bounds) > 1e-12)) {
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

static void fit_legend(const tl_shot_survey *found, tl_quantity quantity, tl_coloring coloring,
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

static void choose_colors(const tl_shot_survey *found, tl_coloring coloring, tl_staging *staging)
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

tl_status tl_staging_plan(const tl_footage *footage, const size_t *shots, size_t count,
                          tl_coloring coloring, tl_staging *staging, tl_error *error)
{
    tl_shot_survey found = {
        .action = TL_NOWHERE,
        .floor = -INFINITY,
        .body_floor = -INFINITY,
        .staging = staging,
        .quantities = choose_quantities(footage, coloring),
        .values =
            tl_allocate((size_t)2 * TL_SURVEYED_SHOTS * TL_SURVEYED_PARTICLES, sizeof(double)),
        .points = tl_allocate(TL_SURVEYED_PARTICLES, sizeof(tl_vec3))};
    *staging = (tl_staging){0};
    tl_shot shot = {0};
    tl_status status = tl_staging_survey(footage, shots, count, &found, &shot, error);
    if (status == TL_OK) {
        /* Before anything has moved, the solids say most about where the action will be. */
        const double reach = shots[count - 1] == 0 ? 20 : 3;
        staging->tank = found.tank;
        const tl_shape *tank = tl_staging_tank(staging, &shot);
        staging->tank_walls = tank != NULL ? tl_staging_choose_walls(tank, &shot) : 0;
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
