/* Totals, the fields of particles, and motion that no wall disturbs. */
#include "base/elementary.h"
#include "world/running.h"

static const double spacing = 0.05;

/* A block of 6 by 4 by 5 particles, or 6 by 5, with a corner on the origin. */
static tl_fill_def *add_block(draft *scene, tl_vec3 velocity)
{
    return draft_add_fill(scene, 0, draft_box(scene, (tl_vec3){0, 0, 0}, (tl_vec3){6, 4, 5}),
                          velocity);
}

TEST(totals_are_those_of_two_blocks_in_world_coordinates)
{
    for (int dimensions = 2; dimensions <= 3; dimensions++) {
        draft *scene = draft_create(dimensions, spacing);
        scene->model.origin = spot(dimensions, 100, -20, 30);
        const tl_vec3 u = spot(dimensions, 1, 2, -3);
        const tl_vec3 v = spot(dimensions, -0.5, 0, 0.25);
        const tl_vec3 p = add_block(scene, u)->region.pose.position;
        const tl_shape other = draft_box(scene, (tl_vec3){20, 0, 10}, (tl_vec3){22, 4, 15});
        const tl_vec3 q = draft_add_fill(scene, 1, other, v)->region.pose.position;
        const double depth = dimensions == 3 ? 4 * spacing : 1;
        const double m = 1000 * 30 * spacing * spacing * depth;
        const double n = 800 * 10 * spacing * spacing * depth;
        const tl_vec3 mu = tl_vec3_scale(u, m);
        const tl_vec3 nv = tl_vec3_scale(v, n);
        const double lift = m * tl_vec3_at(p, dimensions - 1) + n * tl_vec3_at(q, dimensions - 1);
        tl_world *world = world_after(scene, 0);
        const tl_totals totals = tl_world_totals(world);
        ck_assert_double_eq_tol(totals.mass, m + n, 1e-9);
        ck_assert_double_eq_tol(totals.kinetic_energy,
                                (tl_vec3_dot(mu, u) + tl_vec3_dot(nv, v)) / 2, 1e-9);
        ck_assert_double_eq_tol(totals.potential_energy, DRAFT_GRAVITY * lift, 1e-4);
        CHECK_NEAR(totals.momentum, tl_vec3_add(mu, nv), 1e-9);
        CHECK_NEAR(totals.angular_momentum, tl_vec3_add(tl_vec3_cross(p, mu), tl_vec3_cross(q, nv)),
                   1e-4);
        ck_assert_int_eq(totals.substeps, 0);
        world_end(world, scene);
    }
}

TEST(a_thrown_block_follows_its_parabola_and_each_particle_keeps_its_id)
{
    for (int trial = 0; trial < 4; trial++) {
        const int dimensions = 2 + trial % 2;
        draft *scene = draft_create(dimensions, spacing);
        scene->model.particles.iterations = trial < 2 ? 0 : 3;
        const tl_vec3 velocity = spot(dimensions, 1, -0.5, 2);
        add_block(scene, velocity);
        tl_world *world = world_after(scene, 0);
        const tl_totals before = tl_world_totals(world);
        const tl_vec3 *start = world_field(world, scene, 0, TL_PARTICLE_POSITION);
        world_advance(world, 50);
        const tl_vec3 gain = spot(dimensions, 0, 0, -DRAFT_GRAVITY * 0.5);
        const tl_vec3 travel = tl_vec3_scale(tl_vec3_add_scaled(velocity, gain, 0.5), 0.5);
        const tl_vec3 *end = world_field(world, scene, 0, TL_PARTICLE_POSITION);
        const tl_vec3 *speeds = world_field(world, scene, 0, TL_PARTICLE_VELOCITY);
        const int64_t *ids = world_ids(world, scene, 0);
        for (size_t i = 0; i < world_count(world, 0); i++) {
            ck_assert_int_eq(ids[i], (int64_t)i);
            CHECK_NEAR(end[i], tl_vec3_add(start[i], travel), 1e-3);
            CHECK_NEAR(speeds[i], tl_vec3_add(velocity, gain), 2e-3);
        }
        const tl_totals after = tl_world_totals(world);
        ck_assert_double_eq_tol(after.kinetic_energy + after.potential_energy,
                                before.kinetic_energy + before.potential_energy,
                                1e-4 * before.kinetic_energy);
        world_end(world, scene);
    }
}

TEST(a_particle_follows_gravity_that_changes_within_a_step)
{
    draft *scene = draft_create(3, spacing);
    scene->model.gravity.formulas[0] = draft_formula(scene, "3 * sin(20 * t)");
    scene->model.particles.substeps = 10;
    draft_add_single(scene, 0, AT_REST);
    tl_world *world = world_after(scene, 20);
    const double t = 0.2;
    const tl_vec3 place = {3 * (t - sin(20 * t) / 20) / 20, 0, -DRAFT_GRAVITY * t * t / 2};
    CHECK_NEAR(world_field(world, scene, 0, TL_PARTICLE_POSITION)[0], place, 1e-5);
    ck_assert_int_ge(tl_world_totals(world).substeps, 10);
    world_end(world, scene);
}

TEST(drops_that_collide_keep_their_momentum_and_gain_no_energy)
{
    for (int trial = 0; trial < 4; trial++) {
        const int dimensions = 2 + trial % 2;
        draft *scene = draft_create(dimensions, spacing);
        scene->model.particles.iterations = trial < 2 ? 0 : 2;
        scene->model.particles.compression = 0.01;
        draft_set_gravity(scene, AT_REST);
        add_block(scene, (tl_vec3){1, 0, 0});
        const tl_shape drop =
            round_shape(TL_SHAPE_SPHERE, draft_spot(scene, 10, 3, 4), 3 * spacing, 0);
        draft_add_fill(scene, 1, drop, spot(dimensions, -0.5, 0, 0.1));
        tl_world *world = world_after(scene, 0);
        const tl_totals before = tl_world_totals(world);
        world_advance(world, 20);
        const tl_totals after = tl_world_totals(world);
        CHECK_NEAR(after.momentum, before.momentum, 1e-5 * before.mass);
        ck_assert_double_lt(after.kinetic_energy, 0.99 * before.kinetic_energy);
        world_end(world, scene);
    }
}

TEST(a_spinning_block_has_twice_its_rate_as_vorticity)
{
    for (int dimensions = 2; dimensions <= 3; dimensions++) {
        draft *scene = draft_create(dimensions, spacing);
        tl_formula *velocity = add_block(scene, AT_REST)->velocity;
        velocity[0] = draft_formula(scene, "2 * z - 3 * y");
        velocity[1] = draft_formula(scene, "3 * x - z");
        velocity[2] = draft_formula(scene, "y - 2 * x");
        tl_world *world = world_after(scene, 0);
        const tl_vec3 curl = dimensions == 3 ? (tl_vec3){2, 4, 6} : (tl_vec3){6, 0, 0};
        const tl_vec3 *found = world_field(world, scene, 0, TL_PARTICLE_VORTICITY);
        for (size_t i = 0; i < world_count(world, 0); i++) {
            CHECK_NEAR(found[i], curl, 0.02 * tl_vec3_length(curl));
        }
        world_end(world, scene);
    }
}

TEST(a_world_without_liquid_steps_and_weighs_nothing)
{
    draft *scene = draft_create(3, 0);
    draft_add_body(scene, plane_shape((tl_vec3){0, 0, 0.25}, (tl_vec3){0, 0, 1}));
    for (tl_probe_type type = 0; type <= TL_PROBE_COUNT; type++) {
        draft_add_probe(scene, type, (tl_vec3){0, 0, 1});
    }
    tl_world *world = world_after(scene, 3);
    ck_assert(tl_world_steps(world) == 3 && tl_world_totals(world).mass == 0);
    for (tl_probe_type type = 0; type <= TL_PROBE_COUNT; type++) {
        const double value = *tl_world_probe(world, type);
        ck_assert(type == TL_PROBE_EXTENT ? isnan(value)
                                          : value == (type == TL_PROBE_LEVEL ? 0.25 : 0));
    }
    world_end(world, scene);
}
