#include "scene/ragdolls.h"

#include <stdlib.h>
#include <string.h>

#include "base/turn.h"
#include "scene/anatomy.h"
#include "scene/build_body.h"
#include "scene/imports.h"
#include "scene/names.h"
#include "scene/section.h"
#include "scene/tables_ragdolls.h"
#include "scene/values.h"

/* One ragdoll as it starts. */
typedef struct figure {
    const tl_cursor *at;
    tl_ragdoll_entry entry;
    tl_segment segments[TL_SEGMENTS];
    double angles[TL_SEGMENTS][3]; /* rad */
    tl_pose poses[TL_SEGMENTS];    /* of the centres of mass */
    bool flat;
} figure;

typedef struct ragdoll_walk {
    const tl_model *model;
    size_t own_count; /* of the bodies that were there before */
    tl_joint_def *joints;
    size_t count, capacity;
} ragdoll_walk;

static const char *name_of(const figure *doll, const tl_segment *segment, const char *part)
{
    tl_buffer text = {0};
    tl_buffer_print(&text, "%s/%s%s", doll->at->name, segment->side, part);
    const char *name = tl_arena_copy(&doll->at->loader->arena, text.bytes, text.length);
    tl_buffer_free(&text);
    return name;
}

static tl_vec3 from_the_side(tl_vec3 v)
{
    return (tl_vec3){v.x, v.z, 0};
}

/* A 2D figure is seen from its right. */
static void flatten(tl_segment *segment)
{
    tl_shape *shape = &segment->shape;
    const double moment = segment->mass.inertia.yy;
    segment->mass.center = from_the_side(segment->mass.center);
    segment->mass.inertia = (tl_sym3){moment, moment, moment, 0, 0, 0};
    segment->anchor = from_the_side(segment->anchor);
    segment->axes[TL_FLEXION] = (tl_vec3){0, 0, -segment->axes[TL_FLEXION].y};
    segment->ball = false;
    if (shape->pose.rotation.x != 0) {
        *shape = (tl_shape){.type = TL_SHAPE_SPHERE, .pose = shape->pose, .radius = shape->radius};
    }
    shape->pose = (tl_pose){from_the_side(shape->pose.position), TL_QUAT_IDENTITY};
    shape->size = from_the_side(shape->size);
}

static void read_angles(const tl_cursor *pose, const tl_segment *segment, double angles[3])
{
    static const char *const ways[] = {"flexion", "abduction", "twist"};
    tl_buffer key = {0};
    tl_buffer_print(&key, "%s%s", segment->side, segment->joint);
    const tl_cursor at = tl_cursor_key(pose, key.bytes);
    double degrees[4] = {0};
    const size_t count = tl_read_numbers(&at, 1, segment->ball ? 3 : 1, degrees);
    for (size_t way = 0; way < count && way < TL_COUNT(ways); way++) {
        const double *range = segment->ranges[way];
        if (degrees[way] < range[0] || degrees[way] > range[1]) {
            tl_cursor_fail(&at, "has a %s of %.6g degrees, but the joint's range is %g to %g",
                           ways[way], degrees[way], range[0], range[1]);
        }
        angles[way] = degrees[way] * TL_DEGREE;
    }
    tl_buffer_free(&key);
}

/* Of a part against its parent: a twist, and then a swing by the other two angles at once. */
static tl_quat bend_of(const tl_segment *segment, const double angles[3])
{
    const tl_vec3 *axes = segment->axes;
    const tl_vec3 swing = tl_vec3_add_scaled(tl_vec3_scale(axes[TL_FLEXION], angles[TL_FLEXION]),
                                             axes[TL_ABDUCTION], angles[TL_ABDUCTION]);
    return tl_quat_turned(
        tl_quat_turned(TL_QUAT_IDENTITY, tl_vec3_scale(axes[TL_TWIST], angles[TL_TWIST])), swing);
}

/* Where a point of the standing figure is, if it moves with one part. */
static tl_vec3 carried(const figure *doll, int part, tl_vec3 point)
{
    return tl_pose_apply(doll->poses[part], tl_vec3_sub(point, doll->segments[part].mass.center));
}

static tl_pose hung(const figure *doll, const tl_segment *segment, tl_quat bend)
{
    const tl_pose joint = {carried(doll, segment->parent, segment->anchor),
                           tl_quat_multiply(doll->poses[segment->parent].rotation, bend)};
    return (tl_pose){tl_pose_apply(joint, tl_vec3_sub(segment->mass.center, segment->anchor)),
                     joint.rotation};
}

/* Midway between the ankles, and level with the figure's lowest point. */
static tl_vec3 footing(const figure *doll)
{
    const int dimensions = doll->flat ? 2 : 3;
    tl_vec3 between = {0, 0, 0};
    double lowest = HUGE_VAL;
    for (int part = 0; part < TL_SEGMENTS; part++) {
        const tl_segment *segment = &doll->segments[part];
        tl_shape shape = segment->shape;
        shape.pose = tl_pose_compose(doll->poses[part], shape.pose);
        lowest =
            tl_min(lowest, tl_vec3_at(tl_region_bounds(&shape, dimensions).min, dimensions - 1));
        if (strcmp(segment->name, "foot") == 0) {
            between = tl_vec3_add_scaled(between, carried(doll, part, segment->anchor), 0.5);
        }
    }
    tl_vec3_set(&between, dimensions - 1, lowest);
    return between;
}

static void place(figure *doll, tl_pose placement)
{
    doll->poses[0] = (tl_pose){doll->segments[0].mass.center, TL_QUAT_IDENTITY};
    for (int part = 1; part < TL_SEGMENTS; part++) {
        const tl_segment *segment = &doll->segments[part];
        doll->poses[part] = hung(doll, segment, bend_of(segment, doll->angles[part]));
    }
    const tl_vec3 foot = footing(doll);
    for (int part = 0; part < TL_SEGMENTS; part++) {
        tl_pose *pose = &doll->poses[part];
        pose->position = tl_vec3_sub(pose->position, foot);
        *pose = tl_pose_compose(placement, *pose);
    }
}

/* A figure with errors is still whole, so that its parts can be named. */
static void read_figure(const tl_cursor *at, figure *doll)
{
    *doll = (figure){.at = at, .flat = at->loader->dimensions == 2};
    doll->entry.body.finish.collide = true;
    const bool read = tl_read_record(at, &doll->entry);
    tl_anatomy_of(read ? doll->entry.height : 1, read ? doll->entry.body.mass : 1, doll->segments);
    const tl_cursor pose = tl_cursor_key(at, "pose");
    char no_fields = 0;
    const bool posed = pose.node != NULL && tl_read_record(&pose, &no_fields);
    for (int part = 0; part < TL_SEGMENTS; part++) {
        if (doll->flat) {
            flatten(&doll->segments[part]);
        }
        if (posed && part > 0) {
            read_angles(&pose, &doll->segments[part], doll->angles[part]);
        }
    }
    tl_pose placement;
    tl_build_pose(at, &doll->entry.body.placement, &placement);
    place(doll, placement);
}

static tl_vec3 center_of(const figure *doll)
{
    tl_vec3 moment = {0, 0, 0};
    double mass = 0;
    for (int part = 0; part < TL_SEGMENTS; part++) {
        const tl_vec3 arm = tl_vec3_sub(doll->poses[part].position, doll->poses[0].position);
        moment = tl_vec3_add_scaled(moment, arm, doll->segments[part].mass.mass);
        mass += doll->segments[part].mass.mass;
    }
    return tl_vec3_add_scaled(doll->poses[0].position, moment, 1 / mass);
}

/* What all its parts have. */
static tl_body_def common_body(const figure *doll, const tl_model *model)
{
    const tl_body_entry *entry = &doll->entry.body;
    tl_body_def body = {.place = doll->at->place,
                        .type = TL_BODY_DYNAMIC,
                        .collider_count = 1,
                        .ragdoll = doll->at->name,
                        .angular_velocity = tl_vec3_scale(entry->angular_velocity, TL_DEGREE)};
    tl_build_habits(doll->at, entry, model, &body);
    if (body.starts_asleep &&
        tl_vec3_length(entry->velocity) + tl_vec3_length(body.angular_velocity) > 0) {
        tl_cursor_fail(doll->at,
                       "starts asleep, so it cannot have a velocity or an angular_velocity");
    }
    return body;
}

static void add_parts(const tl_cursor *at, void *context)
{
    const ragdoll_walk *walk = context;
    tl_loader *loader = at->loader;
    figure doll;
    read_figure(at, &doll);
    tl_names_claim(at, walk->model, at->name);
    const tl_body_entry *entry = &doll.entry.body;
    const tl_finish finish = tl_build_stuff(at, &entry->finish, NULL).finish;
    const tl_cursor material = tl_cursor_key(at, "material");
    TL_WARN_IDLE(&material, "on a ragdoll; give its mass", "density");
    const tl_vec3 center = center_of(&doll);
    tl_body_def body = common_body(&doll, walk->model);
    tl_collider_def *colliders = tl_arena_allocate(&loader->arena, TL_SEGMENTS, sizeof *colliders);
    for (int part = 0; part < TL_SEGMENTS; part++) {
        const tl_segment *segment = &doll.segments[part];
        colliders[part] = (tl_collider_def){.shape = segment->shape,
                                            .finish = finish,
                                            .fluid_friction = -1,
                                            .visible = entry->visible,
                                            .continuous = true};
        body.name = name_of(&doll, segment, segment->name);
        body.pose = doll.poses[part];
        body.colliders = &colliders[part];
        body.mass = (tl_mass){.mass = segment->mass.mass, .inertia = segment->mass.inertia};
        body.velocity =
            tl_vec3_add(entry->velocity, tl_vec3_cross(body.angular_velocity,
                                                       tl_vec3_sub(body.pose.position, center)));
        tl_roster_add(&loader->roster, &body, &(tl_body_note){.types = 1U << TL_BODY_DYNAMIC});
    }
}

void tl_ragdolls_add_bodies(const tl_cursor *root, const tl_model *model)
{
    const tl_cursor section = tl_cursor_key(root, "ragdolls");
    tl_roster *roster = &root->loader->roster;
    ragdoll_walk walk = {.model = model, .own_count = roster->count};
    tl_section_visit(&section, add_parts, &walk);
    if (roster->count > walk.own_count) {
        tl_roster_sort(roster);
    }
}

/* Widens the limits of a ball as far as its pose needs. `bend` is from the middle of its range, in
 * whose frame the axes are the segment's own. */
static void admit_pose(const tl_segment *segment, tl_quat bend, tl_joint_def *joint)
{
    const tl_vec3 v = tl_vec3_scale((tl_vec3){bend.x, bend.y, bend.z}, bend.w < 0 ? -1 : 1);
    const tl_vec3 axis = segment->axes[TL_TWIST];
    const tl_vec3 aimed = tl_quat_rotate(bend, axis);
    const tl_vec3 about = tl_vec3_cross(axis, aimed);
    const tl_vec3 swing = tl_vec3_scale(tl_vec3_normalize(about),
                                        tl_atan2(tl_vec3_length(about), tl_vec3_dot(axis, aimed)));
    const double wide = tl_vec3_dot(swing, segment->axes[TL_FLEXION]);
    const double narrow = tl_vec3_dot(swing, segment->axes[TL_ABDUCTION]) * joint->oval;
    const double twist = 2 * tl_atan2(tl_vec3_dot(v, axis), fabs(bend.w));
    joint->swing = tl_max(joint->swing, sqrt(wide * wide + narrow * narrow));
    joint->turn.low = tl_min(joint->turn.low, twist);
    joint->turn.high = tl_max(joint->turn.high, twist);
}

/* Its cone is an oval round the middle of its ranges, where the joint is taken to have been made.
 * Returns the part's bend there. */
static tl_quat shape_ball(const figure *doll, int part, tl_joint_def *joint)
{
    const tl_segment *segment = &doll->segments[part];
    double middles[3] = {0, 0, 0};
    double halves[2];
    for (int way = TL_FLEXION; way <= TL_ABDUCTION; way++) {
        middles[way] = (segment->ranges[way][1] + segment->ranges[way][0]) / 2 * TL_DEGREE;
        halves[way] = (segment->ranges[way][1] - segment->ranges[way][0]) / 2 * TL_DEGREE;
    }
    const tl_quat middle = bend_of(segment, middles);
    const tl_quat frame = tl_quat_multiply(doll->poses[segment->parent].rotation, middle);
    joint->type = TL_JOINT_BALL;
    joint->axis = tl_quat_rotate(frame, segment->axes[TL_TWIST]);
    joint->axle = tl_quat_rotate(frame, segment->axes[TL_FLEXION]);
    joint->swing = halves[TL_FLEXION];
    joint->oval = halves[TL_FLEXION] / halves[TL_ABDUCTION];
    admit_pose(segment,
               tl_quat_multiply(tl_quat_inverse(middle), bend_of(segment, doll->angles[part])),
               joint);
    return middle;
}

static tl_joint_def joint_of(const figure *doll, int part)
{
    const tl_segment *segment = &doll->segments[part];
    const tl_pose *parent = &doll->poses[segment->parent];
    const double *range = segment->ranges[segment->ball ? TL_TWIST : TL_FLEXION];
    const tl_vec3 anchor = carried(doll, segment->parent, segment->anchor);
    const double friction = doll->entry.joint_friction;
    tl_joint_def joint = {.name = name_of(doll, segment, segment->joint),
                          .place = doll->at->place,
                          .type = TL_JOINT_HINGE,
                          .anchors = {anchor, anchor},
                          .axis = tl_quat_rotate(parent->rotation, segment->axes[TL_FLEXION]),
                          .slide = {.low = -HUGE_VAL, .high = HUGE_VAL},
                          .turn = {.low = range[0] * TL_DEGREE, .high = range[1] * TL_DEGREE},
                          .swing = HUGE_VAL,
                          .friction = isnan(friction) ? segment->friction : friction,
                          .break_force = HUGE_VAL,
                          .break_torque = HUGE_VAL};
    const tl_quat made = segment->ball ? shape_ball(doll, part, &joint) : TL_QUAT_IDENTITY;
    /* In 2D angles rise anticlockwise, so a part that flexes the other way comes first. */
    const bool reversed = doll->flat && joint.axis.z < 0;
    tl_loader *loader = doll->at->loader;
    tl_joint_past *past = tl_arena_allocate(&loader->arena, 1, sizeof *past);
    const tl_segment *above = &doll->segments[segment->parent];
    joint.bodies[reversed] = tl_roster_find(&loader->roster, name_of(doll, above, above->name));
    joint.bodies[!reversed] =
        tl_roster_find(&loader->roster, name_of(doll, segment, segment->name));
    past->centers[reversed] = *parent;
    past->centers[!reversed] = hung(doll, segment, made);
    past->turn = segment->ball ? 0 : doll->angles[part][TL_FLEXION];
    joint.past = past;
    return joint;
}

static void add_joints(const tl_cursor *at, void *context)
{
    ragdoll_walk *walk = context;
    figure doll;
    read_figure(at, &doll);
    walk->joints =
        tl_reserve(walk->joints, &walk->capacity, walk->count + TL_SEGMENTS, sizeof *walk->joints);
    for (int part = 1; part < TL_SEGMENTS; part++) {
        walk->joints[walk->count++] = joint_of(&doll, part);
    }
}

void tl_ragdolls_add_joints(const tl_cursor *root, tl_model *model)
{
    const tl_cursor section = tl_cursor_key(root, "ragdolls");
    ragdoll_walk walk = {.model = model};
    root->loader->diagnostics.muted = true; /* the entries have been read once */
    tl_section_visit(&section, add_joints, &walk);
    root->loader->diagnostics.muted = false;
    if (walk.count == 0) {
        return;
    }
    walk.joints = tl_resize(walk.joints, walk.count + model->joint_count, sizeof *walk.joints);
    for (size_t id = 0; id < model->joint_count; id++) {
        walk.joints[walk.count++] = model->joints[id];
    }
    qsort(walk.joints, walk.count, sizeof *walk.joints, tl_imports_compare_names);
    model->joints = tl_build_keep(root->loader, walk.joints, walk.count, sizeof *walk.joints);
    model->joint_count = walk.count;
}

void tl_ragdolls_check_set(const tl_cursor *at, const tl_action_def *action)
{
    tl_loader *loader = at->loader;
    const tl_pair *section = tl_node_find(loader->root, "ragdolls");
    const bool places = (action->given & (TL_GIVES_POSITION | TL_GIVES_ROTATION)) != 0;
    for (size_t i = 1; section != NULL && places && i < action->body_count; i++) {
        const char *name = tl_roster_name(&loader->roster, action->bodies[i]);
        const char *before = tl_roster_name(&loader->roster, action->bodies[i - 1]);
        const char *slash = strrchr(name, '/');
        if (slash != NULL && strncmp(name, before, (size_t)(slash + 1 - name)) == 0 &&
            tl_node_find(section->value, tl_arena_copy(&loader->arena, name, strcspn(name, "/"))) !=
                NULL) {
            tl_cursor_fail(at,
                           "would give \"%.80s\" and \"%.80s\" one placement; name one part of "
                           "the ragdoll, which the others then follow",
                           before, name);
            return;
        }
    }
}
