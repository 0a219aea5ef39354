/* The meshes of soft bodies that have a shape. */
#include "scene/build_deformable.h"

#include <stdlib.h>

#include "geometry/hull.h"
#include "geometry/polygon.h"
#include "geometry/trimesh.h"
#include "scene/values.h"

enum {
    CIRCLE_SIDES = 24, /* in 2D */
    RING_SIDES = 16,   /* round a capsule or a cylinder */
    MOST_ROWS = 32,    /* of cells along one */
    SPHERE_CUTS = 4    /* of each edge of an icosahedron */
};

/* Corner i is on the high side of x, y and z as bits 0, 1 and 2 of i say. */
static void outline_box(tl_vec3 size, bool flat, tl_polygons *out)
{
    static const uint32_t sides[6][4] = {{0, 2, 3, 1}, {4, 5, 7, 6}, {0, 1, 5, 4},
                                         {2, 6, 7, 3}, {0, 4, 6, 2}, {1, 3, 7, 5}};
    for (int i = 0; i < (flat ? 4 : 8); i++) {
        tl_polygons_add_vertex(out, (tl_vec3){(i & 1) ? size.x / 2 : -size.x / 2,
                                              (i & 2) ? size.y / 2 : -size.y / 2,
                                              (i & 4) ? size.z / 2 : -size.z / 2});
    }
    for (int i = 0; i < (flat ? 1 : 6); i++) {
        tl_polygons_add(out, sides[i], 4);
    }
}

/* One polygon of the vertices from `first` on. */
static void close_ring(tl_polygons *out, uint32_t first, size_t count)
{
    uint32_t *corners = tl_allocate(count, sizeof *corners);
    for (uint32_t i = 0; i < count; i++) {
        corners[i] = first + i;
    }
    tl_polygons_add(out, corners, count);
    free(corners);
}

/* How many cells about as long as `side` fit a length. */
static int count_rows(double length, double side)
{
    return (int)tl_clamp(floor(length / side + 0.5), 1, MOST_ROWS);
}

/* A circle, or with a length a capsule, anticlockwise from +x. */
static void outline_stadium(double radius, double length, tl_polygons *out)
{
    const int rows = length > 0 ? count_rows(length, 2 * TL_PI * radius / CIRCLE_SIDES) : 0;
    for (int half = 0; half < 2; half++) {
        const double sign = half == 0 ? 1 : -1;
        for (int i = 0; i < CIRCLE_SIDES / 2 + rows; i++) {
            const int down = i > CIRCLE_SIDES / 2 ? i - CIRCLE_SIDES / 2 : 0;
            const double angle = 2 * TL_PI * (i - down) / CIRCLE_SIDES;
            const double height = length / 2 - (down > 0 ? length * down / rows : 0);
            const tl_vec3 point = {radius * tl_cos(angle), radius * tl_sin(angle) + height, 0};
            tl_polygons_add_vertex(out, tl_vec3_scale(point, sign));
        }
    }
    close_ring(out, 0, out->vertex_count);
}

/* Joins it to the ring before, if there is one. */
static void add_ring(double radius, double height, tl_polygons *out)
{
    const uint32_t first = (uint32_t)out->vertex_count;
    for (uint32_t i = 0; i < RING_SIDES; i++) {
        const double angle = 2 * TL_PI * i / RING_SIDES;
        const uint32_t here = first + i;
        const uint32_t next = first + (i + 1) % RING_SIDES;
        tl_polygons_add_vertex(out,
                               (tl_vec3){radius * tl_cos(angle), radius * tl_sin(angle), height});
        if (first > 0) {
            tl_polygons_add(out, (uint32_t[]){here - RING_SIDES, next - RING_SIDES, next, here}, 4);
        }
    }
}

static void close_at_pole(tl_polygons *out, uint32_t ring, double height)
{
    const uint32_t pole = tl_polygons_add_vertex(out, (tl_vec3){0, 0, height});
    for (uint32_t i = 0; i < RING_SIDES; i++) {
        tl_polygons_add(out, (uint32_t[]){ring + i, ring + (i + 1) % RING_SIDES, pole}, 3);
    }
}

/* Rings from the bottom up, and then a capsule's poles. */
static void outline_tube(const tl_shape *shape, tl_polygons *out)
{
    const double radius = shape->radius;
    const double half = shape->length / 2;
    const int rows = count_rows(shape->length, 2 * TL_PI * radius / RING_SIDES);
    const int cap = shape->type == TL_SHAPE_CAPSULE ? RING_SIDES / 4 - 1 : 0;
    for (int i = -cap; i <= rows + cap; i++) {
        const double row = tl_clamp(i, 0, rows);
        const double angle = 2 * TL_PI * (i - row) / RING_SIDES;
        add_ring(radius * tl_cos(angle), half * (2 * row / rows - 1) + radius * tl_sin(angle), out);
    }
    const uint32_t top = (uint32_t)out->vertex_count - RING_SIDES;
    if (cap > 0) {
        close_at_pole(out, 0, -half - radius);
        close_at_pole(out, top, half + radius);
    } else {
        close_ring(out, 0, RING_SIDES);
        close_ring(out, top, RING_SIDES);
    }
}

/* Cuts a triangle into smaller ones, and lifts them to the sphere. */
static void add_dome(const tl_vec3 corners[3], double radius, tl_polygons *out)
{
    for (uint32_t row = 0; row <= SPHERE_CUTS; row++) {
        for (uint32_t i = 0; i <= row; i++) {
            tl_vec3 point = tl_vec3_scale(corners[0], SPHERE_CUTS - row);
            point =
                tl_vec3_add_scaled(tl_vec3_add_scaled(point, corners[1], row - i), corners[2], i);
            const uint32_t here =
                tl_polygons_add_vertex(out, tl_vec3_scale(tl_vec3_normalize(point), radius));
            if (i > 0) {
                tl_polygons_add(out, (uint32_t[]){here - row - 1, here - 1, here}, 3);
            }
            if (i > 0 && i < row) {
                tl_polygons_add(out, (uint32_t[]){here - row - 1, here, here - row}, 3);
            }
        }
    }
}

/* An icosahedron's faces are the triples of its corners that are each other's neighbours. */
static void outline_sphere(double radius, tl_polygons *out)
{
    const double golden = (1 + sqrt(5)) / 2;
    tl_vec3 points[12] = {{0}};
    for (int i = 0; i < 12; i++) {
        tl_vec3_set(&points[i], i / 4, (i & 1) ? 1 : -1);
        tl_vec3_set(&points[i], (i / 4 + 1) % 3, (i & 2) ? golden : -golden);
    }
    for (int a = 0; a < 12; a++) {
        for (int b = a + 1; b < 12; b++) {
            for (int c = b + 1; c < 12; c++) {
                if (tl_vec3_dot(points[a], points[b]) > 1 &&
                    tl_vec3_dot(points[b], points[c]) > 1 &&
                    tl_vec3_dot(points[c], points[a]) > 1) {
                    add_dome((tl_vec3[]){points[a], points[b], points[c]}, radius, out);
                }
            }
        }
    }
    tl_polygons_weld(out);
}

static void outline_hull(const tl_hull *hull, bool flat, tl_polygons *out)
{
    for (size_t i = 0; i < hull->vertex_count; i++) {
        tl_polygons_add_vertex(out, hull->vertices[i]);
    }
    for (size_t i = 0; !flat && i < hull->face_count; i++) {
        tl_polygons_add(out, hull->corners + hull->faces[i].first, hull->faces[i].count);
    }
    if (flat) {
        close_ring(out, 0, hull->vertex_count);
    }
}

static void outline_mesh(const tl_trimesh *mesh, tl_polygons *out)
{
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        tl_polygons_add_vertex(out, mesh->vertices[i]);
    }
    for (size_t i = 0; i < mesh->facet_count; i++) {
        tl_polygons_add(out, mesh->corners + (size_t)mesh->dimensions * i,
                        (size_t)mesh->dimensions);
    }
}

/* A polygon or a polyline, whose points have been checked. */
static bool outline_points(const tl_cursor *shape, bool closed, tl_polygons *out)
{
    const tl_cursor list = tl_cursor_key(shape, "points");
    for (size_t i = 0; i < tl_cursor_count(&list); i++) {
        const tl_cursor item = tl_cursor_item(&list, i);
        double point[2] = {0};
        tl_read_numbers(&item, 2, 2, point);
        tl_polygons_add_vertex(out, (tl_vec3){point[0], point[1], 0});
    }
    for (uint32_t i = 0; !closed && i + 1 < out->vertex_count; i++) {
        tl_polygons_add(out, (uint32_t[]){i, i + 1}, 2);
    }
    const tl_hull *parts = NULL;
    size_t part_count = 0;
    tl_error error;
    if (closed && tl_polygon_split(out->vertices, out->vertex_count, &shape->loader->arena, &parts,
                                   &part_count, &error) != TL_OK) {
        return tl_cursor_fail(&list, ": %s", error.message);
    }
    if (closed) {
        close_ring(out, 0, out->vertex_count);
    }
    tl_polygons_weld(out);
    return true;
}

static bool outline_round(const tl_shape *shape, bool flat, tl_polygons *out)
{
    const bool sphere = shape->type == TL_SHAPE_SPHERE;
    if (flat && shape->type == TL_SHAPE_CYLINDER) {
        outline_box((tl_vec3){2 * shape->radius, shape->length, 0}, true, out);
    } else if (flat) {
        outline_stadium(shape->radius, sphere ? 0 : shape->length, out);
    } else if (sphere) {
        outline_sphere(shape->radius, out);
    } else {
        outline_tube(shape, out);
    }
    return true;
}

static bool outline(const tl_cursor *at, const tl_shape_entry *keys, const tl_shape *shape,
                    tl_polygons *out)
{
    const bool flat = at->loader->dimensions == 2;
    switch (shape->type) {
    case TL_SHAPE_BOX:
        outline_box(shape->size, flat, out);
        return true;
    case TL_SHAPE_SPHERE:
    case TL_SHAPE_CAPSULE:
    case TL_SHAPE_CYLINDER:
        return outline_round(shape, flat, out);
    case TL_SHAPE_HULL:
        outline_hull(shape->hulls, flat, out);
        return true;
    case TL_SHAPE_POLYGON:
    case TL_SHAPE_POLYLINE:
        return outline_points(at, shape->type == TL_SHAPE_POLYGON || keys->closed, out);
    case TL_SHAPE_MESH:
    case TL_SHAPE_REVOLVE:
    case TL_SHAPE_HEIGHTFIELD:
        outline_mesh(shape->mesh, out);
        return true;
    default:
        return TL_FAIL_AT_KEY(at, "type", "is %s, which a soft body cannot be",
                              tl_shape_type_name(shape->type));
    }
}

bool tl_build_shape_net(const tl_cursor *at, const tl_deformable_entry *entry, tl_net *net)
{
    const tl_cursor key = tl_cursor_key(at, "shape");
    tl_shape_entry keys = {0};
    tl_shape shape;
    if (!tl_read_record(&key, &keys) || !tl_build_shape(&key, &keys, &shape)) {
        return false;
    }
    tl_polygons polygons = {0};
    const bool numbered = shape.type == TL_SHAPE_MESH && !tl_cursor_has(&key, "lods") &&
                          !tl_cursor_has(&key, "simplify");
    bool built = numbered ? tl_build_file_polygons(&key, keys.up, false, &polygons)
                          : outline(&key, &keys, &shape, &polygons);
    for (size_t i = 0; i < polygons.vertex_count; i++) {
        polygons.vertices[i] = tl_pose_apply(shape.pose, polygons.vertices[i]);
    }
    built = built && tl_build_net_of(at, entry, &polygons, net);
    tl_polygons_free(&polygons);
    return built;
}
