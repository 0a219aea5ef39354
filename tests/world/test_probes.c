/* Probes, on liquid whose state is known: as it starts, at rest, or in uniform motion. */
#include "base/elementary.h"
#include "world/running.h"

static const double spacing = 0.04;

/* Pa under so many spacings of water. */
static double head(double spacings)
{
    return TL_WATER_DENSITY * DRAFT_GRAVITY * spacings * spacing;
}

static draft *far_off(int dimensions)
{
    draft *scene = draft_create(dimensions, spacing);
    scene->model.origin = spot(dimensions, 7, -3, 11);
    return scene;
}

static void add_layer(draft *scene, size_t fluid, double bottom, double top)
{
    draft_add_fill(scene, fluid, draft_box(scene, (tl_vec3){0, 0, bottom}, (tl_vec3){12, 8, top}),
                   AT_REST);
}

/* Water 12 spacings long, 8 wide and 10 deep. */
static draft *pool(int dimensions)
{
    draft *scene = far_off(dimensions);
    draft_add_tank(scene, (tl_vec3){12, 8, 30});
    add_layer(scene, 0, 0, 10);
    return scene;
}

/* Water that fills a periodic box of the same size. */
static draft *stream(int dimensions, tl_vec3 velocity)
{
    draft *scene = far_off(dimensions);
    const tl_shape box = draft_box(scene, (tl_vec3){0, 0, 0}, (tl_vec3){12, 8, 10});
    scene->model.particles.compression = 0.01;
    draft_set_gravity(scene, AT_REST);
    draft_set_bounds(scene, box, "xyz");
    draft_add_fill(scene, 0, box, velocity);
    return scene;
}

static tl_probe_def *probe_at(draft *scene, tl_probe_type type, double along, double depth,
                              double height)
{
    return draft_add_probe(scene, type, draft_spot(scene, along, depth, height));
}

static void limit_to(tl_probe_def *probe, tl_shape region)
{
    probe->has_region = true;
    probe->region = region;
}

/* A level, in spacings above the origin. */
static double level_of(const tl_world *world, const draft *scene, size_t probe)
{
    const double floor = tl_vec3_at(scene->model.origin, scene->model.dimensions - 1);
    return (*tl_world_probe(world, probe) - floor) / spacing;
}

TEST(a_level_is_the_surface_from_any_point_of_its_vertical_even_on_a_wall)
{
    static const tl_vec3 places[] = {{6, 4, 0},    {6.5, 4.5, 5}, {3.2, 2.9, 25}, {6, 4, -0.5},
                                     {0.3, 4, 12}, {0, 4, 5},     {12, 8, 0}};
    for (int dimensions = 2; dimensions <= 3; dimensions++) {
        draft *scene = pool(dimensions);
        for (size_t i = 0; i < TL_COUNT(places); i++) {
            probe_at(scene, TL_PROBE_LEVEL, places[i].x, places[i].y, places[i].z);
        }
        tl_world *world = world_after(scene, 0);
        for (size_t i = 0; i < TL_COUNT(places); i++) {
            const double level = level_of(world, scene, i);
            ck_assert_msg(fabs(level - 10) < 0.1, "%dD, probe %zu: %g", dimensions, i, level);
        }
        world_end(world, scene);
    }
}

TEST(a_level_ignores_spray_stops_at_a_roof_and_is_the_bed_where_that_is_dry)
{
    for (int dimensions = 2; dimensions <= 3; dimensions++) {
        draft *scene = pool(dimensions);
        add_layer(scene, 0, 16, 19);
        draft_add_body(scene, draft_box(scene, (tl_vec3){0, 0, 6}, (tl_vec3){4, 8, 13}));
        draft_add_body(scene,
                       round_shape(TL_SHAPE_SPHERE, draft_spot(scene, 30, 0, 1), 5 * spacing, 0));
        probe_at(scene, TL_PROBE_LEVEL, 9, 4, 20);
        probe_at(scene, TL_PROBE_LEVEL, 2, 4, 1);
        probe_at(scene, TL_PROBE_LEVEL, 2, 4, 14);
        probe_at(scene, TL_PROBE_LEVEL, 33, 0, 20);
        probe_at(scene, TL_PROBE_LEVEL, 33, 0, 0);
        tl_world *world = world_after(scene, 0);
        ck_assert_double_eq_tol(level_of(world, scene, 0), 10, 0.1);
        ck_assert_double_eq_tol(level_of(world, scene, 1), 6, 0.01);
        ck_assert_double_eq_tol(level_of(world, scene, 2), 13, 0.01);
        ck_assert_double_eq_tol(level_of(world, scene, 3), 5, 0.01);
        ck_assert_double_eq_tol(level_of(world, scene, 4), 5, 0.01);
        world_end(world, scene);
    }
}

/* Within a spacing of a side wall, a level is good to a quarter of one. */
TEST(a_level_finds_a_floor_of_foil_from_any_height_up_to_the_lid)
{
    for (int dimensions = 2; dimensions <= 3; dimensions++) {
        draft *scene = far_off(dimensions);
        draft_add_body(scene, container_shape(scene->model.origin, draft_spot(scene, 12, 8, 30),
                                              spacing / 100, true));
        add_layer(scene, 0, 0, 10);
        for (int i = 0; i < 8; i++) {
            probe_at(scene, TL_PROBE_LEVEL, 0.7 * i, 4, 30 - 3.1 * i);
        }
        tl_world *world = world_after(scene, 0);
        for (size_t i = 0; i < scene->model.probe_count; i++) {
            ck_assert_double_eq_tol(level_of(world, scene, i), 10, 0.25);
        }
        world_end(world, scene);
    }
}

TEST(a_level_from_the_ground_stands_on_what_is_stacked_there)
{
    draft *scene = pool(3);
    draft_add_body(scene, draft_box(scene, (tl_vec3){3, 0, 0}, (tl_vec3){9, 8, 2}));
    draft_add_body(scene, draft_box(scene, (tl_vec3){3, 0, 2}, (tl_vec3){9, 8, 5}));
    probe_at(scene, TL_PROBE_LEVEL, 6, 4, 0);
    probe_at(scene, TL_PROBE_LEVEL, 6, 4, 1);
    tl_world *world = world_after(scene, 0);
    ck_assert_double_eq_tol(level_of(world, scene, 0), 10, 0.1);
    ck_assert_double_eq_tol(level_of(world, scene, 1), 10, 0.1);
    world_end(world, scene);
}

TEST(a_level_sees_across_a_periodic_side)
{
    for (int dimensions = 2; dimensions <= 3; dimensions++) {
        draft *scene = far_off(dimensions);
        draft_set_bounds(scene, draft_box(scene, (tl_vec3){0, 0, -1}, (tl_vec3){12, 8, 30}),
                         dimensions == 3 ? "xy" : "x");
        draft_add_body(scene, plane_shape(scene->model.origin, tl_vec3_axis(dimensions - 1)));
        add_layer(scene, 0, 0, 3);
        probe_at(scene, TL_PROBE_LEVEL, 0, 8, 0);
        tl_world *world = world_after(scene, 0);
        ck_assert_double_eq_tol(level_of(world, scene, 0), 3, 0.1);
        world_end(world, scene);
    }
}

TEST(pressure_is_hydrostatic_in_the_liquid_on_a_floor_and_on_a_wall)
{
    static const tl_vec3 places[] = {{6, 4, 5}, {4.3, 3.1, 2.7}, {6, 4, 0},
                                     {1, 4, 0}, {0, 4, 4},       {12, 3.3, 3}};
    for (int dimensions = 2; dimensions <= 3; dimensions++) {
        draft *scene = pool(dimensions);
        for (size_t i = 0; i < TL_COUNT(places); i++) {
            probe_at(scene, TL_PROBE_PRESSURE, places[i].x, places[i].y, places[i].z);
        }
        tl_world *world = world_after(scene, 0);
        double means[TL_COUNT(places)] = {0};
        for (size_t i = 0; i < TL_COUNT(places); i++) {
            ck_assert_double_eq_tol(*tl_world_probe(world, i), head(10 - places[i].z), head(0.1));
        }
        for (int step = 0; step < 20; step++) {
            world_advance(world, 1);
            for (size_t i = 0; i < TL_COUNT(places); i++) {
                means[i] += *tl_world_probe(world, i) / 20;
            }
        }
        for (size_t i = 0; i < TL_COUNT(places); i++) {
            ck_assert_msg(fabs(means[i] - head(10 - places[i].z)) < head(0.5),
                          "%dD, probe %zu: %g spacings of head", dimensions, i, means[i] / head(1));
        }
        world_end(world, scene);
    }
}

TEST(pressure_is_hydrostatic_round_a_submerged_ball)
{
    for (int dimensions = 2; dimensions <= 3; dimensions++) {
        /* With room all round: a gap under two spacings wide carries too little pressure. */
        draft *scene = far_off(dimensions);
        draft_add_tank(scene, (tl_vec3){16, 14, 30});
        draft_add_fill(scene, 0, draft_box(scene, (tl_vec3){0, 0, 0}, (tl_vec3){16, 14, 16}),
                       AT_REST);
        const tl_vec3 center = draft_spot(scene, 8, 7, 7);
        draft_add_body(scene, round_shape(TL_SHAPE_SPHERE, center, 3 * spacing, 0));
        for (int i = 0; i < 8; i++) {
            probe_at(scene, TL_PROBE_PRESSURE, 8 + 3 * cos(i * TL_PI / 4), 7,
                     7 + 3 * sin(i * TL_PI / 4));
        }
        tl_world *world = world_after(scene, 20);
        double mean = 0;
        for (int step = 0; step < 20; step++) {
            world_advance(world, 1);
            for (size_t i = 0; i < 8; i++) {
                mean += *tl_world_probe(world, i) / 160;
            }
        }
        /* The fill keeps clear of the ball, so the level is below its top once that gap has closed.
         */
        const double particles = (double)tl_world_fluid_totals(world, 0).count;
        const double level =
            dimensions == 2 ? (particles + 9 * TL_PI) / 16 : (particles + 36 * TL_PI) / (16 * 14);
        ck_assert_double_eq_tol(mean / head(level - 7), 1, 0.05);
        world_end(world, scene);
    }
}

TEST(probes_in_the_air_or_behind_a_wall_read_nothing)
{
    for (int dimensions = 2; dimensions <= 3; dimensions++) {
        draft *scene = pool(dimensions);
        for (tl_probe_type type = TL_PROBE_PRESSURE; type <= TL_PROBE_VELOCITY; type++) {
            probe_at(scene, type, 6, 4, 11);
            probe_at(scene, type, 0, 4, 14);
            probe_at(scene, type, -1, 4, 3);
        }
        tl_world *world = world_after(scene, 0);
        for (int step = 0; step < 2; step++) {
            for (size_t i = 0; i < scene->model.probe_count; i++) {
                const double value = *tl_world_probe(world, i);
                ck_assert_msg(value == 0, "%dD, step %d, probe %zu: %g", dimensions, step, i,
                              value);
            }
            world_advance(world, 1);
        }
        world_end(world, scene);
    }
}

TEST(probes_tell_two_liquids_apart)
{
    for (int dimensions = 2; dimensions <= 3; dimensions++) {
        draft *scene = pool(dimensions);
        add_layer(scene, 1, 10, 16);
        probe_at(scene, TL_PROBE_DENSITY, 6, 4, 5);
        probe_at(scene, TL_PROBE_DENSITY, 6, 4, 13);
        probe_at(scene, TL_PROBE_DENSITY, 6, 4, 10)->radius = 3 * spacing;
        probe_at(scene, TL_PROBE_DENSITY, 6, 4, 13)->fluid = 0;
        probe_at(scene, TL_PROBE_PRESSURE, 6, 4, 5);
        probe_at(scene, TL_PROBE_LEVEL, 6, 4, 0);
        probe_at(scene, TL_PROBE_LEVEL, 6, 4, 0)->fluid = 0;
        probe_at(scene, TL_PROBE_COUNT, 0, 0, 0)->fluid = 1;
        tl_world *world = world_after(scene, 0);
        ck_assert_double_eq_tol(*tl_world_probe(world, 0), 1000, 3);
        ck_assert_double_eq_tol(*tl_world_probe(world, 1), 800, 3);
        ck_assert_double_eq_tol(*tl_world_probe(world, 2), 900, 3);
        ck_assert(*tl_world_probe(world, 3) == 0);
        ck_assert_double_eq_tol(*tl_world_probe(world, 4), head(5 + 0.8 * 6), head(0.1));
        ck_assert_double_eq_tol(level_of(world, scene, 5), 16, 0.1);
        ck_assert_double_eq_tol(level_of(world, scene, 6), 10, 0.1);
        ck_assert(*tl_world_probe(world, 7) == 12 * 6 * (dimensions == 3 ? 8 : 1));
        world_end(world, scene);
    }
}

TEST(a_probe_narrower_than_the_gaps_between_particles_still_reads_them)
{
    for (int dimensions = 2; dimensions <= 3; dimensions++) {
        draft *scene = pool(dimensions);
        probe_at(scene, TL_PROBE_DENSITY, 6, 4, 5)->radius = spacing / 5;
        probe_at(scene, TL_PROBE_PRESSURE, 6, 4, 0)->radius = spacing / 5;
        probe_at(scene, TL_PROBE_PRESSURE, 6.5, 4.5, 0)->radius = spacing / 5;
        tl_world *world = world_after(scene, 1);
        ck_assert_double_eq_tol(*tl_world_probe(world, 0), 1000, 3);
        ck_assert_double_eq_tol(*tl_world_probe(world, 1), head(10), head(1.5));
        ck_assert_double_eq_tol(*tl_world_probe(world, 2), head(10), head(1.5));
        world_end(world, scene);
    }
}

TEST(velocity_is_that_of_a_shear_flow_at_the_point)
{
    for (int dimensions = 2; dimensions <= 3; dimensions++) {
        draft *scene = pool(dimensions);
        scene->fills[0][0].velocity[1] = draft_formula(scene, "5 * (x - 7)");
        probe_at(scene, TL_PROBE_VELOCITY, 7.3, 3.6, 4.1);
        tl_world *world = world_after(scene, 0);
        ck_assert(tl_world_probe(world, 0)[0] == 0);
        ck_assert_double_eq_tol(tl_world_probe(world, 0)[1], 5 * 7.3 * spacing, 5 * 0.05 * spacing);
        world_end(world, scene);
    }
}

TEST(velocity_is_the_mean_over_the_step_even_in_a_periodic_corner)
{
    for (int dimensions = 2; dimensions <= 3; dimensions++) {
        const tl_vec3 start = spot(dimensions, 0.5, -0.25, 1);
        draft *scene = stream(dimensions, start);
        draft_set_gravity(scene, (tl_vec3){10, 0, 0});
        scene->model.particles.substeps = 20;
        probe_at(scene, TL_PROBE_VELOCITY, 0, 8, 10);
        tl_world *world = world_after(scene, 3);
        const double *value = tl_world_probe(world, 0);
        const tl_vec3 found = {value[0], value[1], dimensions == 3 ? value[2] : 0};
        CHECK_NEAR(found, tl_vec3_add(start, (tl_vec3){10 * 0.025, 0, 0}), 0.005);
        world_end(world, scene);
    }
}

TEST(flow_is_speed_times_area_through_a_plane_or_a_window_in_it)
{
    for (int dimensions = 2; dimensions <= 3; dimensions++) {
        draft *scene = stream(dimensions, (tl_vec3){1.5, 0, 0});
        probe_at(scene, TL_PROBE_FLOW, 3.3, 1, 2);
        probe_at(scene, TL_PROBE_FLOW, 12, 0, 0)->direction.x = -1;
        const tl_shape window = draft_box(scene, (tl_vec3){5, 0, 2}, (tl_vec3){5.1, 8, 6});
        limit_to(probe_at(scene, TL_PROBE_FLOW, 5, 4, 4), window);
        probe_at(scene, TL_PROBE_FLOW, 6, 4, 5)->direction = tl_vec3_axis(1);
        probe_at(scene, TL_PROBE_FLOW, 6, 4, 5)->direction = spot(dimensions, 0.96, 0, 0.28);
        const double all = 1.5 * 10 * spacing * (dimensions == 3 ? 8 * spacing : 1);
        const double shares[] = {1, -1, 0.4, 0, 1};
        tl_world *world = world_after(scene, 0);
        for (int step = 0; step < 4; step++) {
            for (size_t i = 0; i < TL_COUNT(shares); i++) {
                ck_assert_double_eq_tol(*tl_world_probe(world, i) / all, shares[i], 0.01);
            }
            world_advance(world, 1);
        }
        world_end(world, scene);
    }
}

TEST(flow_adds_up_to_the_volume_that_crossed)
{
    for (int dimensions = 2; dimensions <= 3; dimensions++) {
        draft *scene = far_off(dimensions);
        const tl_shape drop =
            round_shape(TL_SHAPE_SPHERE, draft_spot(scene, 0, 0, 5), 3 * spacing, 0);
        draft_add_fill(scene, 0, drop, AT_REST);
        probe_at(scene, TL_PROBE_FLOW, 9, 9, 0)->direction =
            tl_vec3_normalize(spot(dimensions, 0, 0, -1));
        tl_world *world = world_after(scene, 0);
        double volume = 0;
        for (int step = 0; step < 30; step++) {
            world_advance(world, 1);
            volume += *tl_world_probe(world, 0) * scene->model.step;
        }
        ck_assert_double_eq_tol(volume * TL_WATER_DENSITY / tl_world_totals(world).mass, 1, 0.01);
        world_end(world, scene);
    }
}

TEST(extent_is_the_edge_of_the_main_mass_without_stray_drops)
{
    for (int dimensions = 2; dimensions <= 3; dimensions++) {
        draft *scene = pool(dimensions);
        draft_add_single(scene, 0, draft_spot(scene, 20, 4, 5));
        draft_add_single(scene, 0, draft_spot(scene, 21, 4, 5));
        draft_add_fill(scene, 1, draft_box(scene, (tl_vec3){30, 0, 0}, (tl_vec3){33, 8, 3}),
                       AT_REST);
        const tl_vec3 slant = spot(dimensions, 0.6, 0, 0.8);
        probe_at(scene, TL_PROBE_EXTENT, 0, 0, 0)->fluid = 0;
        probe_at(scene, TL_PROBE_EXTENT, 0, 0, 0);
        probe_at(scene, TL_PROBE_EXTENT, 0, 0, 0)->direction.x = -1;
        probe_at(scene, TL_PROBE_EXTENT, 0, 0, 0)->direction = slant;
        scene->probes[3].fluid = 0;
        tl_world *world = world_after(scene, 0);
        const double corner = tl_vec3_dot(draft_spot(scene, 11.5, 0, 9.5), slant) + spacing / 2;
        ck_assert_double_eq_tol(*tl_world_probe(world, 0), 7 + 12 * spacing, 1e-6);
        ck_assert_double_eq_tol(*tl_world_probe(world, 1), 7 + 33 * spacing, 1e-6);
        ck_assert_double_eq_tol(*tl_world_probe(world, 2), -7, 1e-6);
        ck_assert_double_eq_tol(*tl_world_probe(world, 3), corner, 1e-6);
        world_end(world, scene);
    }
}

TEST(extent_follows_a_thin_tongue_to_its_tip)
{
    draft *scene = far_off(2);
    draft_add_fill(scene, 0, draft_box(scene, (tl_vec3){0, 0, 0}, (tl_vec3){10, 0, 200}), AT_REST);
    draft_add_fill(scene, 0, draft_box(scene, (tl_vec3){10, 0, 0}, (tl_vec3){25, 0, 1}), AT_REST);
    draft_add_fill(scene, 0, draft_box(scene, (tl_vec3){27, 0, 0}, (tl_vec3){40, 0, 1}), AT_REST);
    probe_at(scene, TL_PROBE_EXTENT, 0, 0, 0);
    tl_world *world = world_after(scene, 0);
    ck_assert_double_eq_tol(*tl_world_probe(world, 0), 7 + 25 * spacing, 1e-6);
    world_end(world, scene);
}

TEST(a_count_is_that_of_the_particles_in_its_region)
{
    dice die = {1, 0};
    for (int dimensions = 2; dimensions <= 3; dimensions++) {
        draft *scene = draft_create(dimensions, 0.25);
        scene->model.origin = spot(dimensions, 1, 1, 1);
        draft_add_fill(scene, 0, box_shape(spot(dimensions, -1, -1, -1), scene->model.origin),
                       AT_REST);
        for (tl_shape_type type = 0; type < PLAIN_SHAPE_COUNT; type++) {
            limit_to(probe_at(scene, TL_PROBE_COUNT, 0, 0, 0), roll_shape(&die, type, dimensions));
        }
        tl_world *world = world_after(scene, 5);
        const tl_vec3 *points = world_field(world, scene, 0, TL_PARTICLE_POSITION);
        for (size_t probe = 0; probe < scene->model.probe_count; probe++) {
            int inside = 0;
            for (size_t i = 0; i < world_count(world, 0); i++) {
                const tl_vec3 point = tl_vec3_add(points[i], scene->model.origin);
                inside += tl_region_distance(&scene->probes[probe].region, dimensions, point) < 0;
            }
            ck_assert(inside > 0 && *tl_world_probe(world, probe) == inside);
        }
        world_end(world, scene);
    }
}

TEST(a_rare_probe_reads_as_a_frequent_one_at_its_own_steps)
{
    draft *scene = pool(2);
    probe_at(scene, TL_PROBE_PRESSURE, 6, 4, 0);
    probe_at(scene, TL_PROBE_PRESSURE, 6, 4, 0)->every = 3;
    tl_world *world = world_after(scene, 0);
    for (int step = 0; step < 7; step++) {
        const double *rare = tl_world_probe(world, 1);
        ck_assert(step % 3 == 0 ? rare != NULL && *rare == *tl_world_probe(world, 0)
                                : rare == NULL);
        world_advance(world, 1);
    }
    world_end(world, scene);
}
