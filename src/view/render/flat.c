/* 2D pictures: plain figures in the legend's own colours. */
#include "view/render/picture.h"

#include <string.h>

#include "base/memory.h"
#include "view/canvas/draw.h"
#include "view/render/polygon.h"

#define SOLID_COLOR TL_RGB(0xc4ab84)
#define PLANE_COLOR TL_RGB(0xd9d2c5)
#define WALL_COLOR TL_RGB(0x7c838e)
#define INSIDE_COLOR TL_RGB(0xf4f5f7)

static tl_point pixel_of(const tl_camera *camera, tl_pose pose, double x, double y)
{
    return tl_camera_project(camera,
                             tl_camera_view(camera, tl_pose_apply(pose, (tl_vec3){x, y, 0})));
}

static void draw_box(tl_image *image, const tl_camera *camera, tl_pose pose, double width,
                     double height, tl_color color)
{
    const tl_point corners[] = {pixel_of(camera, pose, -width / 2, -height / 2),
                                pixel_of(camera, pose, width / 2, -height / 2),
                                pixel_of(camera, pose, width / 2, height / 2),
                                pixel_of(camera, pose, -width / 2, height / 2)};
    tl_draw_polygon(image, corners, TL_COUNT(corners), color);
}

/* Keeps the part of a polygon of pixels that is in the solid of a plane through `point`. */
static void cut(tl_polygon *polygon, tl_point point, tl_vec3 normal)
{
    const tl_vec3 inward = {-normal.x, normal.y, 0};
    tl_polygon_cut(polygon, inward, -tl_vec3_dot(inward, (tl_vec3){point.x, point.y, 0}));
}

/* A slope ends at the walls of the tank, if there is one. */
static void draw_plane(const tl_picture *picture, const tl_shape *plane)
{
    tl_image *image = picture->image;
    tl_polygon solid = {
        {{0, 0, 0}, {image->width, 0, 0}, {image->width, image->height, 0}, {0, image->height, 0}},
        4};
    cut(&solid, pixel_of(picture->camera, plane->pose, 0, 0),
        tl_quat_rotate(plane->pose.rotation, plane->normal));
    const tl_shape *tank = tl_staging_tank(picture->staging, picture->shot);
    for (int side = 0; side < 4 && tank != NULL && !tl_shape_is_ground(plane, 2); side++) {
        const tl_vec3 out = tl_vec3_scale(tl_vec3_axis(side / 2), side % 2 ? 1 : -1);
        cut(&solid,
            pixel_of(picture->camera, tank->pose, out.x * tank->size.x / 2,
                     out.y * tank->size.y / 2),
            tl_quat_rotate(tank->pose.rotation, out));
    }
    tl_point corners[TL_MOST_POLYGON_CORNERS];
    for (int i = 0; i < solid.count; i++) {
        corners[i] = (tl_point){solid.corners[i].x, solid.corners[i].y};
    }
    tl_draw_polygon(image, corners, (size_t)solid.count, PLANE_COLOR);
}

/* One figure, since walls that overlapped would be darker along the edges that they share. */
static void draw_container(tl_image *image, const tl_camera *camera, const tl_shape *container)
{
    const double x = container->size.x / 2;
    const double y = container->size.y / 2;
    const double out_x = x + container->thickness;
    const double out_y = y + container->thickness;
    const double top = container->lid ? out_y : y;
    /* With a lid, the two ends meet along the top. */
    const double end = container->lid ? 0 : x;
    tl_point corners[] = {{-end, top},  {-out_x, top}, {-out_x, -out_y}, {out_x, -out_y},
                          {out_x, top}, {end, top},    {end, y},         {x, y},
                          {x, -y},      {-x, -y},      {-x, y},          {-end, y}};
    for (size_t i = 0; i < TL_COUNT(corners); i++) {
        corners[i] = pixel_of(camera, container->pose, corners[i].x, corners[i].y);
    }
    tl_draw_polygon(image, corners, TL_COUNT(corners), WALL_COLOR);
}

static void draw_solid(const tl_picture *picture, const tl_shape *shape)
{
    tl_image *image = picture->image;
    const tl_camera *camera = picture->camera;
    const double diameter = 2 * shape->radius;
    switch (shape->type) {
    case TL_SHAPE_SPHERE:
        tl_draw_disc(image, pixel_of(camera, shape->pose, 0, 0), shape->radius * camera->scale,
                     SOLID_COLOR);
        break;
    case TL_SHAPE_BOX:
        draw_box(image, camera, shape->pose, shape->size.x, shape->size.y, SOLID_COLOR);
        break;
    case TL_SHAPE_CAPSULE:
        tl_draw_line(image, pixel_of(camera, shape->pose, 0, -shape->length / 2),
                     pixel_of(camera, shape->pose, 0, shape->length / 2),
                     (tl_pen){.color = SOLID_COLOR, .width = diameter * camera->scale});
        break;
    case TL_SHAPE_CYLINDER:
        draw_box(image, camera, shape->pose, diameter, shape->length, SOLID_COLOR);
        break;
    case TL_SHAPE_PLANE:
        draw_plane(picture, shape);
        break;
    case TL_SHAPE_CONTAINER:
        draw_container(image, camera, shape);
        break;
    case TL_SHAPE_TYPE_COUNT:
        break;
    }
}

/* Planes lie under other solids, and containers over them. */
static int layer_of(const tl_shape *shape)
{
    return shape->type == TL_SHAPE_PLANE ? 0 : shape->type == TL_SHAPE_CONTAINER ? 2 : 1;
}

void tl_picture_draw_flat(const tl_picture *picture)
{
    tl_image *image = picture->image;
    const tl_shot *shot = picture->shot;
    memset(image->pixels, TL_PAPER.red, 3 * (size_t)image->width * (size_t)image->height);
    for (size_t i = 0; i < shot->solid_count; i++) {
        const tl_shape *shape = &shot->solids[i].shape;
        if (shape->type == TL_SHAPE_CONTAINER) {
            draw_box(image, picture->camera, shape->pose, shape->size.x, shape->size.y,
                     INSIDE_COLOR);
        }
    }
    tl_picture_draw_flat_liquid(picture);
    for (int layer = 0; layer < 3; layer++) {
        for (size_t i = 0; i < shot->solid_count; i++) {
            const tl_shape shape = tl_staging_shape(picture->staging, &shot->solids[i]);
            if (layer_of(&shape) == layer) {
                draw_solid(picture, &shape);
            }
        }
    }
}
