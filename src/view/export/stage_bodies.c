/* An export's bodies: as triangles in their places, or as one shape each and its course. */

#include "base/equal.h"
#include "record/drawn.h"
#include "view/export/stage.h"
#include "view/export/tessellate.h"

enum {
    MOST_HELD_POSES = 1 << 19
};

tl_status tl_stage_pose(tl_stage *stage, size_t frame, tl_error *error)
{
    return tl_recording_poses(stage->recording, tl_frame_range_number(&stage->frames, frame),
                              &stage->poses, &stage->states, error);
}

/* Adds a body at `pose`, which is relative to the anchor as `center` is. */
static void add_body(const tl_stage *stage, const tl_recorded_body *body, tl_pose pose,
                     tl_vec3 center, tl_triangles *mesh)
{
    const double reach = tl_vec3_length(tl_vec3_sub(stage->bounds.max, stage->bounds.min));
    const tl_tessellation how = {.dimensions = stage->dimensions,
                                 .whole_containers = stage->options->whole_containers,
                                 .center = center,
                                 .reach = reach > 0 ? reach : 1,
                                 .coarseness =
                                     body->fixed && body->scale == 0 ? 0 : stage->coarseness};
    for (size_t i = 0; i < body->look_count; i++) {
        tl_recorded_shape look = body->looks[i];
        look.shape.pose = tl_pose_compose(pose, look.shape.pose);
        if (look.visible) {
            tl_tessellate_look(mesh, &look, &how);
        }
    }
    tl_triangles_extrude(mesh, stage->dimensions == 2 ? stage->options->depth : 0);
}

static tl_vec3 middle_of(const tl_stage *stage)
{
    return tl_vec3_scale(tl_vec3_add(stage->bounds.min, stage->bounds.max), 0.5);
}

static tl_status check_size(const tl_stage *stage, const tl_actor *actor, const tl_vec3 *points,
                            size_t count, tl_error *error)
{
    for (size_t i = 0; i < count; i++) {
        if (!tl_stage_is_sane(points[i])) {
            return tl_fail_at(error, TL_BAD_INPUT,
                              (tl_place){.file = tl_recording_info(stage->recording)->path},
                              "the body \"%s\" is too large or too far out to export", actor->name);
        }
    }
    return TL_OK;
}

static bool has_plane(const tl_recorded_body *body)
{
    bool found = false;
    for (size_t i = 0; i < body->look_count; i++) {
        found |= body->looks[i].shape.type == TL_SHAPE_PLANE;
    }
    return found;
}

tl_vec3 tl_stage_scale(const tl_stage *stage, size_t body)
{
    const double scale = tl_drawn_scale(stage->bodies[body].scale);
    return (tl_vec3){scale, scale, stage->dimensions == 3 ? scale : 1};
}

/* Copies follow each other, so the last one's triangles mostly serve again. */
static void place_body(tl_stage *stage, size_t index)
{
    const tl_recorded_body *body = &stage->bodies[index];
    const tl_recorded_body *last = stage->shaped;
    const tl_pose pose = {tl_vec3_sub(stage->poses[index].position, stage->anchor),
                          stage->poses[index].rotation};
    if (last == NULL || last->looks != body->looks || last->look_count != body->look_count ||
        last->fixed != body->fixed || has_plane(body)) {
        tl_triangles_clear(&stage->shape);
        add_body(stage, body, (tl_pose){.rotation = TL_QUAT_IDENTITY},
                 tl_pose_unapply(pose, middle_of(stage)), &stage->shape);
        stage->shaped = body;
    }
    tl_triangles *mesh = &stage->piece.mesh;
    const size_t first = mesh->vertex_count;
    tl_triangles_append(mesh, &stage->shape);
    const tl_vec3 scale = tl_stage_scale(stage, index);
    for (size_t i = first; i < mesh->vertex_count; i++) {
        const tl_vec3 own = mesh->vertices[i];
        mesh->vertices[i] =
            tl_pose_apply(pose, (tl_vec3){scale.x * own.x, scale.y * own.y, scale.z * own.z});
    }
}

tl_status tl_stage_load_bodies(tl_stage *stage, const tl_actor *actor, size_t frame,
                               tl_error *error)
{
    TL_TRY(tl_stage_pose(stage, frame, error));
    const tl_triangles *mesh = &stage->piece.mesh;
    tl_attribute_rows *numbers = tl_piece_add_attribute(&stage->piece, "body", 1, true);
    for (size_t body = actor->source; body != SIZE_MAX; body = stage->next_part[body]) {
        if (stage->states[body] != TL_BODY_ABSENT) {
            place_body(stage, body);
            tl_attribute_fill(numbers, mesh->vertex_count, body);
        }
    }
    return check_size(stage, actor, mesh->vertices, mesh->vertex_count, error);
}

tl_status tl_stage_load_shape(tl_stage *stage, const tl_actor *actor, tl_error *error)
{
    const tl_recorded_body *body = &stage->bodies[actor->source];
    tl_vec3 center = {0, 0, 0};
    if (has_plane(body)) {
        TL_TRY(tl_stage_pose(stage, 0, error));
        if (stage->states[actor->source] != TL_BODY_ABSENT) {
            center = tl_pose_unapply(stage->poses[actor->source],
                                     tl_vec3_add(middle_of(stage), stage->anchor));
        }
    }
    tl_triangles *mesh = &stage->piece.mesh;
    tl_triangles_clear(mesh);
    stage->piece.attribute_count = 0;
    add_body(stage, body, (tl_pose){.rotation = TL_QUAT_IDENTITY}, center, mesh);
    return check_size(stage, actor, mesh->vertices, mesh->vertex_count, error);
}

/* Bodies that share their tiles are read together. */
static tl_status hold_motion(tl_stage *stage, size_t body, tl_error *error)
{
    const size_t first = tl_frame_range_number(&stage->frames, 0);
    const size_t frames =
        tl_frame_range_number(&stage->frames, stage->frames.count - 1) + 1 - first;
    size_t bodies = 256;
    while (bodies > 1 && bodies * frames > MOST_HELD_POSES) {
        bodies /= 2;
    }
    const size_t start = body - body % bodies;
    stage->held_poses = tl_resize(stage->held_poses, frames, bodies * sizeof(tl_pose));
    stage->held_states = tl_resize(stage->held_states, frames, bodies * sizeof(tl_body_state));
    stage->held =
        (tl_motion_window){first, frames, start, tl_least(bodies, stage->body_count - start)};
    return tl_recording_motion(stage->recording, stage->held, stage->held_poses, stage->held_states,
                               error);
}

/* Of the two quaternions of a rotation, the one nearer to the key before. */
static void add_key(tl_course *course, size_t frame, tl_pose pose)
{
    tl_course_key *keys = course->keys;
    const size_t count = course->key_count;
    const tl_quat q = pose.rotation;
    const tl_quat before = count > 0 ? keys[count - 1].pose.rotation : q;
    if (q.x * before.x + q.y * before.y + q.z * before.z + q.w * before.w < 0) {
        pose.rotation = (tl_quat){-q.x, -q.y, -q.z, -q.w};
    }
    const bool resting = count > 1 && tl_pose_equal(pose, keys[count - 1].pose) &&
                         tl_pose_equal(pose, keys[count - 2].pose);
    course->key_count += !resting;
    keys[course->key_count - 1] = (tl_course_key){frame, pose};
}

tl_status tl_stage_load_course(tl_stage *stage, const tl_actor *actor, tl_error *error)
{
    const tl_motion_window *held = &stage->held;
    const size_t body = actor->source;
    const size_t frames = tl_stage_frames_of(stage, actor);
    tl_stage_report(stage, actor, frames);
    if (body < held->first_body || body >= held->first_body + held->body_count) {
        TL_TRY(hold_motion(stage, body, error));
    }
    tl_course *course = &stage->course;
    *course = (tl_course){.keys = tl_resize(course->keys, frames, sizeof *course->keys)};
    for (size_t frame = 0; frame < frames; frame++) {
        const size_t row = tl_frame_range_number(&stage->frames, frame) - held->first_frame;
        const size_t at = row * held->body_count + body - held->first_body;
        if (stage->held_states[at] != TL_BODY_ABSENT) {
            const tl_pose pose = {tl_vec3_sub(stage->held_poses[at].position, stage->anchor),
                                  stage->held_poses[at].rotation};
            TL_TRY(check_size(stage, actor, &pose.position, 1, error));
            course->first = course->key_count == 0 ? frame : course->first;
            course->end = actor->still ? stage->frames.count : frame + 1;
            add_key(course, frame, pose);
        }
    }
    if (course->key_count == 0) {
        add_key(course, 0, (tl_pose){.rotation = TL_QUAT_IDENTITY});
    } else if (course->key_count == 2 &&
               tl_pose_equal(course->keys[0].pose, course->keys[1].pose)) {
        course->key_count = 1;
    }
    return TL_OK;
}
