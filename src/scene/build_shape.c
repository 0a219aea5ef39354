/* Placements and shapes. */
#include "scene/build.h"

#include "base/elementary.h"

/* Below this, squares of components would underflow. */
static const double shortest_direction = 1e-100;

bool tl_build_pose(const tl_cursor *at, const tl_placement_entry *entry, tl_pose *pose)
{
    *pose = (tl_pose){entry->position, TL_QUAT_IDENTITY};
    if (!tl_cursor_has(at, "quaternion")) {
        if (tl_cursor_has(at, "rotation")) {
            pose->rotation = tl_quat_from_degrees(entry->rotation);
        }
        return true;
    }
    if (tl_cursor_has(at, "rotation")) {
        return TL_FAIL_AT_KEY(at, "quaternion", "cannot stand beside rotation; give one of them");
    }
    const double *q = entry->quaternion;
    const double length = sqrt(q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3]);
    if (length < shortest_direction) {
        return TL_FAIL_AT_KEY(at, "quaternion", "cannot be zero; [0, 0, 0, 1] is no rotation");
    }
    if (at->loader->dimensions == 2 && (q[0] != 0 || q[1] != 0)) {
        return TL_FAIL_AT_KEY(at, "quaternion", "must turn about z in a 2D scene: [0, 0, z, w]");
    }
    pose->rotation = (tl_quat){q[0] / length, q[1] / length, q[2] / length, q[3] / length};
    return true;
}

bool tl_build_direction(const tl_cursor *record, const char *key, tl_vec3 *vector)
{
    if (tl_vec3_length(*vector) < shortest_direction) {
        return TL_FAIL_AT_KEY(record, key, "is a direction, so it cannot be zero");
    }
    *vector = tl_vec3_normalize(*vector);
    return true;
}

bool tl_build_corners(const tl_cursor *record, tl_vec3 min, tl_vec3 max)
{
    for (int axis = 0; axis < record->loader->dimensions; axis++) {
        if (!(tl_vec3_at(max, axis) - tl_vec3_at(min, axis) >= TL_SHORTEST)) {
            return TL_FAIL_AT_KEY(record, "max",
                                  "must be above min on every axis, but in %c it is %.10g and min "
                                  "is %.10g",
                                  'x' + axis, tl_vec3_at(max, axis), tl_vec3_at(min, axis));
        }
    }
    return true;
}

static bool build_box(const tl_cursor *at, const tl_shape_entry *entry, tl_shape *shape)
{
    const bool has_min = tl_cursor_has(at, "min");
    const bool has_max = tl_cursor_has(at, "max");
    if (tl_cursor_has(at, "size")) {
        shape->size = entry->size;
        return !(has_min || has_max) ||
               TL_FAIL_AT_KEY(at, "size", "cannot stand beside min and max; give one or the other");
    }
    if (!has_min || !has_max) {
        return tl_cursor_lacks(at, has_min   ? "\"max\" beside \"min\""
                                   : has_max ? "\"min\" beside \"max\""
                                             : "\"size\", or \"min\" and \"max\"");
    }
    const tl_vec3 centre = tl_vec3_scale(tl_vec3_add(entry->min, entry->max), 0.5);
    shape->size = tl_vec3_sub(entry->max, entry->min);
    shape->pose.position =
        tl_cursor_has(at, "position") ? tl_pose_apply(shape->pose, centre) : centre;
    return tl_build_corners(at, entry->min, entry->max);
}

bool tl_build_shape(const tl_cursor *at, const tl_shape_entry *entry, tl_shape *shape)
{
    *shape = (tl_shape){.type = entry->type == TL_SHAPE_CIRCLE ? TL_SHAPE_SPHERE
                                                               : (tl_shape_type)entry->type,
                        .radius = entry->radius,
                        .length = entry->length,
                        .thickness = entry->thickness,
                        .lid = entry->lid};
    if (!tl_build_pose(at, &entry->placement, &shape->pose)) {
        return false;
    }
    if (shape->type == TL_SHAPE_PLANE) {
        shape->normal =
            tl_cursor_has(at, "normal") ? entry->normal : tl_vec3_axis(at->loader->dimensions - 1);
        return tl_build_direction(at, "normal", &shape->normal);
    }
    const bool box = shape->type == TL_SHAPE_BOX || shape->type == TL_SHAPE_CONTAINER;
    return !box || build_box(at, entry, shape);
}

bool tl_build_region(const tl_cursor *at, const tl_shape_entry *entry, tl_shape *shape)
{
    static const char *const idle[] = {"lid", "thickness"};
    for (size_t i = 0; i < TL_COUNT(idle); i++) {
        const tl_cursor key = tl_cursor_key(at, idle[i]);
        if (key.node != NULL) {
            tl_cursor_warn(&key, "does nothing here: as a region, a container is its cavity");
        }
    }
    return tl_build_shape(at, entry, shape);
}
