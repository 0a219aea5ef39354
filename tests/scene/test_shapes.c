#include "base/elementary.h"
#include "geometry/hull.h"
#include "geometry/trimesh.h"
#include "scene/fixture.h"

#define BODY(keys) "duration: 1\nbodies:\n  a: {type: static, " keys "}\n"
#define SHAPE(keys) BODY("shape: {type: " keys "}")
#define FLAT(text) "dimensions: 2\n" text
#define REGION(keys) "duration: 1\nprobes:\n  p: {type: count, region: {type: " keys "}}\n"
#define GRID "ncols 3\nnrows 2\nxllcorner 500000\nyllcorner 6000000\ncellsize 10\n"

static const char *const files[] = {
    /* clang-format off */
    "wedge.obj", "v 0 0 0\nv 1 0 0\nv 0 2 0\nv 0 0 3\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n",
    "sheet.obj", "v 0 0 0\nv 1 0 0\nv 0 2 0\nf 1 2 3\n",
    "cloud.obj", "v 0 0 0\nv 1 0 0\nv 0 2 0\nv 0 0 3\nv .1 .1 .1\n",
    "bad.obj", "v 0 0 0\nv 1\n\n",
    "map.asc", (GRID "1 2 -9999\n4 5 6\n"),
    "short.asc", (GRID "1 2 3\n4 5\n"),
    "grid.csv", "0,0,7\n0,0,0\n",
    "ragged.csv", "0,0,7\n0,0\n1,1,1\n",
    "line.csv", "h\n1\n3\n2\n",
    NULL,
    /* clang-format on */
};

static const tl_collider_def *collider_of(const char *text)
{
    return &LOAD(text, .files = files)->model.body_defs[0].colliders[0];
}

static double volume_of(const char *text, int dimensions)
{
    return tl_mass_of(&collider_of(text)->shape, dimensions, 1).mass;
}

/* The height at which a ray from above hits the first body, or NaN. */
static double height_at(const char *text, int dimensions, double x, double y)
{
    const tl_body_def *body = &LOAD(text, .files = files)->model.body_defs[0];
    tl_shape shape = body->colliders[0].shape;
    shape.pose = tl_pose_compose(body->pose, shape.pose);
    tl_ray ray = {{x, y, 0}, tl_vec3_scale(tl_vec3_axis(dimensions - 1), -1), INFINITY, NULL};
    tl_vec3_set(&ray.start, dimensions - 1, 100);
    tl_ray_hit hit;
    return tl_ray_cast(&shape, dimensions, &ray, &hit) ? 100 - hit.distance : NAN;
}

TEST(a_file_is_turned_up_and_then_scaled)
{
    const tl_trimesh *mesh = collider_of(SHAPE("mesh, file: wedge.obj, up: y"))->shape.mesh;
    ASSERT_VECTOR(mesh->bounds.min, 0, -3, 0);
    ASSERT_VECTOR(mesh->bounds.max, 1, 0, 2);
    const tl_hull *hull =
        collider_of(SHAPE("hull, file: cloud.obj, up: x, scale: [1, -1, 10]"))->shape.hulls;
    ck_assert_uint_eq(hull->vertex_count, 4);
    ASSERT_VECTOR(hull->bounds.min, -3, -2, 0);
    ASSERT_VECTOR(hull->bounds.max, 0, 0, 10);
    ck_assert_double_eq_tol(volume_of(SHAPE("mesh, file: wedge.obj, scale: -0.1"), 3), 1e-3, 1e-15);
    ck_assert_double_eq_tol(volume_of(SHAPE("hulls, file: wedge.obj, scale: 2"), 3), 8, 1e-12);
}

TEST(a_bodys_scale_acts_along_its_own_axes)
{
    const tl_shape *box = &collider_of(BODY("scale: [2, 3, 4], shape: {type: box, size: [1, 1, 1], "
                                            "position: [1, 1, 1], rotation: [0, 0, 90]}"))
                               ->shape;
    ASSERT_VECTOR(box->size, 3, 2, 4);
    ASSERT_VECTOR(box->pose.position, 2, 3, 4);
    const tl_shape *rod = &collider_of(BODY("scale: [5, 2, 2], shape: {type: cylinder, radius: 1, "
                                            "length: 1, rotation: [0, 90, 0]}"))
                               ->shape;
    ASSERT_VECTOR(((tl_vec3){rod->radius, rod->length, 0}), 2, 5, 0);
    const tl_shape *plane =
        &collider_of(BODY("scale: [3, 1, 4], shape: {type: plane, normal: [1, 0, 1]}"))->shape;
    ASSERT_VECTOR(plane->normal, 0.8, 0, 0.6);
    const char *diamond = FLAT(BODY("scale: [4, 1], shape: {type: polygon, rotation: 45, points: "
                                    "[[-1, -1], [1, -1], [1, 1], [-1, 1]]}"));
    ck_assert_double_eq_tol(height_at(diamond, 2, 2, 0), sqrt(2) - 0.5, 1e-12);
}

TEST(copies_share_their_hulls_and_meshes)
{
    const tl_scene *scene = LOAD(
        BODY("repeat: 2, scale: 2, shapes: [{type: mesh, file: wedge.obj, scale: 3}, {type: hull, "
             "points: [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]]}, {type: heightfield, height: x,"
             " size: [1, 1], cells: 2}, {type: mesh, file: ./wedge.obj, scale: 1 + i}]"),
        .files = files);
    const tl_collider_def *a = scene->model.body_defs[0].colliders;
    const tl_collider_def *b = scene->model.body_defs[1].colliders;
    ck_assert(a[0].shape.mesh == b[0].shape.mesh && a[1].shape.hulls == b[1].shape.hulls);
    ck_assert(a[2].shape.mesh == b[2].shape.mesh && a[3].shape.mesh != b[3].shape.mesh);
    ck_assert_uint_eq(scene->asset_count, 1);
}

TEST(the_last_level_of_detail_collides_and_the_first_is_seen)
{
    const tl_collider_def *def = collider_of(SHAPE("mesh, lods: [wedge.obj, sheet.obj]"));
    ck_assert(def->shape.mesh->facet_count == 1 && def->look->facet_count == 4);
    def = collider_of(SHAPE("mesh, file: wedge.obj, lods: sheet.obj, scale: 2"));
    ck_assert(def->shape.mesh->facet_count == 1 && def->look->bounds.max.z == 6);
    ck_assert_ptr_null(collider_of(SHAPE("mesh, file: wedge.obj, simplify: 4"))->look);
}

TEST(heights_have_their_first_row_at_plus_y)
{
    const char *table = SHAPE("heightfield, file: grid.csv, size: [4, 2], position: [10, 0, 1]");
    ck_assert_double_eq_tol(height_at(table, 3, 12, 1), 8, 1e-12);
    ck_assert_double_eq_tol(height_at(table, 3, 12, -1), 1, 1e-12);
    ck_assert_double_eq_tol(height_at(table, 3, 8, 1), 1, 1e-12);
    const char *slope = SHAPE("heightfield, height: x + 10 * y, size: [4, 2], cells: [3, 5]");
    ck_assert_double_eq_tol(height_at(slope, 3, 1.3, 0.7), 8.3, 1e-12);
    ck_assert_uint_eq(collider_of(slope)->shape.mesh->facet_count, 30);
    const char *profile = FLAT(SHAPE("heightfield, file: line.csv, size: 2"));
    ck_assert_double_eq_tol(height_at(profile, 2, 0.5, 0), 2.5, 1e-12);
    ck_assert(tl_trimesh_contains(collider_of(profile)->shape.mesh, (tl_vec3){0, 0, 0}));
    ck_assert(tl_trimesh_contains(collider_of(slope)->shape.mesh, (tl_vec3){0, 0, -1}));
}

TEST(an_esri_grid_lies_at_its_map_coordinates_with_its_holes)
{
    const char *map = SHAPE("heightfield, file: map.asc");
    ck_assert_double_eq_tol(height_at(map, 3, 500005, 6000015), 1, 1e-9);
    ck_assert_double_eq_tol(height_at(map, 3, 500020, 6000005), 5.5, 1e-9);
    ck_assert_double_nan(height_at(map, 3, 500024, 6000014));
    const char *moved = SHAPE("heightfield, file: map.asc, size: [2, 2]");
    ck_assert_double_eq_tol(height_at(moved, 3, -1, 1), 1, 1e-12);
}

TEST(a_profile_that_closes_turns_into_a_solid)
{
    const char *cone = SHAPE("revolve, profile: [[0, 0], [1, 0], [sin(pi), 3]]");
    ck_assert_double_eq_tol(volume_of(cone, 3), TL_PI, 0.002);
    const char *ring = SHAPE("revolve, profile: [[1, 0], [1, 1], [2, 1], [2, 0]], closed: true, "
                             "segments: 4");
    ck_assert_double_eq_tol(volume_of(ring, 3), 6, 1e-12);
    const char *flat = FLAT(SHAPE("revolve, profile: [[0, 0], [1, 0], [0, 3], [0, 0]]"));
    ck_assert_double_eq_tol(volume_of(flat, 2), 3, 1e-12);
    const char *loop = FLAT(SHAPE("polyline, points: [[0, 0], [0, 1], [4, 0]], closed: true"));
    ck_assert_double_eq_tol(volume_of(loop, 2), 2, 1e-12);
    ck_assert_uint_eq(
        collider_of(SHAPE("revolve, profile: [[0, 0], [1, 1]]"))->shape.mesh->open_edges, 128);
}

TEST(a_wrong_shape_is_an_error_at_its_place)
{
    static const char *const cases[][2] = {
        {SHAPE("mesh"), "3:21: bodies.a.shape needs \"file\" or \"lods\""},
        {SHAPE("mesh, file: bad.obj"), "bad.obj:2:0: the line ends where a vertex's y"},
        {SHAPE("mesh, lods: [wedge.obj, none.obj, sheet.obj]"), "cannot read \"none.obj\""},
        {SHAPE("mesh, file: cloud.obj"), "\"cloud.obj\": it has points but no faces"},
        {SHAPE("mesh, file: wedge.obj, scale: [1, 0, 1]"), "scale cannot be 0"},
        {SHAPE("mesh, file: wedge.obj, scale: [1, 2]"), "must be 1 number or 3, not 2"},
        {SHAPE("mesh, file: wedge.obj, scale: 1e10"), "reaches 3e+10 m"},
        {SHAPE("mesh, file: wedge.obj, simplify: 2"), "simplify cannot use \"wedge.obj\""},
        {SHAPE("hull"), "needs \"points\" or \"file\""},
        {SHAPE("hull, file: sheet.obj"), "file cannot use \"sheet.obj\""},
        {SHAPE("hull, points: [[0, 0, 0], [1, 0, 0], [0, 1, 0]]"), "at least 4 points, not 3"},
        {SHAPE("hull, points: [[0, 0, 0], [1, 0, 0], [0, 1, 0], [1, 1, 0]]"), "shape.points: "},
        {SHAPE("polygon, points: [[0, 0], [1, 0], [0, 1]]"), "which is for 2D scenes"},
        {FLAT(SHAPE("polygon, points: [[0, 0], [1, 1], [1, 0], [0, 2]]")), "shape.points: "},
        {FLAT(SHAPE("polyline, points: [[0, 0], [0, 0]]")), "no segment with a length"},
        {FLAT(SHAPE("mesh, file: wedge.obj")), "for 3D scenes; use a polyline"},
        {FLAT(SHAPE("hull, file: wedge.obj")), "a 2D scene cannot use"},
        {SHAPE("revolve, profile: [[1, 0], [-1, 1]]"), "profile[1] is [radius, height]"},
        {SHAPE("revolve, profile: [[0, 0], [0, 1]]"), "lies on the axis"},
        {SHAPE("heightfield, size: [1, 1]"), "needs \"file\" or \"height\""},
        {SHAPE("heightfield, file: grid.csv"), "the shape needs \"size\""},
        {SHAPE("heightfield, file: grid.csv, size: [1, 1, 1]"), "is [x, y] for a heightfield"},
        {SHAPE("heightfield, file: map.asc, range: [0, 1]"), "\"range\" is for images"},
        {SHAPE("heightfield, file: map.asc, cells: 3"), "cells does nothing with a file"},
        {SHAPE("heightfield, file: short.asc"), "short.asc:7:0: the file ends after 5 of its 6"},
        {SHAPE("heightfield, file: ragged.csv, size: [1, 1]"), "ragged.csv:2:0: this row has 2"},
        {SHAPE("heightfield, file: line.csv, size: [1, 1]"), "needs at least 2 by 2"},
        {SHAPE("heightfield, height: sqrt(x), size: [2, 2]"), "comes to nan at x = -1, y = 1"},
        {SHAPE("heightfield, height: 0, size: [2, 2], cells: 1e6"), "heights are too many"},
        {FLAT(SHAPE("heightfield, height: y, size: 2")), "bodies.a.shape.height"},
        {BODY("scale: [1, 1, 2], shape: {type: sphere, radius: 1}"), "the same on every axis"},
        {BODY("scale: [1, 2, 2], shape: {type: cylinder, radius: 1, length: 1}"), "across it"},
        {BODY("scale: [1, 2, 2], shape: {type: box, size: [1, 1, 1], rotation: [0, 0, 30]}"),
         "would shear it"},
        {REGION("mesh, file: sheet.obj"), "needs an inside, but it has 3 open edges"},
        {FLAT(REGION("polyline, points: [[0, 0], [1, 0], [0, 1]]")), "2 loose ends"},
    };
    for (size_t i = 0; i < TL_COUNT(cases); i++) {
        assert_contains(FAULTS(cases[i][0], .files = files), cases[i][1]);
    }
}
