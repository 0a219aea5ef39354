#include "coupling/hollow.h"

#include "geometry/trimesh.h"

typedef struct hollow_search {
    const tl_model *model;
    tl_shape shape; /* in the world */
    tl_bounds bounds;
} hollow_search;

bool tl_fill_fits_in(tl_bounds fill, tl_bounds mesh, double spacing, int dimensions)
{
    bool fits = true;
    for (int axis = 0; axis < dimensions; axis++) {
        fits &= tl_vec3_at(fill.min, axis) + spacing >= tl_vec3_at(mesh.min, axis) &&
                tl_vec3_at(fill.max, axis) - spacing <= tl_vec3_at(mesh.max, axis);
    }
    return fits;
}

static unsigned side_of(const hollow_search *search, tl_vec3 point)
{
    const bool inside =
        tl_bounds_overlap(search->bounds, (tl_bounds){point, point}) &&
        tl_trimesh_contains(search->shape.mesh, tl_pose_unapply(search->shape.pose, point));
    return inside ? TL_WET_INSIDE : TL_WET_OUTSIDE;
}

/* A fill that fits is all on the side of its middle site. That is in doubt unless the region holds
 * its own middle, well clear of the mesh. */
static unsigned sides_of_fill(const hollow_search *search, const tl_fill_def *fill)
{
    const int dimensions = search->model->dimensions;
    const double spacing = search->model->particles.spacing;
    const tl_bounds bounds = tl_region_bounds(&fill->region, dimensions);
    if (!tl_fill_fits_in(bounds, search->bounds, spacing, dimensions)) {
        return TL_WET_OUTSIDE;
    }
    const tl_vec3 middle = tl_vec3_scale(tl_vec3_add(bounds.min, bounds.max), 0.5);
    const double clear = 1.5 * spacing;
    const bool sure =
        tl_region_distance_within(&fill->region, dimensions, middle, clear) <= -clear &&
        fabs(tl_region_distance_within(&search->shape, dimensions, middle, clear)) >= clear;
    return sure ? side_of(search, middle) : TL_WET_BOTH;
}

static unsigned sides_at_start(const hollow_search *search)
{
    const tl_model *model = search->model;
    unsigned sides = 0;
    for (size_t id = 0; id < model->fluid_count; id++) {
        const tl_fluid_def *fluid = &model->fluids[id];
        for (size_t i = 0; i < fluid->fill_count; i++) {
            sides |= sides_of_fill(search, &fluid->fills[i]);
        }
        for (size_t i = 0; i < fluid->particle_count; i++) {
            sides |= side_of(search, fluid->particles[i]);
        }
    }
    for (size_t id = 0; id < model->import_count; id++) {
        for (size_t i = 0; i < model->imports[id].drop_count; i++) {
            sides |= side_of(search, model->imports[id].drops[i].position);
        }
    }
    return sides;
}

tl_wet_sides tl_mesh_wet_sides(const tl_model *model, size_t body, const tl_shape *mesh)
{
    hollow_search search = {model, .shape = *mesh};
    search.shape.pose = tl_pose_compose(tl_body_first_pose(model, body), mesh->pose);
    search.bounds = tl_region_bounds(&search.shape, model->dimensions);
    unsigned sides = sides_at_start(&search);
    for (size_t i = 0; i < tl_model_act_count(model); i++) {
        const tl_action_def *action = tl_model_act(model, i);
        sides |= action->kind == TL_ACTION_FILL ? sides_of_fill(&search, action->fill) : 0;
    }
    for (size_t i = 0; i < model->emitter_count; i++) {
        const tl_emitter_def *emitter = &model->emitters[i];
        tl_vec3 mouth = emitter->position;
        if (emitter->port.body >= 0) {
            mouth = tl_pose_apply(tl_body_first_pose(model, (size_t)emitter->port.body), mouth);
        }
        sides |= side_of(&search, mouth);
    }
    return sides == 0 ? TL_WET_BOTH : (tl_wet_sides)sides;
}
