#include "view/export/stage.h"

#include <stdlib.h>
#include <string.h>

#include "record/drawn.h"
#include "record/layout.h"
#include "record/waters.h"
#include "view/mesh/looks.h"
#include "view/mesh/surface.h"
#include "view/mesh/waters.h"

enum {
    BODY_SURVEYS = 4 /* frames after the first in which planes must reach under all */
};

/* A scene is far out when its middle is this many of its own sizes from the origin. */
static const double far_sizes = 8;

static size_t shapes_present(const tl_stage *stage, size_t body)
{
    return stage->states[body] == TL_BODY_ABSENT ? 0 : stage->bodies[body].shape_count;
}

/* Relative to the anchor. */
static tl_recorded_shape placed_shape(const tl_stage *stage, size_t body, tl_recorded_shape shape)
{
    shape = tl_drawn_shape(&stage->bodies[body], shape);
    tl_pose *pose = &shape.shape.pose;
    *pose = tl_pose_compose(stage->poses[body], *pose);
    pose->position = tl_vec3_sub(pose->position, stage->anchor);
    return shape;
}

tl_attribute_rows *tl_piece_add_attribute(tl_piece *piece, const char *name, int width, bool whole)
{
    tl_attribute_rows *attribute = &piece->attributes[piece->attribute_count++];
    tl_buffer_truncate(&attribute->values, 0);
    *attribute = (tl_attribute_rows){name, width, whole, attribute->values};
    return attribute;
}

void tl_attribute_fill(tl_attribute_rows *attribute, size_t vertex_count, size_t value)
{
    const int64_t number = (int64_t)value;
    while (attribute->values.length < vertex_count * sizeof number) {
        tl_buffer_append(&attribute->values, &number, sizeof number);
    }
}

static tl_status read_rows(tl_stage *stage, size_t fluid, size_t frame, tl_particle_field field,
                           tl_error *error)
{
    return tl_recording_particles(stage->recording, fluid,
                                  tl_frame_range_number(&stage->frames, frame), field, &stage->rows,
                                  error);
}

/* A run that blew up may have lost some particles: those are left out. `kept`, which may be NULL,
 * gets a byte for each that says whether it stays. */
static tl_status load_positions(tl_stage *stage, size_t fluid, size_t frame, tl_buffer *kept,
                                tl_error *error)
{
    TL_TRY(read_rows(stage, fluid, frame, TL_PARTICLE_POSITION, error));
    const tl_vec3 origin = stage->frames.all.origins[tl_frame_range_number(&stage->frames, frame)];
    const tl_vec3 shift = tl_vec3_sub(origin, stage->anchor);
    for (size_t i = 0; i < stage->rows.count; i++) {
        const float *row = stage->rows.values + i * (size_t)stage->rows.width;
        const tl_vec3 point = tl_vec3_add(
            shift, (tl_vec3){row[0], row[1], stage->rows.width == 3 ? (double)row[2] : 0});
        const bool stays = tl_stage_is_sane(point);
        if (stays) {
            tl_triangles_add_vertex(&stage->piece.mesh, point);
        }
        if (kept != NULL) {
            tl_buffer_append(kept, &stays, 1);
        }
    }
    return TL_OK;
}

/* Its values start as zero, which is what stays of the components that a 2D scene lacks. */
static tl_attribute_rows *add_field(tl_stage *stage, tl_particle_field field)
{
    const int own = tl_quantity_width(&tl_particle_columns[field], stage->dimensions);
    const int width = field == TL_PARTICLE_STRESS ? TL_WIDEST_FIELD : own == 1 ? 1 : 3;
    tl_attribute_rows *attribute = tl_piece_add_attribute(
        &stage->piece, tl_particle_field_name(field), width, field == TL_PARTICLE_ID);
    const size_t size = stage->piece.mesh.vertex_count * tl_attribute_row_size(attribute);
    memset(tl_buffer_extend(&attribute->values, size), 0, size);
    return attribute;
}

static void keep_rows(const tl_particle_rows *rows, const tl_buffer *kept,
                      tl_attribute_rows *attribute)
{
    const size_t width = (size_t)rows->width;
    const size_t size = tl_attribute_row_size(attribute);
    char *next = attribute->values.bytes;
    for (size_t i = 0; i < rows->count && i < kept->length; i++) {
        if (kept->bytes[i] == 0) {
            continue;
        }
        if (attribute->whole) {
            memcpy(next, rows->ids + i, size);
        } else if (attribute->width == TL_WIDEST_FIELD && width == 3) {
            const float *plane = rows->values + i * width;
            memcpy(next, (const float[]){plane[0], plane[1], 0, plane[2]}, 4 * sizeof *plane);
        } else {
            memcpy(next, rows->values + i * width, width * sizeof *rows->values);
        }
        next += size;
    }
}

static tl_status load_particles(tl_stage *stage, size_t fluid, size_t frame, tl_error *error)
{
    if (!stage->casting.fields) {
        return load_positions(stage, fluid, frame, NULL, error);
    }
    tl_buffer kept = {0};
    tl_status status = load_positions(stage, fluid, frame, &kept, error);
    for (int field = 0; field < TL_PARTICLE_FIELD_COUNT && status == TL_OK; field++) {
        if (field == TL_PARTICLE_POSITION || (stage->fields >> field & 1) == 0) {
            continue;
        }
        tl_attribute_rows *attribute = add_field(stage, (tl_particle_field)field);
        if (stage->fluids[fluid].fields >> field & 1) {
            status = read_rows(stage, fluid, frame, (tl_particle_field)field, error);
            keep_rows(&stage->rows, &kept, attribute);
        }
    }
    tl_attribute_fill(tl_piece_add_attribute(&stage->piece, "fluid", 1, true),
                      stage->piece.mesh.vertex_count, fluid);
    tl_buffer_free(&kept);
    return status;
}

static tl_status load_surface(tl_stage *stage, const tl_actor *actor, size_t frame, tl_error *error)
{
    TL_TRY(tl_stage_pose(stage, frame, error));
    TL_TRY(load_positions(stage, actor->source, frame, NULL, error));
    tl_shape *walls = NULL;
    size_t capacity = 0;
    size_t count = 0;
    for (size_t body = 0; body < stage->body_count; body++) {
        for (size_t i = 0; i < shapes_present(stage, body); i++) {
            walls = tl_reserve(walls, &capacity, count + 1, sizeof *walls);
            walls[count] = placed_shape(stage, body, stage->bodies[body].shapes[i]).shape;
            count += !tl_shape_has_meshes(walls[count].type) &&
                     stage->bodies[body].shapes[i].surfaces->collide;
        }
    }
    tl_triangles particles = stage->piece.mesh;
    tl_triangles *mesh = &stage->piece.mesh;
    *mesh = (tl_triangles){0};
    const tl_surface_input input = {stage->dimensions,      actor->spacing, particles.vertices,
                                    particles.vertex_count, walls,          count};
    tl_surface_build(mesh, &input, stage->options->pool);
    tl_triangles_extrude(mesh, stage->dimensions == 2 ? stage->options->depth : 0);
    tl_attribute_fill(tl_piece_add_attribute(&stage->piece, "fluid", 1, true), mesh->vertex_count,
                      actor->source);
    tl_triangles_free(&particles);
    free(walls);
    return TL_OK;
}

static tl_status load_water(tl_stage *stage, const tl_actor *actor, size_t frame, tl_error *error)
{
    tl_triangles *mesh = &stage->piece.mesh;
    const tl_bounds window = {tl_vec3_add(stage->bounds.min, stage->anchor),
                              tl_vec3_add(stage->bounds.max, stage->anchor)};
    TL_TRY(tl_water_mesh(stage->recording, actor->source - stage->fluid_count,
                         tl_frame_range_number(&stage->frames, frame), window, mesh, error));
    bool sane = true;
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        mesh->vertices[i] = tl_vec3_sub(mesh->vertices[i], stage->anchor);
        sane &= tl_stage_is_sane(mesh->vertices[i]);
    }
    if (!sane) {
        tl_triangles_clear(mesh);
    }
    tl_triangles_extrude(mesh, stage->dimensions == 2 ? stage->options->depth : 0);
    tl_attribute_fill(tl_piece_add_attribute(&stage->piece, "fluid", 1, true), mesh->vertex_count,
                      actor->source);
    return TL_OK;
}

/* With any shallow water, every surface has a depth and a velocity, which for the others are 0. */
static tl_status add_flow(tl_stage *stage, const tl_actor *actor, size_t frame, tl_error *error)
{
    if (stage->casting.fields) {
        TL_TRY(tl_shallow_scene_load(&stage->shallows, stage->recording,
                                     tl_frame_range_number(&stage->frames, frame), error));
    }
    if (!stage->shallows.any) {
        return TL_OK;
    }
    const tl_triangles *mesh = &stage->piece.mesh;
    tl_attribute_rows *depths = tl_piece_add_attribute(&stage->piece, "depth", 1, false);
    tl_attribute_rows *velocities = tl_piece_add_attribute(&stage->piece, "velocity", 3, false);
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        tl_shallow_sample sample = {0};
        if (actor->source >= stage->fluid_count) {
            (void)tl_shallow_scene_sample(&stage->shallows, actor->source - stage->fluid_count,
                                          tl_vec3_add(mesh->vertices[i], stage->anchor), &sample);
        }
        float row[4] = {(float)sample.depth};
        tl_vec3_store(row + 1, sample.velocity);
        tl_buffer_append(&depths->values, row, sizeof *row);
        tl_buffer_append(&velocities->values, row + 1, 3 * sizeof *row);
    }
    return TL_OK;
}

void tl_stage_report(tl_stage *stage, const tl_actor *actor, size_t frames)
{
    if (stage->options->progress != NULL && !actor->still) {
        const double span = tl_frame_range_time(&stage->frames, stage->frames.count - 1) -
                            tl_frame_range_time(&stage->frames, 0);
        stage->options->progress(stage->options->progress_context, stage->loads,
                                 stage->expected_loads, span);
        stage->loads += frames;
    }
}

tl_status tl_stage_load(tl_stage *stage, const tl_actor *actor, size_t frame, tl_error *error)
{
    tl_stage_report(stage, actor, 1);
    tl_triangles_clear(&stage->piece.mesh);
    stage->piece.attribute_count = 0;
    tl_buffer_truncate(&stage->piece.lines, 0);
    stage->piece.strand_count = 0;
    switch (actor->kind) {
    case TL_ACTOR_PARTICLES:
        return load_particles(stage, actor->source, frame, error);
    case TL_ACTOR_SURFACE:
        TL_TRY((actor->source < stage->fluid_count ? load_surface : load_water)(stage, actor, frame,
                                                                                error));
        return add_flow(stage, actor, frame, error);
    case TL_ACTOR_DEFORMABLE:
        return tl_stage_load_deformable(stage, actor, frame, error);
    default:
        return tl_stage_load_bodies(stage, actor, frame, error);
    }
}

void tl_stage_place_in_world(tl_stage *stage)
{
    tl_triangles *mesh = &stage->piece.mesh;
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        mesh->vertices[i] = tl_vec3_add(mesh->vertices[i], stage->anchor);
    }
}

/* Joins the bounds of the fluids shown in a frame to the stage's. */
static tl_status survey_fluids(tl_stage *stage, size_t frame, tl_error *error)
{
    const tl_triangles *mesh = &stage->piece.mesh;
    for (size_t i = 0; i < stage->actor_count && stage->actors[i].kind <= TL_ACTOR_SURFACE &&
                       stage->actors[i].source < stage->fluid_count;
         i++) {
        tl_triangles_clear(&stage->piece.mesh);
        TL_TRY(load_positions(stage, stage->actors[i].source, frame, NULL, error));
        const tl_bounds bounds = tl_bounds_of(mesh->vertices, mesh->vertex_count);
        stage->bounds =
            tl_bounds_join(stage->bounds, tl_bounds_widen(bounds, stage->actors[i].spacing));
    }
    return TL_OK;
}

static tl_status survey_deformables(tl_stage *stage, size_t frame, tl_error *error)
{
    const tl_drape *drape = &stage->drape;
    for (const tl_actor *actor = stage->actors; actor < stage->actors + stage->actor_count;
         actor++) {
        if (actor->kind == TL_ACTOR_DEFORMABLE) {
            TL_TRY(tl_drape_load(&stage->drape, stage->recording, actor->source,
                                 tl_frame_range_number(&stage->frames, frame), error));
            stage->bounds = tl_bounds_join(
                stage->bounds,
                tl_bounds_of(drape->mesh.vertices, drape->present ? drape->mesh.vertex_count : 0));
        }
    }
    return TL_OK;
}

static void survey_bodies(tl_stage *stage)
{
    for (size_t body = 0; body < stage->body_count; body++) {
        const tl_recorded_body *own = &stage->bodies[body];
        for (size_t i = 0; stage->states[body] != TL_BODY_ABSENT && i < own->look_count; i++) {
            const tl_recorded_shape look = placed_shape(stage, body, own->looks[i]);
            const tl_bounds bounds = tl_look_bounds(&look, stage->dimensions);
            if (tl_stage_is_sane(bounds.min) && tl_stage_is_sane(bounds.max)) {
                stage->bounds = tl_bounds_join(stage->bounds, bounds);
            }
        }
    }
}

/* The anchor is in whole metres, at any liquid and deformables, since those need the digits. */
static tl_vec3 anchor_for(tl_bounds bounds)
{
    const tl_vec3 size = tl_vec3_sub(bounds.max, bounds.min);
    const tl_vec3 middle = tl_vec3_add_scaled(bounds.min, size, 0.5);
    if (!tl_stage_is_sane(middle) ||
        tl_vec3_length(middle) < far_sizes * tl_max(tl_vec3_length(size), 1)) {
        return (tl_vec3){0, 0, 0};
    }
    return (tl_vec3){floor(middle.x + 0.5), floor(middle.y + 0.5), floor(middle.z + 0.5)};
}

static tl_status survey(tl_stage *stage, tl_error *error)
{
    stage->bounds = tl_bounds_of(NULL, 0);
    TL_TRY(tl_stage_pose(stage, 0, error));
    TL_TRY(survey_fluids(stage, 0, error));
    TL_TRY(survey_deformables(stage, 0, error));
    const tl_bounds fine = stage->bounds;
    survey_bodies(stage);
    const tl_vec3 anchor = anchor_for(tl_stage_is_sane(fine.min) ? fine : stage->bounds);
    TL_TRY(survey_fluids(stage, stage->frames.count - 1, error));
    TL_TRY(survey_deformables(stage, stage->frames.count - 1, error));
    bool moving = false;
    for (size_t i = 0; i < stage->actor_count; i++) {
        moving |= stage->actors[i].kind == TL_ACTOR_BODY && !stage->actors[i].still;
    }
    for (size_t look = 1; moving && look <= BODY_SURVEYS; look++) {
        TL_TRY(tl_stage_pose(stage, look * (stage->frames.count - 1) / BODY_SURVEYS, error));
        survey_bodies(stage);
    }
    for (size_t id = 0; id < stage->water_count; id++) {
        TL_TRY(tl_water_frame(stage->recording, id, stage->bounds, &stage->bounds, error));
    }
    if (!tl_stage_is_sane(stage->bounds.min) || !tl_stage_is_sane(stage->bounds.max)) {
        stage->bounds = (tl_bounds){anchor, anchor};
    }
    stage->anchor = anchor;
    stage->bounds =
        (tl_bounds){tl_vec3_sub(stage->bounds.min, anchor), tl_vec3_sub(stage->bounds.max, anchor)};
    if (stage->dimensions == 2) {
        stage->bounds.min.z = stage->bounds.max.z = 0;
    }
    return TL_OK;
}

tl_status tl_stage_open(tl_stage *stage, tl_recording *recording, const tl_export_options *options,
                        tl_casting casting, tl_error *error)
{
    const tl_run_info *info = tl_recording_info(recording);
    *stage = (tl_stage){.options = options,
                        .title = info->title,
                        .dimensions = info->dimensions,
                        .recording = recording,
                        .casting = casting};
    TL_TRY(tl_recording_drawn(recording, &stage->bodies, &stage->body_count, error));
    TL_TRY(tl_recording_fluids(recording, &stage->fluids, &stage->fluid_count, error));
    TL_TRY(
        tl_recording_deformables(recording, &stage->deformables, &stage->deformable_count, error));
    TL_TRY(tl_recording_waters(recording, &stage->waters, &stage->water_count, error));
    TL_TRY(tl_stage_cast(stage, error));
    for (size_t i = 0; i < stage->actor_count; i++) {
        stage->expected_loads += stage->actors[i].still ? 0 : stage->frames.count;
    }
    return survey(stage, error);
}

void tl_stage_close(tl_stage *stage)
{
    tl_triangles_free(&stage->piece.mesh);
    for (size_t i = 0; i < TL_MOST_ATTRIBUTES; i++) {
        tl_buffer_free(&stage->piece.attributes[i].values);
    }
    tl_triangles_free(&stage->shape);
    tl_buffer_free(&stage->piece.lines);
    tl_drape_free(&stage->drape);
    tl_shallow_scene_free(&stage->shallows);
    free(stage->tube_turns);
    free(stage->course.keys);
    free(stage->held_poses);
    free(stage->held_states);
    tl_particle_rows_free(&stage->rows);
    tl_arena_free(&stage->arena);
}
