#include "geometry/shapes.h"

#include "base/elementary.h"

tl_vec3 spot(int dimensions, double along, double depth, double height)
{
    return dimensions == 3 ? (tl_vec3){along, depth, height} : (tl_vec3){along, height, 0};
}

tl_shape box_shape(tl_vec3 min, tl_vec3 max)
{
    return (tl_shape){.type = TL_SHAPE_BOX,
                      .pose = {tl_vec3_scale(tl_vec3_add(min, max), 0.5), TL_QUAT_IDENTITY},
                      .size = tl_vec3_sub(max, min)};
}

tl_shape container_shape(tl_vec3 min, tl_vec3 max, double thickness, bool lid)
{
    tl_shape shape = box_shape(min, max);
    shape.type = TL_SHAPE_CONTAINER;
    shape.thickness = thickness;
    shape.lid = lid;
    return shape;
}

tl_shape round_shape(tl_shape_type type, tl_vec3 center, double radius, double length)
{
    return (tl_shape){type, {center, TL_QUAT_IDENTITY}, .radius = radius, .length = length};
}

tl_shape plane_shape(tl_vec3 point, tl_vec3 normal)
{
    return (tl_shape){
        TL_SHAPE_PLANE, {point, TL_QUAT_IDENTITY}, .normal = tl_vec3_normalize(normal)};
}

tl_shape roll_shape(dice *die, tl_shape_type type, int dimensions)
{
    tl_shape shape = {.type = type, .pose.position = roll_point(die, dimensions, 1)};
    const tl_vec3 angles = roll_point(die, 3, 180);
    shape.pose.rotation =
        tl_quat_from_degrees(dimensions == 3 ? angles : (tl_vec3){0, 0, angles.z});
    if (type == TL_SHAPE_PLANE) {
        shape.normal = tl_vec3_normalize(roll_point(die, dimensions, 1));
    } else if (type == TL_SHAPE_BOX || type == TL_SHAPE_CONTAINER) {
        for (int axis = 0; axis < dimensions; axis++) {
            tl_vec3_set(&shape.size, axis, roll(die, 0.4, 2));
        }
        shape.thickness = type == TL_SHAPE_CONTAINER ? roll(die, 0.01, 0.2) : 0;
    } else {
        shape.radius = roll(die, 0.2, 0.5);
        shape.length = type == TL_SHAPE_SPHERE ? 0 : roll(die, 0.4, 1);
    }
    return shape;
}

tl_vec3 shape_normal(const tl_shape *shape, int dimensions, tl_vec3 point)
{
    const double nudge = 1e-7;
    const double here = tl_region_distance(shape, dimensions, point);
    tl_vec3 normal = {0, 0, 0};
    for (int axis = 0; axis < dimensions; axis++) {
        const tl_vec3 ahead = tl_vec3_add_scaled(point, tl_vec3_axis(axis), nudge);
        tl_vec3_set(&normal, axis, (tl_region_distance(shape, dimensions, ahead) - here) / nudge);
    }
    return normal;
}
