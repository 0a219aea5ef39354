/* Joints: their bodies, anchors and axes. */
#include "scene/build.h"

#include "scene/names.h"
#include "scene/section.h"
#include "scene/values.h"

/* The sine of the least angle between a wheel's suspension and its axle. */
static const double least_axle_sine = 0.1;

typedef struct joint_list {
    const tl_model *model;
    tl_joint_def *items;
    size_t count, capacity;
} joint_list;

static bool find_bodies(const tl_cursor *at, const tl_model *model, tl_joint_def *joint)
{
    const tl_roster *roster = &at->loader->roster;
    const tl_cursor list = tl_cursor_key(at, "bodies");
    const size_t count = tl_cursor_count(&list);
    if (count < 1 || count > 2) {
        return list.node != NULL &&
               tl_cursor_fail(&list, "must name one body or two, not %zu", count);
    }
    bool found = true;
    bool movable = false;
    for (size_t i = 0; i < count; i++) {
        const tl_cursor name = tl_cursor_item(&list, i);
        const ptrdiff_t id = joint->bodies[2 - count + i] = tl_names_body(&name);
        if (id >= (ptrdiff_t)model->body_count) {
            found = tl_cursor_fail(&name,
                                   "is \"%.80s\", which %s; a joint's bodies must "
                                   "exist at the start",
                                   tl_model_body_name(model, (size_t)id),
                                   tl_model_is_piece(model, (size_t)id) ? "is a piece"
                                                                        : "the timeline spawns");
        }
        found = found && id >= 0;
        movable = movable || (id >= 0 && tl_roster_is_ever(roster, (size_t)id, TL_BODY_DYNAMIC));
    }
    if (found && joint->bodies[0] == joint->bodies[1]) {
        return tl_cursor_fail(&list, "joins \"%.80s\" to itself",
                              tl_model_body_name(model, (size_t)joint->bodies[0]));
    }
    return found && (movable || tl_cursor_fail(&list, "has no body that is ever dynamic, so the "
                                                      "joint can move nothing"));
}

/* 0 inside one of its shapes. */
static double distance_from(const tl_body_def *body, tl_vec3 point, int dimensions)
{
    double least = INFINITY;
    for (size_t i = 0; i < body->collider_count; i++) {
        least = tl_min(least, tl_region_distance(&body->colliders[i].shape, dimensions,
                                                 tl_pose_unapply(body->pose, point)));
    }
    return tl_max(least, 0);
}

static bool read_ends(const tl_cursor *at, const tl_model *model, tl_joint_def *joint)
{
    const tl_cursor list = tl_cursor_key(at, "anchors");
    if (!TL_FORBID(at, "beside anchors", "anchor")) {
        return false;
    }
    if (tl_cursor_count(&list) != 2) {
        return tl_cursor_fail(&list, "must be two points, as in [[...], [...]]");
    }
    tl_vec3 ends[2];
    const tl_cursor first = tl_cursor_item(&list, 0);
    const tl_cursor second = tl_cursor_item(&list, 1);
    if (!tl_read_vector(&first, &ends[0]) || !tl_read_vector(&second, &ends[1])) {
        return false;
    }
    const tl_body_def *body = tl_model_body(model, (size_t)joint->bodies[1]);
    const bool swapped = joint->bodies[0] < 0 && at->loader->diagnostics.errors == 0 &&
                         distance_from(body, ends[0], model->dimensions) <
                             distance_from(body, ends[1], model->dimensions);
    joint->anchors[0] = ends[swapped];
    joint->anchors[1] = ends[!swapped];
    return true;
}

static bool build_anchors(const tl_cursor *at, const tl_joint_entry *entry, const tl_model *model,
                          tl_joint_def *joint)
{
    const bool given = tl_cursor_has(at, "anchor");
    const tl_vec3 last = tl_model_body_start(model, (size_t)joint->bodies[1]).pose.position;
    joint->anchors[0] = joint->anchors[1] = given ? entry->anchor : last;
    if (joint->type != TL_JOINT_DISTANCE) {
        return true;
    }
    if (tl_cursor_has(at, "anchors")) {
        return read_ends(at, model, joint);
    }
    joint->anchors[1] = last;
    if (joint->bodies[0] < 0) {
        return given || tl_cursor_lacks(at, "\"anchors\", or an \"anchor\" in the world");
    }
    joint->anchors[0] = tl_model_body_start(model, (size_t)joint->bodies[0]).pose.position;
    return TL_FORBID(at, "on a distance joint between two bodies, which takes anchors", "anchor");
}

static tl_vec3 usual_axis(const tl_model *model, const tl_joint_def *joint)
{
    const tl_vec3 up = tl_vec3_axis(model->dimensions - 1);
    if (joint->type != TL_JOINT_BALL) {
        return up;
    }
    const tl_body_def *body = tl_model_body(model, (size_t)joint->bodies[1]);
    const tl_vec3 arm = tl_vec3_add(tl_vec3_sub(body->pose.position, joint->anchors[1]),
                                    tl_quat_rotate(body->pose.rotation, body->mass.center));
    return tl_vec3_length(arm) > TL_SHORTEST ? tl_vec3_normalize(arm) : up;
}

static bool build_axes(const tl_cursor *at, const tl_joint_entry *entry, const tl_model *model,
                       tl_joint_def *joint)
{
    const bool flat = model->dimensions == 2;
    joint->axis = tl_cursor_has(at, "axis") ? entry->axis : usual_axis(model, joint);
    joint->axle = tl_cursor_has(at, "axle") ? entry->axle : tl_vec3_axis(flat ? 2 : 1);
    if (flat && (joint->type == TL_JOINT_HINGE || joint->type == TL_JOINT_BALL)) {
        TL_FORBID(at, "in a 2D scene, where all turns about z", "axis");
        joint->axis = tl_vec3_axis(2);
    } else if (flat) {
        TL_FORBID(at, "in a 2D scene, where all turns about z", "axle");
    }
    if (tl_build_direction(at, "axis", &joint->axis) &&
        tl_build_direction(at, "axle", &joint->axle) && joint->type == TL_JOINT_WHEEL &&
        tl_vec3_length(tl_vec3_cross(joint->axis, joint->axle)) < least_axle_sine) {
        return tl_cursor_fail(
            at, "has its axis along its axle; a wheel's \"axis\" is its suspension's, "
                "up by default, and it spins about its \"axle\", [0, 1, 0] by default");
    }
    return true;
}

/* About every axis. `bare` is without limits or a spring. */
static bool turns_freely(const tl_cursor *at, tl_joint_type type, bool bare)
{
    const bool flat = at->loader->dimensions == 2;
    const bool driven = tl_cursor_has(at, "motor");
    switch (type) {
    case TL_JOINT_DISTANCE:
        return true;
    case TL_JOINT_BALL:
        return bare && !driven;
    case TL_JOINT_HINGE:
        return flat && bare && !driven;
    case TL_JOINT_WHEEL:
        return flat && !driven;
    case TL_JOINT_CYLINDRICAL:
        return flat && !tl_cursor_has(at, "turn");
    default:
        return false;
    }
}

static void warn_of_idle_keys(const tl_cursor *at, tl_joint_type type)
{
    const bool bare = !tl_cursor_has(at, "limits") && !tl_cursor_has(at, "spring");
    if (turns_freely(at, type, bare)) {
        TL_WARN_IDLE(at, "on a joint that turns freely, and so bears no torque", "break_torque");
    }
    if (type == TL_JOINT_WHEEL && bare) {
        TL_WARN_IDLE(at, "without a spring or limits, since the suspension is then rigid", "axis");
    }
}

static void add_joint(const tl_cursor *at, void *context)
{
    joint_list *list = context;
    tl_joint_entry entry = {0};
    const bool read = tl_read_record(at, &entry);
    tl_joint_def joint = {.name = at->name,
                          .place = at->place,
                          .type = entry.type,
                          .bodies = {-1, -1},
                          .break_force = entry.break_force,
                          .break_torque = entry.break_torque,
                          .collide = entry.collide};
    tl_names_claim(at, list->model, at->name);
    if (find_bodies(at, list->model, &joint) && read &&
        build_anchors(at, &entry, list->model, &joint)) {
        if (build_axes(at, &entry, list->model, &joint)) {
            warn_of_idle_keys(at, joint.type);
        }
        tl_build_freedoms(at, &joint);
    }
    list->items = tl_reserve(list->items, &list->capacity, list->count + 1, sizeof joint);
    list->items[list->count++] = joint;
}

void tl_build_joints(const tl_cursor *root, tl_model *model)
{
    const tl_cursor section = tl_cursor_key(root, "joints");
    joint_list list = {.model = model};
    tl_section_visit(&section, add_joint, &list);
    model->joints = tl_build_keep(root->loader, list.items, list.count, sizeof *list.items);
    model->joint_count = list.count;
}
