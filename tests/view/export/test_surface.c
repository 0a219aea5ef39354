#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/random.h"
#include "support/suite.h"
#include "view/export/measure.h"
#include "view/mesh/surface.h"

static const double spacing = 0.03;

/* Seeded; from -1/2 to 1/2. */
static double noise(void)
{
    static uint64_t draws;
    return tl_random_unit(1, draws++) - 0.5;
}

/* Particles are the vertices of a mesh. `size` has the up axis last; its second is not used in 2D.
 * The other lengths are in spacings. */
typedef struct lattice {
    int size[3];
    double pitch;
    double jitter;
    tl_vec3 corner;
} lattice;

static void add_lattice(tl_triangles *particles, int dimensions, lattice block)
{
    const int counts[3] = {block.size[0], block.size[dimensions == 3 ? 1 : 2],
                           dimensions == 3 ? block.size[2] : 1};
    for (int i = 0; i < counts[0] * counts[1] * counts[2]; i++) {
        tl_vec3 point = {0, 0, 0};
        for (int axis = 0, rest = i; axis < dimensions; rest /= counts[axis++]) {
            tl_vec3_set(&point, axis,
                        tl_vec3_at(block.corner, axis) + (rest % counts[axis] + 0.5) * block.pitch +
                            block.jitter * noise());
        }
        tl_triangles_add_vertex(particles, tl_vec3_scale(point, spacing));
    }
}

static tl_triangles surface_of(const tl_triangles *particles, int dimensions, const tl_shape *wall,
                               tl_pool *pool)
{
    tl_triangles mesh = {0};
    const tl_surface_input input = {
        dimensions, spacing, particles->vertices, particles->vertex_count, wall, wall != NULL};
    tl_surface_build(&mesh, &input, pool);
    tl_triangles_extrude(&mesh, dimensions == 2 ? spacing : 0);
    return mesh;
}

static void check_holds(const tl_triangles *mesh, size_t count, double within)
{
    ck_assert(mesh_is_closed(mesh));
    ck_assert_double_eq_tol(mesh_volume(mesh) / pow(spacing, 3) / (double)count, 1, within);
}

static void check_lattice(lattice block, double within)
{
    for (int dimensions = 2; dimensions <= 3; dimensions++) {
        tl_triangles particles = {0};
        add_lattice(&particles, dimensions, block);
        tl_triangles mesh = surface_of(&particles, dimensions, NULL, NULL);
        check_holds(&mesh, particles.vertex_count, within);
        tl_triangles_free(&mesh);
        tl_triangles_free(&particles);
    }
}

TEST(a_lone_particle_anywhere_is_a_closed_drop_of_its_volume)
{
    for (int i = 0; i < 30; i++) {
        check_lattice((lattice){{1, 1, 1}, 1, .jitter = 20}, 0.001);
    }
}

TEST(small_blobs_hold_their_volume)
{
    for (int edge = 2; edge <= 5; edge++) {
        check_lattice((lattice){{edge, edge, edge}, 1, .jitter = 0.3}, 0.001);
    }
}

TEST(sheets_and_strings_one_particle_thick_hold_their_volume)
{
    check_lattice((lattice){{20, 20, 1}, 1, .jitter = 0}, 0.001);
    check_lattice((lattice){{20, 20, 1}, 1.2, .jitter = 0.5}, 0.001);
    check_lattice((lattice){{30, 1, 1}, 1, .jitter = 0.3}, 0.001);
}

TEST(spray_and_foam_hold_their_volume)
{
    static const double pitches[] = {1.1, 1.25, 1.6, 2.5};
    for (size_t i = 0; i < TL_COUNT(pitches); i++) {
        check_lattice((lattice){{10, 10, 10}, pitches[i], .jitter = 2 * (pitches[i] - 1)}, 0.02);
    }
    check_lattice((lattice){{10, 10, 10}, 1.2, .jitter = 0}, 0.05);
}

TEST(a_pool_is_level_at_its_depth_and_stays_in_its_tank)
{
    for (int dimensions = 2; dimensions <= 3; dimensions++) {
        const tl_vec3 size = tl_vec3_scale((tl_vec3){12, 12, dimensions == 3 ? 12 : 0}, spacing);
        const tl_shape tank = {TL_SHAPE_CONTAINER,
                               {tl_vec3_scale(size, 0.5), TL_QUAT_IDENTITY},
                               size,
                               .thickness = 0.1};
        tl_triangles particles = {0};
        add_lattice(&particles, dimensions, (lattice){{12, 12, 5}, 1, .jitter = 0});
        tl_triangles mesh = surface_of(&particles, dimensions, &tank, NULL);
        check_holds(&mesh, particles.vertex_count, 0.001);
        const tl_bounds bounds = tl_bounds_of(mesh.vertices, mesh.vertex_count);
        ck_assert_double_eq_tol(tl_vec3_at(bounds.max, dimensions - 1) / spacing, 5, 0.15);
        ck_assert_double_eq_tol(tl_vec3_at(bounds.min, dimensions - 1) / spacing, 0, 0.01);
        ck_assert_double_eq_tol(bounds.min.x / spacing, 0, 0.01);
        ck_assert_double_eq_tol(bounds.max.x / spacing, 12, 0.01);
        tl_triangles_free(&mesh);
        tl_triangles_free(&particles);
    }
}

/* A dense grid between them would have 10²⁰ nodes. */
TEST(a_drop_far_from_a_pool_costs_no_grid_and_keeps_its_own_size)
{
    tl_triangles particles = {0};
    add_lattice(&particles, 3, (lattice){{6, 6, 6}, 1, .corner = {3e6, -3e6, 3e6}});
    add_lattice(&particles, 3, (lattice){{1, 1, 1}, 1, .corner = {-0.5, -0.5, -0.5}});
    tl_triangles mesh = surface_of(&particles, 3, NULL, NULL);
    ck_assert(mesh_is_closed(&mesh));
    size_t near = 0;
    for (size_t i = 0; i < mesh.vertex_count; i++) {
        const double radius = tl_vec3_length(mesh.vertices[i]) / spacing;
        if (radius < 100) {
            near++;
            ck_assert_double_eq_tol(radius, cbrt(3 / (4 * M_PI)), 0.1);
        }
    }
    ck_assert_uint_ge(near, 6);
    tl_triangles_free(&mesh);
    tl_triangles_free(&particles);
}

TEST(the_mesh_is_the_same_on_any_number_of_threads)
{
    for (int dimensions = 2; dimensions <= 3; dimensions++) {
        tl_triangles particles = {0};
        add_lattice(&particles, dimensions, (lattice){{20, 12, 8}, 1, .jitter = 0.5});
        add_lattice(&particles, dimensions, (lattice){{10, 5, 8}, 2, 2, {0, 0, 5}});
        tl_triangles one = surface_of(&particles, dimensions, NULL, NULL);
        tl_pool *pool = tl_pool_create(5);
        tl_triangles many = surface_of(&particles, dimensions, NULL, pool);
        tl_pool_destroy(pool);
        ck_assert_uint_eq(one.vertex_count, many.vertex_count);
        ck_assert_uint_eq(one.count, many.count);
        ck_assert(memcmp((char *)one.vertices, (char *)many.vertices,
                         one.vertex_count * sizeof(tl_vec3)) == 0);
        ck_assert(memcmp(one.corners, many.corners, 3 * one.count * sizeof(uint32_t)) == 0);
        tl_triangles_free(&one);
        tl_triangles_free(&many);
        tl_triangles_free(&particles);
    }
}

TEST(particles_that_are_not_finite_have_no_surface)
{
    for (int dimensions = 2; dimensions <= 3; dimensions++) {
        tl_triangles particles = {0};
        tl_triangles_add_vertex(&particles, (tl_vec3){NAN, 0, 0});
        tl_triangles_add_vertex(&particles, (tl_vec3){0, HUGE_VAL, 0});
        tl_triangles_add_vertex(&particles, (tl_vec3){1e30, 0, 0});
        tl_triangles mesh = surface_of(&particles, dimensions, NULL, NULL);
        ck_assert_uint_eq(mesh.vertex_count + mesh.count, 0);
        tl_triangles_free(&mesh);
        tl_triangles_free(&particles);
    }
}
