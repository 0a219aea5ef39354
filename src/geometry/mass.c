#include "geometry/mass.h"

#include "base/elementary.h"
#include "geometry/hull.h"
#include "geometry/moments.h"
#include "geometry/trimesh.h"

static tl_mass from_moments(const tl_moments *moments)
{
    if (!(moments->measure > 0)) {
        return (tl_mass){0};
    }
    return (tl_mass){moments->measure, tl_moments_centroid(moments),
                     tl_inertia_from_spread(tl_moments_spread(moments))};
}

static tl_mass box_mass(tl_vec3 center, tl_vec3 size, int dimensions)
{
    const double volume = size.x * size.y * (dimensions == 3 ? size.z : 1);
    const tl_sym3 squares = {size.x * size.x, size.y * size.y,
                             .zz = dimensions == 3 ? size.z * size.z : 0};
    return (tl_mass){volume, center, tl_inertia_from_spread(tl_sym3_scale(squares, volume / 12))};
}

/* A tube, the two halves of a ball, or the one between the others. */
static tl_mass round_mass(const tl_shape *shape, int dimensions)
{
    const double r = shape->radius;
    const double half = shape->type == TL_SHAPE_SPHERE ? 0 : shape->length / 2;
    const double section = dimensions == 3 ? TL_PI * r * r : 2 * r;
    double volume = 2 * half * section;
    double across = volume * r * r / (dimensions + 1);
    double along = volume * half * half / 3;
    if (shape->type != TL_SHAPE_CYLINDER) {
        const double ball = TL_PI * r * r * (dimensions == 3 ? 4 * r / 3 : 1);
        const double cap_center = dimensions == 3 ? 3 * r / 8 : 4 * r / (3 * TL_PI);
        const double own = ball * r * r / (dimensions + 2);
        volume += ball;
        across += own;
        along += own + ball * half * (half + 2 * cap_center);
    }
    const tl_sym3 spread =
        dimensions == 3 ? (tl_sym3){across, across, .zz = along} : (tl_sym3){across, .yy = along};
    return (tl_mass){volume, .inertia = tl_inertia_from_spread(spread)};
}

/* The walls of each axis stand between those of the later axes, so that none overlap. */
static tl_mass container_mass(const tl_shape *shape, int dimensions)
{
    tl_mass sum = {0};
    tl_vec3 covered = shape->size;
    for (int axis = 0; axis < dimensions; axis++) {
        const double inside = tl_vec3_at(shape->size, axis);
        tl_vec3 size = covered;
        tl_vec3_set(&size, axis, shape->thickness);
        const int sides = axis < dimensions - 1 || shape->lid ? 2 : 1;
        for (int side = 0; side < sides; side++) {
            const double out = (side - 0.5) * (inside + shape->thickness);
            const tl_vec3 center = tl_vec3_scale(tl_vec3_axis(axis), out);
            sum = tl_mass_join(sum, box_mass(center, size, dimensions));
        }
        tl_vec3_set(&covered, axis, inside + 2 * shape->thickness);
    }
    return sum;
}

static tl_mass hulls_mass(const tl_shape *shape, int dimensions)
{
    tl_mass sum = {0};
    for (size_t i = 0; i < shape->hull_count; i++) {
        const tl_moments moments = tl_hull_moments(&shape->hulls[i], dimensions);
        sum = tl_mass_join(sum, from_moments(&moments));
    }
    return sum;
}

static tl_mass mesh_mass(const tl_trimesh *mesh, bool shell)
{
    const int dimensions = mesh->dimensions;
    tl_moments moments = {.origin =
                              tl_vec3_scale(tl_vec3_add(mesh->bounds.min, mesh->bounds.max), 0.5)};
    for (size_t i = 0; i < mesh->facet_count; i++) {
        const tl_vec3 facet[3] = {tl_trimesh_corner(mesh, i, 0), tl_trimesh_corner(mesh, i, 1),
                                  tl_trimesh_corner(mesh, i, dimensions - 1)};
        if (shell) {
            const tl_vec3 edge = tl_vec3_sub(facet[1], facet[0]);
            const tl_vec3 area = tl_vec3_cross(edge, tl_vec3_sub(facet[2], facet[0]));
            tl_moments_add(&moments, facet, dimensions,
                           dimensions == 3 ? tl_vec3_length(area) / 2 : tl_vec3_length(edge));
        } else {
            tl_moments_add_cone(&moments, facet, dimensions);
        }
    }
    return from_moments(&moments);
}

/* At unit density, in the shape's own frame. */
static tl_mass own_mass(const tl_shape *shape, int dimensions)
{
    switch (shape->type) {
    case TL_SHAPE_SPHERE:
    case TL_SHAPE_CAPSULE:
    case TL_SHAPE_CYLINDER:
        return round_mass(shape, dimensions);
    case TL_SHAPE_BOX:
        return box_mass((tl_vec3){0, 0, 0}, shape->size, dimensions);
    case TL_SHAPE_CONTAINER:
        return container_mass(shape, dimensions);
    case TL_SHAPE_HULL:
    case TL_SHAPE_HULLS:
    case TL_SHAPE_POLYGON:
        return hulls_mass(shape, dimensions);
    case TL_SHAPE_MESH:
    case TL_SHAPE_REVOLVE:
    case TL_SHAPE_POLYLINE:
        return shape->mesh->open_edges == 0 ? mesh_mass(shape->mesh, false) : (tl_mass){0};
    default:
        return (tl_mass){0};
    }
}

static tl_mass place(tl_mass own, tl_pose pose, double density)
{
    const tl_basis basis = tl_basis_of(pose.rotation);
    return (tl_mass){own.mass * density, tl_pose_apply(pose, own.center),
                     tl_sym3_scale(tl_sym3_rotate(&own.inertia, &basis), density)};
}

tl_mass tl_mass_of(const tl_shape *shape, int dimensions, double density)
{
    return place(own_mass(shape, dimensions), shape->pose, density);
}

tl_mass tl_mass_of_shell(const tl_shape *shape)
{
    const tl_mass own = shape->mesh != NULL ? mesh_mass(shape->mesh, true) : (tl_mass){0};
    tl_mass shell = place(own, shape->pose, own.mass > 0 ? 1 / own.mass : 0);
    shell.mass = own.mass > 0;
    return shell;
}

tl_mass tl_mass_join(tl_mass a, tl_mass b)
{
    if (a.mass == 0 || b.mass == 0) {
        return b.mass == 0 ? a : b;
    }
    const double mass = a.mass + b.mass;
    const tl_vec3 apart = tl_vec3_sub(b.center, a.center);
    const tl_sym3 orbit =
        tl_inertia_from_spread(tl_sym3_scale(tl_sym3_outer(apart), a.mass * b.mass / mass));
    return (tl_mass){mass, tl_vec3_add_scaled(a.center, apart, b.mass / mass),
                     tl_sym3_add(tl_sym3_add(a.inertia, b.inertia), orbit)};
}
