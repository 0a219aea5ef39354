#include "view/query/moment.h"

#include <stdlib.h>

#include "base/text.h"
#include "geometry/trimesh.h"
#include "record/drawn.h"
#include "scene/node.h"

static bool is_chosen(const tl_moment_choice *choice, const char *name)
{
    bool chosen = choice->only_count == 0;
    for (size_t i = 0; i < choice->only_count && !chosen; i++) {
        chosen = tl_name_selects(choice->only[i], name);
    }
    return chosen;
}

static tl_status check_name(const char *name, const char *const *names, size_t count,
                            const char *nouns, tl_error *error)
{
    for (size_t i = 0; i < count; i++) {
        if (tl_name_selects(name, names[i])) {
            return TL_OK;
        }
    }
    const char *nearest = tl_text_nearest(name, names, count);
    return tl_fail(error, TL_BAD_INPUT, "--only: there is no %s \"%s\"%s%s%s", nouns, name,
                   nearest != NULL ? "; did you mean \"" : "", nearest != NULL ? nearest : "",
                   nearest != NULL ? "\"?" : "");
}

static tl_status check_names(tl_moment *moment, const tl_moment_choice *choice,
                             const tl_recorded_fluid *fluids, size_t fluid_count,
                             tl_recording *recording, tl_error *error)
{
    const size_t rigid_end = fluid_count + moment->body_count;
    const tl_listed_water *waters = NULL;
    size_t water_count = 0;
    TL_TRY(tl_waters_list(recording, &moment->arena, &waters, &water_count, error));
    size_t count = rigid_end + moment->deformable_count;
    const char *nouns = count > rigid_end ? "body, deformable or fluid" : "body or fluid";
    const char **names = tl_allocate(count + water_count, sizeof *names);
    for (size_t i = 0; i < count; i++) {
        names[i] = i < fluid_count ? fluids[i].name
                   : i < rigid_end ? moment->bodies[i - fluid_count].name
                                   : moment->deformables[i - rigid_end].name;
    }
    for (size_t i = 0; i < water_count; i++) {
        names[count] = waters[i].name;
        count += waters[i].grid != NULL;
    }
    tl_status status = TL_OK;
    for (size_t i = 0; i < choice->only_count && status == TL_OK; i++) {
        status = check_name(choice->only[i], names, count, nouns, error);
    }
    free(names);
    return status;
}

static bool has_field(const tl_recorded_fluid *fluid, tl_particle_field field)
{
    return fluid->frame_count > 0 && (fluid->fields >> field & 1) != 0;
}

static size_t frame_with_particles(const tl_frames *frames, const tl_recorded_fluid *fluid,
                                   double time)
{
    size_t nearest = (size_t)fluid->frames[0];
    for (size_t i = 1; i < fluid->frame_count; i++) {
        if (fabs(frames->times[fluid->frames[i]] - time) < fabs(frames->times[nearest] - time)) {
            nearest = (size_t)fluid->frames[i];
        }
    }
    return nearest;
}

static tl_status read_particles(tl_recording *recording, size_t index, size_t frame,
                                tl_moment_fluid *out, tl_error *error)
{
    if (has_field(out->fluid, TL_PARTICLE_ID)) {
        TL_TRY(tl_recording_particles(recording, index, frame, TL_PARTICLE_ID, &out->ids, error));
    }
    return tl_recording_particles(recording, index, frame, TL_PARTICLE_POSITION, &out->positions,
                                  error);
}

static const tl_trimesh *scaled_meshes(const tl_recorded_shape *shape, tl_arena *arena)
{
    tl_trimesh *meshes = tl_arena_allocate(arena, shape->mesh_count, sizeof *meshes);
    for (size_t n = 0; n < shape->mesh_count; n++) {
        meshes[n] = shape->meshes[n];
        tl_vec3 *vertices = tl_arena_allocate(arena, meshes[n].vertex_count, sizeof *vertices);
        for (size_t i = 0; i < meshes[n].vertex_count; i++) {
            vertices[i] = tl_vec3_scale(meshes[n].vertices[i], shape->scale);
        }
        meshes[n].vertices = vertices;
        meshes[n].bounds = tl_bounds_of(vertices, meshes[n].vertex_count);
    }
    return meshes;
}

/* Gives the instances that are there colliders of their own size. */
static void scale_instances(tl_moment *moment)
{
    tl_recorded_body *bodies =
        (void *)tl_arena_copy(&moment->arena, moment->bodies, moment->body_count * sizeof *bodies);
    moment->bodies = bodies;
    for (size_t row = 0; row < moment->body_count; row++) {
        tl_recorded_body *body = &bodies[row];
        if (moment->states[row] == TL_BODY_ABSENT || tl_drawn_scale(body->scale) == 1) {
            continue;
        }
        tl_recorded_shape *shapes =
            tl_arena_allocate(&moment->arena, body->shape_count, sizeof *shapes);
        for (size_t i = 0; i < body->shape_count; i++) {
            shapes[i] = tl_drawn_shape(body, body->shapes[i]);
            shapes[i].meshes = scaled_meshes(&shapes[i], &moment->arena);
            shapes[i].scale = 0;
        }
        body->shapes = shapes;
    }
}

static tl_status read_bodies(tl_recording *recording, const tl_moment_choice *choice, size_t frame,
                             tl_moment *moment, tl_error *error)
{
    const size_t count = moment->body_count;
    moment->poses = tl_allocate(count, sizeof *moment->poses);
    moment->states = tl_allocate(count, sizeof *moment->states);
    moment->chosen = tl_allocate(count, sizeof *moment->chosen);
    TL_TRY(tl_recording_motion(recording, (tl_motion_window){frame, 1, 0, count}, moment->poses,
                               moment->states, error));
    for (size_t i = 0; i < count; i++) {
        moment->chosen[i] =
            moment->states[i] != TL_BODY_ABSENT && is_chosen(choice, moment->bodies[i].name);
    }
    scale_instances(moment);
    return TL_OK;
}

static tl_status read_drapes(tl_recording *recording, const tl_moment_choice *choice, size_t frame,
                             tl_moment *moment, tl_error *error)
{
    moment->drapes = tl_allocate(moment->deformable_count, sizeof *moment->drapes);
    for (size_t id = 0; id < moment->deformable_count; id++) {
        const tl_recorded_deformable *one = &moment->deformables[id];
        if (is_chosen(choice, one->name) &&
            tl_gaze_sees(choice->sight, (tl_recorded_surface){true, one->intersection})) {
            tl_drape *drape = &moment->drapes[moment->drape_count];
            TL_TRY(tl_drape_load(drape, recording, id, frame, error));
            moment->drape_count += drape->present;
        }
    }
    return TL_OK;
}

/* False if it has no facets. */
static bool shape_water(tl_moment *moment, const tl_triangles *mesh, tl_shape *shape)
{
    size_t count = mesh->count;
    uint32_t *outline =
        moment->dimensions == 2 && count > 0 ? tl_triangles_outline(mesh, &count) : NULL;
    const tl_soup soup = {moment->dimensions,
                          mesh->vertices,
                          mesh->vertex_count,
                          outline != NULL ? outline : mesh->corners,
                          count,
                          NULL};
    tl_trimesh *built = tl_arena_allocate(&moment->arena, 1, sizeof *built);
    const bool some =
        count > 0 && tl_trimesh_build(&soup, &moment->arena, built, &(tl_error){0}) == TL_OK;
    *shape = (tl_shape){.type = TL_SHAPE_MESH, .pose.rotation = TL_QUAT_IDENTITY, .mesh = built};
    free(outline);
    return some;
}

static tl_status read_waters(tl_recording *recording, const tl_moment_choice *choice, size_t frame,
                             tl_moment *moment, tl_error *error)
{
    const tl_listed_water *waters = NULL;
    size_t count = 0;
    TL_TRY(tl_waters_list(recording, &moment->arena, &waters, &count, error));
    TL_TRY(tl_shallow_scene_load(&moment->shallows, recording, frame, error));
    moment->waters = tl_arena_allocate(&moment->arena, count + 1, sizeof *moment->waters);
    tl_status status = TL_OK;
    for (size_t id = 0; id < count && status == TL_OK; id++) {
        tl_triangles mesh = {0};
        tl_moment_water *own = &moment->waters[moment->water_count];
        *own = (tl_moment_water){.name = waters[id].name, .id = id, .density = waters[id].density};
        if (waters[id].grid != NULL && is_chosen(choice, own->name)) {
            status = tl_grid_mesh(recording, waters[id].grid, frame, &mesh, error);
            moment->water_count += status == TL_OK && shape_water(moment, &mesh, &own->shape);
        }
        tl_triangles_free(&mesh);
    }
    return status;
}

tl_status tl_moment_read(tl_recording *recording, const tl_moment_choice *choice, tl_moment *moment,
                         tl_error *error)
{
    const int dimensions = tl_recording_info(recording)->dimensions;
    *moment = (tl_moment){
        .dimensions = dimensions, .sight = choice->sight, .solids.dimensions = dimensions};
    tl_frames frames;
    const tl_recorded_fluid *fluids = NULL;
    size_t count = 0;
    TL_TRY(tl_recording_frames(recording, &frames, error));
    TL_TRY(tl_recording_fluids(recording, &fluids, &count, error));
    TL_TRY(tl_recording_drawn(recording, &moment->bodies, &moment->body_count, error));
    TL_TRY(tl_recording_deformables(recording, &moment->deformables, &moment->deformable_count,
                                    error));
    TL_TRY(check_names(moment, choice, fluids, count, recording, error));
    moment->fluids = tl_allocate(count, sizeof *moment->fluids);
    const size_t nearest = tl_frames_nearest(&frames, choice->time);
    size_t frame = nearest;
    for (size_t i = 0; i < count; i++) {
        if (!is_chosen(choice, fluids[i].name) ||
            !tl_gaze_sees(choice->sight, (tl_recorded_surface){true, fluids[i].intersection})) {
            continue;
        }
        if (!has_field(&fluids[i], TL_PARTICLE_POSITION)) {
            moment->unrecorded = fluids[i].name;
            continue;
        }
        if (moment->fluid_count == 0) { /* all have the same frames */
            frame = frame_with_particles(&frames, &fluids[i], choice->time);
        }
        tl_moment_fluid *out = &moment->fluids[moment->fluid_count++];
        out->fluid = &fluids[i];
        TL_TRY(read_particles(recording, i, frame, out, error));
    }
    moment->time = frames.times[frame];
    moment->origin = frames.origins[frame];
    moment->moved = frame != nearest;
    TL_TRY(read_drapes(recording, choice, frame, moment, error));
    TL_TRY(read_waters(recording, choice, frame, moment, error));
    return read_bodies(recording, choice, frame, moment, error);
}

void tl_moment_free(tl_moment *moment)
{
    for (size_t i = 0; i < moment->fluid_count; i++) {
        tl_particle_rows_free(&moment->fluids[i].ids);
        tl_particle_rows_free(&moment->fluids[i].positions);
    }
    for (size_t i = 0; i < moment->deformable_count && moment->drapes != NULL; i++) {
        tl_drape_free(&moment->drapes[i]);
    }
    free(moment->drapes);
    free(moment->fluids);
    free(moment->poses);
    free(moment->states);
    free(moment->chosen);
    tl_shallow_scene_free(&moment->shallows);
    tl_arena_free(&moment->arena);
    tl_solids_free(&moment->solids);
}
