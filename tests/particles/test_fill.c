#include "particles/fill.h"
#include "world/parts.h"
#include "world/running.h"

static const double spacing = 0.1;

typedef struct sites {
    tl_site items[20000];
    size_t count;
} sites;

static void keep(void *context, const tl_site *site)
{
    sites *all = context;
    if (all->count == TL_COUNT(all->items)) {
        ck_abort_msg("too many sites");
    }
    all->items[all->count++] = *site;
}

/* They last as long as the scene. */
static const sites *sites_of(draft *scene)
{
    sites *all = tl_arena_allocate(&scene->arena, 1, sizeof *all);
    tl_surfaces surfaces = tl_world_surfaces(&scene->model);
    tl_error error;
    const tl_status status = tl_fills_visit(&scene->model, &surfaces, keep, all, &error);
    ck_assert_msg(status == TL_OK, "%s", error.message);
    tl_surfaces_free(&surfaces);
    return all;
}

/* In spacings, from `point` to the nearest of the first `count` sites. */
static double gap_to(const sites *all, size_t count, tl_vec3 point)
{
    double least = INFINITY;
    for (size_t i = 0; i < count; i++) {
        least = tl_min(least, distance_between(all->items[i].position, point));
    }
    return least / spacing;
}

TEST(a_box_has_its_sites_half_a_spacing_from_its_low_corner_with_x_running_fastest)
{
    for (int dimensions = 2; dimensions <= 3; dimensions++) {
        draft *scene = draft_create(dimensions, spacing);
        scene->model.origin = spot(dimensions, 1e4, 20, -3);
        const tl_shape box = draft_box(scene, (tl_vec3){0.3, 0, -1}, (tl_vec3){3.7, 2.6, 3.5});
        draft_add_fill(scene, 0, box, AT_REST)->velocity[1] = draft_formula(scene, "x - 1e4");
        const sites *all = sites_of(scene);
        const int rows = dimensions == 3 ? 3 : 1;
        ck_assert_int_eq((int)all->count, 3L * rows * 4);
        ck_assert(tl_fill_estimate(&scene->model, &scene->fills[0][0]) == (double)all->count);
        for (int n = 0; n < (int)all->count; n++) {
            const int row = n / 3 % rows;
            const int layer = n / 3 / rows;
            const tl_vec3 right =
                tl_vec3_scale(spot(dimensions, 0.8 + n % 3, 0.5 + row, layer - 0.5), spacing);
            CHECK_NEAR(all->items[n].position, right, 1e-9);
            CHECK_NEAR(all->items[n].velocity, ((tl_vec3){0, right.x, 0}), 1e-9);
        }
        draft_destroy(scene);
    }
}

TEST(rounding_never_costs_a_box_a_layer_or_gives_it_one)
{
    for (int count = 1; count <= 60; count++) {
        draft *scene = draft_create(2, 0.001 * count + 0.006);
        draft_add_fill(scene, 0, draft_box(scene, (tl_vec3){7, 0, 3}, (tl_vec3){7 + count, 0, 5.5}),
                       AT_REST);
        ck_assert_int_eq((int)sites_of(scene)->count, 2L * count);
        draft_destroy(scene);
    }
}

TEST(a_turned_fill_holds_its_volume_round_its_centre)
{
    dice die = {1, 0};
    for (int trial = 0; trial < 32; trial++) {
        const int dimensions = 2 + trial % 2;
        const tl_shape shape = roll_shape(&die, (tl_shape_type)(trial / 2 % 4), dimensions);
        const double cell = tl_region_volume(&shape, dimensions) / 10000;
        const double fine = pow(cell, 1.0 / dimensions);
        draft *scene = draft_create(dimensions, fine);
        draft_add_fill(scene, 0, shape, AT_REST);
        const sites *all = sites_of(scene);
        tl_vec3 center = {0, 0, 0};
        double furthest = -INFINITY;
        for (const tl_site *site = all->items; site < all->items + all->count; site++) {
            center = tl_vec3_add_scaled(center, site->position, 1 / (double)all->count);
            furthest = fmax(furthest, tl_region_distance(&shape, dimensions, site->position));
        }
        /* Half a layer more or less on the thinnest of these shapes. */
        ck_assert_double_eq_tol((double)all->count, 10000, dimensions == 2 ? 150 : 500);
        ck_assert_double_eq_tol(tl_fill_estimate(&scene->model, &scene->fills[0][0]), 10000, 700);
        ck_assert_double_lt(furthest, 0);
        CHECK_NEAR(center, shape.pose.position, shape.type == TL_SHAPE_SPHERE ? 1e-9 : fine / 2);
        draft_destroy(scene);
    }
}

TEST(boxes_that_overlap_or_touch_hold_their_union_and_the_earlier_wins)
{
    draft *scene = draft_create(3, spacing);
    draft_add_fill(scene, 0, draft_box(scene, (tl_vec3){0, 0, 0}, (tl_vec3){4, 4, 4}), AT_REST);
    draft_add_fill(scene, 0, draft_box(scene, (tl_vec3){-3, 0, 0}, (tl_vec3){0, 4, 4}), AT_REST);
    draft_add_single(scene, 0, draft_spot(scene, 0, 0, 20));
    draft_add_fill(scene, 1, draft_box(scene, (tl_vec3){2, 2, 2}, (tl_vec3){6, 6, 6}), AT_REST);
    const sites *all = sites_of(scene);
    ck_assert_uint_eq(all->count, 64 + 48 + 1 + 56);
    for (size_t i = 0; i < all->count; i++) {
        const size_t fill = i < 64 || i > 112 ? 0 : i < 112 ? 1 : 2;
        ck_assert(all->items[i].fluid == (i > 112) && all->items[i].fill == fill);
    }
    draft_destroy(scene);
}

/* Two turned fills that overlap, round a body. */
static void check_crowded_fills(dice *die, int dimensions, tl_shape_type obstacle)
{
    draft *scene = draft_create(dimensions, spacing);
    tl_shape shapes[] = {roll_shape(die, TL_SHAPE_CYLINDER, dimensions),
                         round_shape(TL_SHAPE_SPHERE, AT_REST, 0.6, 0),
                         roll_shape(die, obstacle, dimensions)};
    shapes[0].pose.position = (tl_vec3){-0.4, 0, 0};
    shapes[2].pose.position = (tl_vec3){0.5, 0, 0};
    shapes[2].size = tl_vec3_scale(shapes[2].size, 0.4);
    draft_add_fill(scene, 0, shapes[0], AT_REST);
    draft_add_fill(scene, 1, shapes[1], AT_REST);
    draft_add_body(scene, shapes[2]);
    const sites *all = sites_of(scene);
    double nearest_site = INFINITY;
    double nearest_wall = INFINITY;
    double widest_hole = 0;
    for (size_t i = 0; i < all->count; i++) {
        const tl_vec3 point = all->items[i].position;
        nearest_site = fmin(nearest_site, gap_to(all, i, point));
        nearest_wall =
            fmin(nearest_wall, tl_region_distance(&shapes[2], dimensions, point) / spacing);
        const tl_vec3 any = roll_point(die, dimensions, 0.25);
        if (tl_region_distance(&shapes[2], dimensions, any) > spacing) {
            widest_hole = fmax(widest_hole, gap_to(all, all->count, any));
        }
    }
    ck_assert_double_ge(nearest_site, 0.75);
    ck_assert_double_ge(nearest_wall, TL_LEAST_CLEARANCE - 1e-5);
    ck_assert_double_lt(widest_hole, 1.5);
    draft_destroy(scene);
}

TEST(overlapping_fills_round_a_body_leave_no_double_no_hole_and_none_inside_it)
{
    dice die = {2, 0};
    for (int trial = 0; trial < 16; trial++) {
        check_crowded_fills(&die, 2 + trial % 2, (tl_shape_type)(trial / 2 % 4));
    }
}

TEST(a_fill_larger_than_its_tank_is_cut_by_walls_and_bounds)
{
    draft *scene = draft_create(3, spacing);
    draft_add_tank(scene, (tl_vec3){4, 5, 9});
    draft_set_bounds(scene, draft_box(scene, (tl_vec3){-1, -1, -1}, (tl_vec3){5, 6, 3}), "");
    draft_add_fill(scene, 0, draft_box(scene, (tl_vec3){-9, -9, -9}, (tl_vec3){9, 9, 9}), AT_REST);
    ck_assert_uint_eq(sites_of(scene)->count, 60);
    draft_destroy(scene);
}

TEST(a_fill_that_cannot_start_is_refused_at_its_place)
{
    draft *scene = draft_create(3, spacing);
    const tl_shape box = draft_box(scene, (tl_vec3){0, 0, 0}, (tl_vec3){4, 4, 4});
    draft_add_fill(scene, 0, box, AT_REST);
    tl_fill_def *second = draft_add_fill(scene, 0, box, AT_REST);
    ck_assert_str_eq(world_refusal(scene, 0, "take all of its space").place, "draft:2:1");
    second->region.pose.position.x = 1e9;
    world_refusal(scene, 0, "set \"origin\" near them");
    second->region.pose.position.x = 1;
    second->velocity[2] = draft_formula(scene, "sqrt(1 - x)");
    world_refusal(scene, 0, "not a finite speed");
    second->region.size.y = 0.4 * spacing;
    world_refusal(scene, 0, "thinner than half a spacing");
    draft_destroy(scene);
}

TEST(a_single_particle_may_lie_on_a_body_but_not_in_it)
{
    draft *scene = draft_create(2, spacing);
    draft_add_body(scene, round_shape(TL_SHAPE_SPHERE, AT_REST, 0.5, 0));
    draft_add_single(scene, 0, (tl_vec3){0.3, 0.4, 0});
    ck_assert_uint_eq(sites_of(scene)->count, 1);
    draft_add_single(scene, 0, (tl_vec3){0.3, 0.39, 0});
    world_refusal(scene, 0, "particle 2 of fluids.a lies inside bodies.sphere");
    draft_destroy(scene);
}
