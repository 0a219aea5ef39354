#include "fields/silhouette.h"

#include "base/elementary.h"
#include "geometry/hull.h"
#include "geometry/trimesh.h"

static double of_box(tl_vec3 size, int dimensions, tl_vec3 direction)
{
    const double depth = dimensions == 3 ? size.z : 1;
    return tl_vec3_dot(tl_vec3_abs(direction),
                       (tl_vec3){size.y * depth, size.x * depth, size.x * size.y});
}

/* Of a triangle, or in 2D of the segment from `a` to `b`. */
static double of_facet(tl_vec3 a, tl_vec3 b, tl_vec3 c, int dimensions, tl_vec3 direction)
{
    const tl_vec3 other = dimensions == 3 ? tl_vec3_scale(tl_vec3_sub(c, a), 0.5) : tl_vec3_axis(2);
    return fabs(tl_vec3_dot(tl_vec3_cross(tl_vec3_sub(b, a), other), direction));
}

/* The faces before and behind each cover it once. */
static double of_hull(const tl_hull *hull, int dimensions, tl_vec3 direction)
{
    const tl_vec3 *points = hull->vertices;
    double sum = 0;
    for (uint32_t i = 0; dimensions == 2 && i < hull->vertex_count; i++) {
        sum += of_facet(points[i], points[(i + 1) % hull->vertex_count], points[i], 2, direction);
    }
    for (uint32_t i = 0; dimensions == 3 && i < hull->face_count; i++) {
        const uint32_t *corners = hull->corners + hull->faces[i].first;
        for (uint32_t k = 2; k < hull->faces[i].count; k++) {
            sum += of_facet(points[corners[0]], points[corners[k - 1]], points[corners[k]], 3,
                            direction);
        }
    }
    return sum / 2;
}

static double of_mesh(const tl_trimesh *mesh, tl_vec3 direction)
{
    double sum = 0;
    for (size_t i = 0; i < mesh->facet_count; i++) {
        sum +=
            of_facet(tl_trimesh_corner(mesh, i, 0), tl_trimesh_corner(mesh, i, 1),
                     tl_trimesh_corner(mesh, i, mesh->dimensions - 1), mesh->dimensions, direction);
    }
    return mesh->open_edges == 0 ? sum / 2 : sum;
}

static double of_round_shape(const tl_shape *shape, int dimensions, tl_vec3 direction)
{
    const double disc = dimensions == 3 ? TL_PI * shape->radius * shape->radius : 2 * shape->radius;
    const double along = fabs(tl_vec3_at(direction, dimensions - 1));
    const double side = shape->length * (dimensions == 3 ? 2 * shape->radius : 1) *
                        sqrt(tl_max(1 - along * along, 0));
    return shape->type == TL_SHAPE_SPHERE    ? disc
           : shape->type == TL_SHAPE_CAPSULE ? disc + side
                                             : disc * along + side;
}

static tl_vec3 outer_size(const tl_shape *container, int dimensions)
{
    const double walls = 2 * container->thickness;
    tl_vec3 size = tl_vec3_add(container->size, (tl_vec3){walls, walls, walls});
    tl_vec3_set(&size, dimensions - 1,
                tl_vec3_at(size, dimensions - 1) - (container->lid ? 0 : container->thickness));
    return size;
}

static double of_shape(const tl_shape *shape, int dimensions, tl_vec3 direction)
{
    double sum = 0;
    switch (shape->type) {
    case TL_SHAPE_SPHERE:
    case TL_SHAPE_CAPSULE:
    case TL_SHAPE_CYLINDER:
        return of_round_shape(shape, dimensions, direction);
    case TL_SHAPE_BOX:
        return of_box(shape->size, dimensions, direction);
    case TL_SHAPE_CONTAINER:
        return of_box(outer_size(shape, dimensions), dimensions, direction);
    default:
        for (size_t i = 0; i < shape->hull_count; i++) {
            sum += of_hull(&shape->hulls[i], dimensions, direction);
        }
        return shape->hull_count == 0 && shape->mesh != NULL ? of_mesh(shape->mesh, direction)
                                                             : sum;
    }
}

double tl_body_silhouette(const tl_body_def *body, int dimensions, tl_vec3 direction)
{
    double sum = 0;
    for (size_t i = 0; i < body->collider_count; i++) {
        const tl_shape *shape = &body->colliders[i].shape;
        sum += of_shape(shape, dimensions,
                        tl_quat_rotate(tl_quat_inverse(shape->pose.rotation), direction));
    }
    const tl_shape *first = &body->colliders->shape;
    if (body->collider_count == 1 && first->hull_count <= 1 && first->mesh == NULL) {
        return sum;
    }
    const double box = of_box(tl_body_size(body, dimensions), dimensions, direction);
    return box < sum ? box : sum;
}
