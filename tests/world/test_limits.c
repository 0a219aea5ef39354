/* Budgets, and runs that cannot go on. */
#include <string.h>

#include "world/parts.h"
#include "world/restore.h"
#include "world/running.h"

/* 10 by 10 particles. */
static draft *small_pool(double speed)
{
    draft *scene = draft_create(2, 0.02);
    draft_add_tank(scene, (tl_vec3){10, 0, 20});
    draft_add_fill(scene, 0, draft_box(scene, (tl_vec3){0, 0, 0}, (tl_vec3){10, 0, 10}),
                   (tl_vec3){speed, 0, 0});
    return scene;
}

TEST(the_particle_budget_allows_just_that_many_and_names_the_fill_that_passes_it)
{
    draft *scene = small_pool(0);
    draft_add_fill(scene, 1, draft_box(scene, (tl_vec3){0, 0, 0}, (tl_vec3){10, 0, 12}), AT_REST);
    scene->model.particles.max = 119;
    ck_assert_str_eq(world_refusal(scene, 0, "fluids.b passes the budget of 119").place,
                     "draft:101:1");
    scene->model.particles.max = 120;
    tl_world *world = world_after(scene, 1);
    ck_assert_uint_eq(world_count(world, 0) + world_count(world, 1), 120);
    world_end(world, scene);
}

TEST(a_vast_fill_is_refused_without_visiting_its_sites)
{
    draft *scene = draft_create(3, 1e-3);
    draft_add_fill(scene, 0, box_shape(AT_REST, (tl_vec3){1e3, 1e3, 1e3}), AT_REST);
    world_refusal(scene, 0, "1e+18 particles");
    scene->fills[0][0].region.size = (tl_vec3){1, 1, 1};
    scene->model.particles.max = INT32_MAX;
    world_refusal(scene, 8e9, "there is 8 GB");
    draft_destroy(scene);
}

TEST(a_survey_foretells_the_particles_and_the_memory_that_is_asked_for)
{
    draft *scene = small_pool(0);
    draft_add_fill(scene, 1, draft_box(scene, (tl_vec3){0, 0, 5}, (tl_vec3){10, 0, 12}), AT_REST);
    draft_add_single(scene, 1, draft_spot(scene, 5, 0, 15));
    tl_survey survey;
    tl_error error;
    ck_assert_int_eq(tl_survey_take(&scene->model, (tl_machine){0}, &survey, &error), TL_OK);
    ck_assert(survey.particle_count == 121 && survey.fluid_particle_counts[1] == 21);
    ck_assert(survey.fill_count == 2 && survey.fills[1].fluid == 1 && survey.fills[1].count == 20);
    ck_assert_double_eq_tol(survey.fills[1].volume, 0.2 * 0.04, 1e-12);
    ck_assert_double_eq_tol(survey.fills[1].region_volume, 0.2 * 0.14, 1e-12);
    world_refusal(scene, survey.memory - 1, "memory");
    tl_world *world = world_after(scene, 1);
    ck_assert_double_eq_tol((double)survey.substeps / (double)tl_world_totals(world).substeps, 1,
                            0.3);
    tl_survey_free(&survey);
    world_end(world, scene);
}

TEST(at_the_budget_of_substeps_the_run_goes_on_with_one_event_a_step)
{
    draft *scene = small_pool(0);
    scene->model.particles.compression = 1e-6;
    scene->model.max_substeps = 100;
    tl_world *world = world_after(scene, 0);
    for (int step = 0; step < 3; step++) {
        world_advance(world, 1);
        const tl_events events = tl_world_events(world);
        ck_assert_int_eq(tl_world_totals(world).substeps, 100);
        ck_assert(events.count == 1 && events.items[0].kind == TL_EVENT_BUDGET);
        ck_assert_double_gt(events.items[0].value, 100);
    }
    world_end(world, scene);
}

/* The run must fail within 100 steps, with these words, and stay finite until then. */
static tl_error failure_of(tl_world *world, draft *scene, const char *words)
{
    tl_error error;
    tl_status status = TL_OK;
    while (status == TL_OK && tl_world_steps(world) < 100) {
        ck_assert_double_finite(tl_world_totals(world).kinetic_energy);
        status = tl_world_step(world, &error);
    }
    ck_assert_int_eq(status, TL_FAILED);
    ck_assert_msg(strstr(error.message, words) != NULL, "%s", error.message);
    world_end(world, scene);
    return error;
}

TEST(a_blow_up_names_its_step_fluid_and_remedy)
{
    draft *scene = small_pool(0);
    draft_add_fill(scene, 1, draft_box(scene, (tl_vec3){0, 0, 30}, (tl_vec3){2, 0, 32}),
                   (tl_vec3){1e6, 0, 0});
    const tl_error error =
        failure_of(world_after(scene, 0), scene, "step 1 (t = 0.01 s): fluids.b blew up");
    ck_assert_ptr_nonnull(strstr(error.message, "solver.max_substeps"));
}

TEST(gravity_that_grows_without_limit_ends_the_run_before_anything_overflows)
{
    static const char *const gravities[] = {"-10 ^ (100 * t)", "if(t < 0.02, -10, -1e300)"};
    for (size_t i = 0; i < TL_COUNT(gravities); i++) {
        draft *scene = small_pool(0);
        scene->model.max_substeps = 100;
        scene->model.gravity.formulas[1] = draft_formula(scene, gravities[i]);
        failure_of(world_after(scene, 0), scene, "gravity");
    }
}

TEST(gravity_that_is_not_finite_is_named_when_it_is_met)
{
    draft *scene = small_pool(0);
    scene->model.gravity.formulas[0] = draft_formula(scene, "1 / t");
    world_refusal(scene, 0, "gravity is not finite");
    scene->model.gravity.formulas[0] = draft_formula(scene, "sqrt(0.032 - t)");
    scene->model.gravity_place = (tl_place){"draft", 7, 10};
    ck_assert_str_eq(failure_of(world_after(scene, 0), scene, "step 4").place, "draft:7:10");
}

TEST(a_particle_that_flies_out_of_range_ends_the_run)
{
    draft *scene = draft_create(2, 1);
    draft_set_gravity(scene, AT_REST);
    draft_add_fill(scene, 0, box_shape(AT_REST, (tl_vec3){1, 1, 0}), (tl_vec3){1000, 0, 0});
    tl_world *world = world_after(scene, 0);
    world->particles.position[0][0] = (int64_t)((TL_FURTHEST_SPACINGS - 200) * TL_TICKS_A_SPACING);
    failure_of(world, scene, "fluids.a went too far from the origin");
}

/* Restores a pool of which one saved number is changed, and takes two steps. */
static tl_status step_with_saved(const char *name, float value)
{
    draft *scene = small_pool(1);
    scene->model.step_count = 3;
    tl_world *world = world_after(scene, 1);
    tl_world *restored = NULL;
    tl_state_table state = {0};
    tl_error error;
    tl_world_state(world, &state);
    ((float *)tl_state_find(&state, name)->values)[50] = value;
    tl_status status = tl_world_restore(&scene->model, (tl_machine){0}, &state, &restored, &error);
    while (status == TL_OK && !tl_world_finished(restored)) {
        status = tl_world_step(restored, &error);
    }
    tl_world_destroy(restored);
    tl_state_free(&state);
    world_end(world, scene);
    return status;
}

TEST(a_saved_liquid_with_absurd_numbers_is_refused_or_fails)
{
    ck_assert_int_eq(step_with_saved("particles/rest_density", 1000), TL_OK);
    ck_assert_int_eq(step_with_saved("particles/rest_density", 1e-44F), TL_BAD_INPUT);
    ck_assert_int_eq(step_with_saved("particles/strain_offset", -3e38F), TL_FAILED);
}
