/* 2D pictures: plain figures in the legend's own colours. */
#include "view/render/picture.h"

#include <string.h>

#include "base/memory.h"
#include "view/canvas/draw.h"
#include "view/render/polygon.h"

enum {
    STRIPS = 16 /* that threads share out */
};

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

static void draw_plane(tl_image *image, const tl_camera *camera, const tl_shape *plane)
{
    const tl_vec3 normal = tl_quat_rotate(plane->pose.rotation, plane->normal);
    const tl_vec3 inward = {-normal.x, normal.y, 0};
    const tl_point through = pixel_of(camera, plane->pose, 0, 0);
    tl_polygon solid = {
        {{0, 0, 0}, {image->width, 0, 0}, {image->width, image->height, 0}, {0, image->height, 0}},
        4};
    tl_polygon_cut(&solid, inward, -tl_vec3_dot(inward, (tl_vec3){through.x, through.y, 0}));
    tl_point corners[TL_MOST_POLYGON_CORNERS];
    for (int i = 0; i < solid.count; i++) {
        corners[i] = (tl_point){solid.corners[i].x, solid.corners[i].y};
    }
    tl_draw_polygon(image, corners, (size_t)solid.count, PLANE_COLOR);
}

static void draw_solid(tl_image *image, const tl_camera *camera, const tl_shape *shape)
{
    const double diameter = 2 * shape->radius;
    tl_shape walls[TL_MOST_CONTAINER_WALLS];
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
        draw_plane(image, camera, shape);
        break;
    case TL_SHAPE_CONTAINER:
        for (int i = tl_container_walls(shape, 2, walls) - 1; i >= 0; i--) {
            draw_box(image, camera, walls[i].pose, walls[i].size.x, walls[i].size.y, WALL_COLOR);
        }
        break;
    case TL_SHAPE_TYPE_COUNT:
        break;
    }
}

static tl_color darken(tl_color color, double factor)
{
    return (tl_color){(uint8_t)(color.red * factor), (uint8_t)(color.green * factor),
                      (uint8_t)(color.blue * factor), color.alpha};
}

/* `radius` is in pixels. */
static void draw_discs(tl_image *strip, const tl_picture *picture, double radius, double brightness)
{
    const tl_shot *shot = picture->shot;
    const tl_legend *legend = &picture->staging->legend;
    for (size_t i = 0; i < shot->particle_count; i++) {
        const tl_vec3 view = tl_camera_view(picture->camera, tl_shot_position(shot, i));
        const tl_point at = tl_camera_project(picture->camera, view);
        if (at.y + radius + 1 > strip->clip.top && at.y - radius - 1 < strip->clip.bottom) {
            const tl_color color =
                legend->colors[tl_legend_index(legend, shot->particles[i].value)];
            tl_draw_disc(strip, at, radius, darken(color, brightness));
        }
    }
}

/* Wide discs close the gaps, so that a liquid is one body. Where there are pixels enough, they are
 * darker and each particle shows at its own size on top. */
static void draw_strip(void *context, size_t index, int worker)
{
    (void)worker;
    const tl_picture *picture = context;
    tl_image strip = *picture->image;
    const double height = (double)strip.height / STRIPS;
    tl_image_clip(&strip, (tl_rectangle){0, (double)index * height, strip.width,
                                         (double)(index + 1) * height});
    const double pitch = picture->shot->spacing * picture->camera->scale;
    const bool distinct = pitch >= 5;
    draw_discs(&strip, picture, 0.68 * pitch + 0.4, distinct ? 0.84 : 1);
    if (distinct) {
        draw_discs(&strip, picture, 0.47 * pitch, 1);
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
    tl_picture shared = *picture;
    tl_parallel_for(picture->pool, STRIPS, draw_strip, &shared);
    for (int layer = 0; layer < 3; layer++) {
        for (size_t i = 0; i < shot->solid_count; i++) {
            const tl_shape shape = tl_staging_shape(picture->staging, &shot->solids[i]);
            if (layer_of(&shape) == layer) {
                draw_solid(image, picture->camera, &shape);
            }
        }
    }
}
