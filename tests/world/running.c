#include "world/running.h"

#include <string.h>

#include "support/rows.h"
#include "world/survey.h"

tl_world *world_after(const draft *scene, int steps)
{
    tl_machine machine = {0};
    tl_world *world = NULL;
    tl_error error;
    ck_assert_int_eq(tl_simd_choose(NULL, &machine.simd, &error), TL_OK);
    const tl_status status = tl_world_create(&scene->model, machine, &world, &error);
    ck_assert_msg(status == TL_OK, "%s", error.message);
    world_advance(world, steps);
    return world;
}

void world_advance(tl_world *world, int steps)
{
    tl_error error;
    for (int step = 0; step < steps; step++) {
        const tl_status status = tl_world_step(world, &error);
        ck_assert_msg(status == TL_OK, "%s", error.message);
    }
}

void world_end(tl_world *world, draft *scene)
{
    tl_world_destroy(world);
    draft_destroy(scene);
}

tl_error world_refusal(const draft *scene, double memory, const char *words)
{
    const tl_machine machine = {.memory = memory};
    tl_world *world = NULL;
    tl_error error;
    ck_assert_int_eq(tl_world_create(&scene->model, machine, &world, &error), TL_BAD_INPUT);
    ck_assert_ptr_null(world);
    ck_assert_msg(strstr(error.message, words) != NULL, "%s", error.message);
    tl_survey survey;
    tl_error foreseen;
    ck_assert_int_eq(tl_survey_take(&scene->model, machine, &survey, &foreseen), TL_BAD_INPUT);
    ck_assert_str_eq(foreseen.message, error.message);
    tl_survey_free(&survey);
    return error;
}

const tl_vec3 *world_field(tl_world *world, draft *scene, size_t fluid, tl_particle_field field)
{
    const size_t count = world_count(world, fluid);
    const int width = tl_particle_field_width(field, scene->model.dimensions);
    float *rows = tl_arena_allocate(&scene->arena, count * (size_t)width, sizeof *rows);
    tl_vec3 *values = tl_arena_allocate(&scene->arena, count, sizeof *values);
    world_rows(world, fluid, field, rows);
    for (size_t i = 0; i < count; i++) {
        for (int axis = 0; axis < width; axis++) {
            tl_vec3_set(&values[i], axis, *rows++);
        }
    }
    return values;
}

const int64_t *world_ids(tl_world *world, draft *scene, size_t fluid)
{
    int64_t *ids = tl_arena_allocate(&scene->arena, world_count(world, fluid), sizeof *ids);
    world_rows(world, fluid, TL_PARTICLE_ID, ids);
    return ids;
}
