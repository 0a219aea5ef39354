/* Includes and --set. */
#include <stdio.h>

#include "scene/fixture.h"

static const char two_fills[] =
    "dimensions: 2\nduration: 1\nparameters: {depth: 1}\noutput: {compression: gzip}\n"
    "bodies: {Cube.001: {shape: {type: plane}, position: [1, 2]}, lid: {shape: {type: plane}}}\n"
    "fluids: {water: {spacing: 0.1, fill: [{type: circle, radius: depth}, {type: circle, radius: "
    "2}]}}";

TEST(includes_merge_key_by_key_and_lists_are_replaced)
{
    const tl_model *model =
        &LOAD("include: [a.yaml, b.yaml]\nbodies: {lid: null, Cube.001: {Position: [5, 6]}}\n"
              "fluids: {water: {fill: [{type: circle, radius: depth}]}}",
              .files = LIST("a.yaml", two_fills, "b.yaml", "parameters: {depth: 3}"))
             ->model;
    ck_assert(model->body_count == 1 && model->body_defs->pose.position.x == 5);
    ck_assert(model->fluids->fill_count == 1 && model->fluids->fills->region.radius == 3);
}

TEST(a_path_is_relative_to_the_file_that_names_it)
{
    const tl_scene *scene = LOAD(
        "include: ./parts/g.yaml\nduration: 1", .path = "cases/one.yaml",
        .files = LIST("cases/parts/g.yaml", "parameters: {f: ../data/g.csv}\ngravity: {file: $f}",
                      "cases/data/g.csv", "0,1,2,3"));
    ck_assert_str_eq(scene->assets->name, "data/g.csv");
    ASSERT_VECTOR(tl_track_value(&scene->model.gravity, 0), 1, 2, 3);
    assert_contains(scene->yaml, "file: data/g.csv");
}

TEST(an_error_in_an_include_names_that_file)
{
    assert_contains(FAULTS("include: sub/a.yaml", .files = LIST("sub/a.yaml", "\nduration: -1")),
                    "sub/a.yaml:2:11: duration must be positive");
    assert_contains(FAULTS("include: a.yaml"), "scene.yaml:1:10: cannot read \"a.yaml\"");
    assert_contains(FAULTS("include: a.yaml", .files = LIST("a.yaml", "include: scene.yaml")),
                    "cycle: scene.yaml -> a.yaml -> scene.yaml");
}

TEST(includes_go_32_deep_and_a_doubling_chain_is_refused)
{
    tl_arena arena = {0};
    const char *files[2 * 40 + 1] = {0};
    for (size_t last = 31; last <= 33; last++) {
        for (size_t i = 0; i < last; i++) {
            char *name = tl_arena_allocate(&arena, 64, 1);
            snprintf(name, 32, "%zu", i + 1);
            snprintf(name + 32, 32, last == 31 ? "include: [%zu, %zu]" : "include: %zu # %zu",
                     i + 2, i + 2);
            files[2 * i] = name;
            files[2 * i + 1] = i + 1 < last ? name + 32 : "duration: 1";
        }
        if (last == 32) {
            ck_assert_int_eq(LOAD("include: 1", .files = files)->model.step_count, 100);
        } else {
            assert_contains(FAULTS("include: 1", .files = files),
                            last == 31 ? "10000 includes" : "32 deep");
        }
    }
    tl_arena_free(&arena);
}

TEST(overrides_reach_quoted_names_list_items_and_components)
{
    const tl_model *model =
        &LOAD(two_fills, .sets = LIST("parameters.depth=4", "bodies.\"Cube.001\".position.y=7",
                                      "Bodies.lid=null", "fluids.water.fill[1].radius=5",
                                      "fluids.water.fill.2={type: box, size: [1, 1]}",
                                      "output.compression.level=9", "solver.particles.max=8",
                                      "duration=9", "duration=2"))
             ->model;
    ck_assert(model->body_count == 1 && model->body_defs->pose.position.y == 7);
    const tl_fill_def *fills = model->fluids->fills;
    ck_assert(fills[0].region.radius == 4 && fills[1].region.radius == 5);
    ck_assert(model->fluids->fill_count == 3 && model->particles.max == 8 &&
              model->step_count == 200);
    ck_assert(model->output.compression == TL_COMPRESSION_GZIP &&
              model->output.compression_level == 9);
    fills = LOAD(two_fills, .sets = LIST("fluids.water.fill.0=null", "fluids.water.fill.radius=6"))
                ->model.fluids->fills;
    ck_assert(fills->region.radius == 6);
}

TEST(an_error_in_an_override_names_the_option)
{
    static const char *const cases[][2] = {{"duration=-1", "must be positive"},
                                           {"duraton=1", "did you mean \"duration\""},
                                           {"duration", "expected PATH=VALUE"},
                                           {"duration=", "value is missing"},
                                           {"duration=[1", "not valid YAML"},
                                           {"duration.x=1", "no part"},
                                           {"parameters.dept=1", "did you mean \"depth\""},
                                           {"parameters.depth=2 cm", "units are SI"},
                                           {"fluids.watr.density=900", "did you mean \"water\""},
                                           {"bodies.lud=null", "did you mean \"lid\""},
                                           {"fluids.water.fill.5.radius=1", "has 2 items"},
                                           {"fluids.water.fill.radius=1", "is a list"},
                                           {"gravity.y=1", "set the whole"},
                                           {"bodies.\"lid=1", "expected PATH=VALUE"},
                                           {"include=a.yaml", "cannot be set"}};
    for (size_t i = 0; i < TL_COUNT(cases); i++) {
        const char *faults = FAULTS(two_fills, .sets = LIST(cases[i][0]));
        assert_contains(faults, "--set ");
        assert_contains(faults, cases[i][0]);
        assert_contains(faults, cases[i][1]);
    }
}
