#include <string.h>

#include "world/running.h"

static const double spacing = 0.125;

static draft *weightless(int dimensions)
{
    draft *scene = draft_create(dimensions, spacing);
    draft_set_gravity(scene, AT_REST);
    return scene;
}

/* A block of four particles a side moves a quarter of a spacing a step. Its layers lie 0.6, 1.6…
 * spacings from the side, so one leaves in step 3 and in every fourth from then on. */
static void check_leaving(int dimensions, int axis, double sign)
{
    draft *scene = weightless(dimensions);
    scene->model.origin = spot(dimensions, 50, 60, -70);
    draft_set_bounds(scene, draft_box(scene, (tl_vec3){-2.1, -2.1, -2.1}, (tl_vec3){2.1, 2.1, 2.1}),
                     "");
    const tl_vec3 way = tl_vec3_scale(tl_vec3_axis(axis), sign);
    draft_add_fill(scene, 0, draft_box(scene, (tl_vec3){-2, -2, -2}, (tl_vec3){2, 2, 2}),
                   tl_vec3_scale(way, 25 * spacing));
    tl_world *world = world_after(scene, 0);
    const tl_vec3 *start = world_field(world, scene, 0, TL_PARTICLE_POSITION);
    const int64_t layer = dimensions == 3 ? 16 : 4;
    for (int step = 1; step <= 18; step++) {
        world_advance(world, 1);
        const tl_events events = tl_world_events(world);
        const tl_fluid_totals totals = tl_world_fluid_totals(world, 0);
        ck_assert_int_eq((int64_t)events.count, step % 4 == 3 ? layer : 0);
        ck_assert(totals.drained == (step + 1) / 4 * layer &&
                  totals.count + totals.drained == 4 * layer);
        for (const tl_event *event = events.items;
             events.count > 0 && event < events.items + events.count; event++) {
            ck_assert(event->kind == TL_EVENT_OUT_OF_BOUNDS && strcmp(event->subject, "a") == 0);
            ck_assert(event == events.items || event[-1].value < event->value);
            const tl_vec3 from = tl_vec3_add(scene->model.origin, start[(size_t)event->value]);
            CHECK_NEAR(event->position, tl_vec3_add_scaled(from, way, step * spacing / 4), 1e-3);
        }
    }
    ck_assert(tl_world_totals(world).mass == 0);
    world_field(world, scene, 0, TL_PARTICLE_VORTICITY);
    world_end(world, scene);
}

TEST(what_leaves_through_any_side_is_removed_with_an_event)
{
    for (int dimensions = 2; dimensions <= 3; dimensions++) {
        for (int side = 0; side < 2 * dimensions; side++) {
            check_leaving(dimensions, side / 2, side % 2 ? 1 : -1);
        }
    }
}

TEST(a_side_may_wrap_remove_or_be_endless_and_those_that_stay_keep_their_ids)
{
    draft *scene = weightless(3);
    draft_set_bounds(scene, draft_box(scene, (tl_vec3){0, 0, 0}, (tl_vec3){16, 16, 16}), "x");
    scene->model.bounds.box.max.z = INFINITY;
    const tl_vec3 velocities[] = {{0, -5, 0}, {5, 0, 0}, {0, 0, -5}, {0, 0, 5}};
    for (int i = 0; i < 4; i++) {
        const tl_vec3 corner = {4.0 * i, 4.0 * i, 8};
        const tl_shape site = draft_box(scene, corner, tl_vec3_add(corner, (tl_vec3){1, 1, 1}));
        draft_add_fill(scene, (size_t)i / 2, site, velocities[i]);
    }
    tl_world *world = world_after(scene, 100);
    ck_assert(world_count(world, 0) == 1 && world_count(world, 1) == 1);
    ck_assert(world_ids(world, scene, 0)[0] == 1 && world_ids(world, scene, 1)[0] == 3);
    CHECK_NEAR(world_field(world, scene, 0, TL_PARTICLE_POSITION)[0],
               draft_spot(scene, 4.5 + 40 - 32, 4.5, 8.5), 1e-4);
    CHECK_NEAR(world_field(world, scene, 1, TL_PARTICLE_POSITION)[0],
               draft_spot(scene, 12.5, 12.5, 48.5), 1e-4);
    world_end(world, scene);
}

TEST(events_past_the_most_a_step_are_counted)
{
    draft *scene = weightless(2);
    const int count = TL_MOST_EVENTS + 500;
    const tl_shape sheet = draft_box(scene, (tl_vec3){0, 0, 0}, (tl_vec3){count, 0, 1});
    draft_set_bounds(scene, sheet, "");
    scene->model.bounds.box.max.y = 0.501 * spacing;
    scene->model.particles.compression = 0.1;
    draft_add_fill(scene, 0, sheet, (tl_vec3){0, spacing, 0});
    tl_world *world = world_after(scene, 1);
    ck_assert(tl_world_events(world).count == TL_MOST_EVENTS &&
              tl_world_events(world).dropped == 500);
    ck_assert_int_eq(tl_world_fluid_totals(world, 0).drained, count);
    world_advance(world, 1);
    ck_assert(tl_world_events(world).count == 0 && tl_world_events(world).dropped == 0);
    world_end(world, scene);
}

/* A full box wraps ten times along `way`, and so ends as it began. */
static void check_wrapping(int dimensions, tl_vec3 way)
{
    draft *scene = weightless(dimensions);
    scene->model.particles.compression = 0.05;
    scene->model.origin = spot(dimensions, 3, 2, 1);
    const tl_shape box = draft_box(scene, (tl_vec3){-1.3, 0.2, -9}, (tl_vec3){4.7, 6.2, -3});
    const tl_vec3 velocity = tl_vec3_scale(way, 10 * 6 * spacing);
    draft_set_bounds(scene, box, "xyz");
    draft_add_fill(scene, 0, box, velocity);
    tl_world *world = world_after(scene, 0);
    const tl_totals before = tl_world_totals(world);
    const tl_vec3 *start = world_field(world, scene, 0, TL_PARTICLE_POSITION);
    world_advance(world, 100);
    ck_assert_uint_eq(world_count(world, 0), dimensions == 3 ? 216 : 36);
    CHECK_NEAR(tl_world_totals(world).momentum, before.momentum,
               1e-5 * tl_vec3_length(before.momentum));
    const tl_vec3 *end = world_field(world, scene, 0, TL_PARTICLE_POSITION);
    const tl_vec3 *density = world_field(world, scene, 0, TL_PARTICLE_DENSITY);
    for (size_t i = 0; i < world_count(world, 0); i++) {
        CHECK_NEAR(end[i], start[i], 0.05 * spacing);
        ck_assert_double_eq_tol(density[i].x, TL_WATER_DENSITY, 1);
    }
    world_end(world, scene);
}

TEST(uniform_flow_wraps_ten_times_on_each_axis_with_no_seam)
{
    for (int dimensions = 2; dimensions <= 3; dimensions++) {
        for (int axis = 0; axis < dimensions; axis++) {
            check_wrapping(dimensions, tl_vec3_scale(tl_vec3_axis(axis), axis % 2 ? -1 : 1));
        }
        check_wrapping(dimensions, spot(dimensions, -1, 1, -1));
    }
}

TEST(a_period_too_short_for_the_kernel_is_refused)
{
    draft *scene = weightless(3);
    const tl_shape box = draft_box(scene, (tl_vec3){0, 0, 0}, (tl_vec3){8, 1, 8});
    draft_set_bounds(scene, box, "xy");
    draft_add_fill(scene, 0, box, AT_REST);
    world_refusal(scene, 0, "period along y");
    draft_destroy(scene);
}
