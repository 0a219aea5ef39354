#include "view/render/scenery.h"

#include <stdlib.h>

#include "base/memory.h"
#include "view/render/polygon.h"

enum {
    BOX_SIDES = 6 /* side 2 axis is the low one of an axis, and 2 axis + 1 the high one */
};

typedef struct builder {
    tl_scenery *scenery;
    const tl_camera *camera;
    tl_bounds room; /* what planes other than the ground are cut to */
} builder;

/* A circle of a turned shape. */
typedef struct ring {
    double radius, height;
    double tilt; /* of its normal above the level, in radians */
} ring;

static void add_face(tl_scenery *scenery, tl_face face)
{
    scenery->faces =
        tl_reserve(scenery->faces, &scenery->face_capacity, scenery->face_count + 1, sizeof face);
    scenery->faces[scenery->face_count++] = face;
}

/* `face` has all but the corners. */
static void add_polygon(tl_scenery *scenery, const tl_polygon *polygon, tl_face face)
{
    for (int i = 2; i < polygon->count; i++) {
        face.corners[0] = polygon->corners[0];
        face.corners[1] = polygon->corners[i - 1];
        face.corners[2] = polygon->corners[i];
        add_face(scenery, face);
    }
}

static tl_vec3 outward(int side)
{
    return tl_vec3_scale(tl_vec3_axis(side / 2), side % 2 ? 1 : -1);
}

static tl_polygon box_side(tl_bounds box, tl_pose pose, int side)
{
    const int base = side % 2 << side / 2;
    const int first = 1 << (side / 2 + 2 - side % 2) % 3;
    const int second = 1 << (side / 2 + 1 + side % 2) % 3;
    const int corners[] = {base, base | first, base | first | second, base | second};
    tl_polygon polygon = {.count = 4};
    for (int i = 0; i < 4; i++) {
        polygon.corners[i] = tl_pose_apply(pose, tl_bounds_corner(box, corners[i]));
    }
    return polygon;
}

static void add_box_side(tl_scenery *scenery, tl_bounds box, tl_pose pose, int side, tl_face face)
{
    const tl_polygon polygon = box_side(box, pose, side);
    face.normal = tl_quat_rotate(pose.rotation, outward(side));
    face.grid.across = tl_quat_rotate(pose.rotation, tl_vec3_axis((side / 2 + 1) % 3));
    face.grid.along = tl_quat_rotate(pose.rotation, tl_vec3_axis((side / 2 + 2) % 3));
    add_polygon(scenery, &polygon, face);
}

static tl_bounds centered(tl_vec3 size)
{
    return (tl_bounds){tl_vec3_scale(size, -0.5), tl_vec3_scale(size, 0.5)};
}

static void add_box(tl_scenery *scenery, const tl_shape *box)
{
    for (int side = 0; side < BOX_SIDES; side++) {
        add_box_side(scenery, centered(box->size), box->pose, side,
                     (tl_face){.finish = TL_FINISH_SOLID});
    }
}

static double side_of(tl_bounds box, int side)
{
    return tl_vec3_at(side % 2 ? box.max : box.min, side / 2);
}

static void move_side(tl_bounds *box, int side, double coordinate)
{
    tl_vec3_set(side % 2 ? &box->max : &box->min, side / 2, coordinate);
}

/* A wall goes if it is between the eye and the inside, or overhead, where it would keep the light
 * out. */
static bool is_kept(const tl_shape *container, int side, tl_vec3 eye)
{
    const tl_vec3 normal = outward(side);
    const double beyond = tl_vec3_dot(normal, tl_pose_unapply(container->pose, eye)) -
                          tl_vec3_at(container->size, side / 2) / 2;
    return (side < BOX_SIDES - 1 || container->lid) && beyond <= 0 &&
           tl_quat_rotate(container->pose.rotation, normal).z < 0.7;
}

static void add_wires(tl_scenery *scenery, const tl_shape *container, const bool kept[BOX_SIDES])
{
    const tl_bounds cavity = centered(container->size);
    for (int corner = 0; corner < 8; corner++) {
        for (int axis = 0; axis < 3; axis++) {
            const int a = (axis + 1) % 3;
            const int b = (axis + 2) % 3;
            if (corner >> axis & 1 || kept[2 * a + (corner >> a & 1)] ||
                kept[2 * b + (corner >> b & 1)]) {
                continue;
            }
            scenery->wires = tl_reserve(scenery->wires, &scenery->wire_capacity,
                                        scenery->wire_count + 1, sizeof *scenery->wires);
            scenery->wires[scenery->wire_count++] = (tl_wire){
                tl_pose_apply(container->pose, tl_bounds_corner(cavity, corner)),
                tl_pose_apply(container->pose, tl_bounds_corner(cavity, corner | 1 << axis))};
        }
    }
}

/* The walls that are kept end flush with the cavity where their neighbours are gone. */
static void add_container(const builder *build, const tl_shape *container)
{
    const tl_bounds cavity = centered(container->size);
    const tl_bounds whole = tl_bounds_widen(cavity, container->thickness);
    tl_bounds outer = cavity;
    bool kept[BOX_SIDES];
    for (int side = 0; side < BOX_SIDES; side++) {
        kept[side] = is_kept(container, side, build->camera->eye);
        move_side(&outer, side, side_of(kept[side] ? whole : cavity, side));
    }
    for (int wall = 0; wall < BOX_SIDES; wall++) {
        tl_bounds box = outer;
        move_side(&box, wall ^ 1, side_of(cavity, wall));
        for (int side = 0; side < BOX_SIDES && kept[wall]; side++) {
            const tl_face face = {.finish = side == (wall ^ 1) ? TL_FINISH_LINING : TL_FINISH_WALL,
                                  .grid.origin = tl_pose_apply(container->pose, cavity.min)};
            add_box_side(build->scenery, box, container->pose, side, face);
        }
    }
    add_wires(build->scenery, container, kept);
}

/* The ground is a square that outreaches its fading. Any other plane is the part of the room that
 * is solid, so that it hides nothing beyond. */
static void add_plane(const builder *build, const tl_shape *plane)
{
    const tl_camera *camera = build->camera;
    const tl_vec3 normal = tl_quat_rotate(plane->pose.rotation, plane->normal);
    const double level = tl_vec3_dot(normal, plane->pose.position);
    if (tl_vec3_dot(normal, camera->eye) <= level) {
        return;
    }
    const bool ground = tl_shape_is_ground(plane, 3);
    const tl_vec3 level_line = tl_vec3_normalize(tl_vec3_cross(normal, tl_vec3_axis(2)));
    const tl_vec3 across = ground || normal.z < -0.9999
                               ? tl_vec3_normalize(tl_vec3_cross(tl_vec3_axis(1), normal))
                               : level_line;
    const tl_vec3 along = tl_vec3_cross(normal, across);
    const tl_vec3 middle = ground ? tl_camera_target(camera) : build->room.min;
    const double reach = ground ? TL_GROUND_REACH * camera->radius
                                : tl_vec3_length(tl_vec3_sub(build->room.max, build->room.min));
    /* A little low, so that a floor at the same height shows. */
    const double drop = tl_vec3_dot(normal, middle) - level + 2e-4 * camera->radius;
    const tl_vec3 foot = tl_vec3_add_scaled(middle, normal, -drop);
    tl_polygon top = {.count = 4};
    for (int i = 0; i < 4; i++) {
        const tl_vec3 beside = tl_vec3_add_scaled(foot, across, i == 1 || i == 2 ? reach : -reach);
        top.corners[i] = tl_vec3_add_scaled(beside, along, i < 2 ? -reach : reach);
    }
    for (int side = 0; side < BOX_SIDES && !ground; side++) {
        const tl_vec3 out = outward(side);
        tl_polygon flank = box_side(build->room, (tl_pose){.rotation = TL_QUAT_IDENTITY}, side);
        tl_polygon_cut(&top, tl_vec3_scale(out, -1), tl_vec3_dot(out, flank.corners[0]));
        tl_polygon_cut(&flank, tl_vec3_scale(normal, -1), tl_vec3_dot(normal, foot));
        add_polygon(build->scenery, &flank, (tl_face){.normal = out, .finish = TL_FINISH_FLANK});
    }
    add_polygon(build->scenery, &top,
                (tl_face){.normal = normal,
                          .finish = ground ? TL_FINISH_GROUND : TL_FINISH_SLOPE,
                          .grid = {plane->pose.position, across, along}});
}

/* The surface between two circles round the shape's axis, from the lower to the upper. */
static void add_belt(tl_scenery *scenery, tl_pose pose, ring lower, ring upper, int segments)
{
    static const int CORNERS[2][3] = {{0, 1, 3}, {0, 3, 2}};
    for (int segment = 0; segment < segments; segment++) {
        tl_vec3 points[4];
        tl_vec3 normals[4];
        for (int i = 0; i < 4; i++) {
            const ring circle = i < 2 ? lower : upper;
            const double angle = 2 * M_PI * (segment + i % 2) / segments;
            const tl_vec3 out = {cos(angle), sin(angle), 0};
            points[i] = tl_pose_apply(
                pose, (tl_vec3){out.x * circle.radius, out.y * circle.radius, circle.height});
            normals[i] = tl_quat_rotate(
                pose.rotation,
                (tl_vec3){out.x * cos(circle.tilt), out.y * cos(circle.tilt), sin(circle.tilt)});
        }
        const tl_vec3 normal = tl_vec3_normalize(
            tl_vec3_cross(tl_vec3_sub(points[3], points[0]), tl_vec3_sub(points[2], points[1])));
        for (int half = 0; half < 2; half++) {
            const int *c = CORNERS[half];
            add_face(scenery, (tl_face){.corners = {points[c[0]], points[c[1]], points[c[2]]},
                                        .normal = normal,
                                        .curved = true,
                                        .normals = {normals[c[0]], normals[c[1]], normals[c[2]]}});
        }
    }
}

static ring latitude(double radius, double center, double tilt)
{
    return (ring){radius * cos(tilt), center + radius * sin(tilt), tilt};
}

/* A sphere, capsule or cylinder, with segments enough to be within a fifth of a pixel. */
static void add_round(const builder *build, const tl_shape *shape)
{
    const double radius = shape->radius;
    const double half = shape->type == TL_SHAPE_SPHERE ? 0 : shape->length / 2;
    const int quarter = (int)tl_clamp(ceil(1.25 * sqrt(radius * build->camera->scale)), 2, 32);
    const double step = M_PI / 2 / quarter;
    tl_scenery *scenery = build->scenery;
    if (half > 0) {
        add_belt(scenery, shape->pose, (ring){radius, -half, 0}, (ring){radius, half, 0},
                 4 * quarter);
    }
    if (shape->type == TL_SHAPE_CYLINDER) {
        add_belt(scenery, shape->pose, (ring){0, -half, -M_PI / 2},
                 (ring){radius, -half, -M_PI / 2}, 4 * quarter);
        add_belt(scenery, shape->pose, (ring){radius, half, M_PI / 2}, (ring){0, half, M_PI / 2},
                 4 * quarter);
        return;
    }
    for (int i = -quarter; i < quarter; i++) {
        const double center = i < 0 ? -half : half;
        add_belt(scenery, shape->pose, latitude(radius, center, i * step),
                 latitude(radius, center, (i + 1) * step), 4 * quarter);
    }
}

void tl_scenery_build(tl_scenery *scenery, const tl_shot *shot, const tl_staging *staging,
                      const tl_camera *camera)
{
    const tl_shape *tank = tl_staging_tank(staging, shot);
    const builder build = {scenery, camera,
                           tank != NULL ? tl_region_bounds(tank, 3) : staging->bounds};
    scenery->face_count = 0;
    scenery->wire_count = 0;
    for (size_t i = 0; i < shot->solid_count; i++) {
        const tl_shape shape = tl_staging_shape(staging, &shot->solids[i]);
        switch (shape.type) {
        case TL_SHAPE_SPHERE:
        case TL_SHAPE_CAPSULE:
        case TL_SHAPE_CYLINDER:
            add_round(&build, &shape);
            break;
        case TL_SHAPE_BOX:
            add_box(scenery, &shape);
            break;
        case TL_SHAPE_PLANE:
            add_plane(&build, &shape);
            break;
        case TL_SHAPE_CONTAINER:
            add_container(&build, &shape);
            break;
        case TL_SHAPE_TYPE_COUNT:
            break;
        }
    }
}

void tl_scenery_free(tl_scenery *scenery)
{
    free(scenery->faces);
    free(scenery->wires);
    *scenery = (tl_scenery){0};
}
