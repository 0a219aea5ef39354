/* Bad scenes: each fault is named once, at its place. */
#include <string.h>

#include "scene/fixture.h"

#define BODY(keys) "bodies: {b: {" keys "}}"
#define SHAPE(keys) BODY("type: static, shape: {" keys "}")
#define FLUID(keys) "fluids: {water: {spacing: 1, " keys "}}"
#define PROBE(keys) "probes: {p: {" keys "}}"

TEST(faults_of_text_and_yaml_are_named_at_their_line)
{
    static const char *const cases[][2] = {
        {"output:\n\tevery: 1", ":3:1: a tab"},
        {"output:\n\u00a0\u00a0every: 1", ":3:1: a non-breaking space"},
        {"step:\u00a01\nseed: 1\n", ":2:6: a non-breaking space"},
        {"\n# H\xf6he", ":3:4: the byte 0xF6"},
        {"title: a\x01", ":2:9: a control character"},
        {"origin: [1, 2\nseed: 1", "that starts on line 2"},
        {"seed 1\nstep: 1", ":2:1: this is not valid YAML: a key needs a colon"},
        {"Duration: 2", ":2:1: duplicate key \"duration\"; the first is on line 1"},
        {"---\nduration: 2", ":2:1: a second document"},
        {"seed: 0x10", "not hexadecimal"},
        {SHAPE("type: plane, rotation: [0, 0, 45\u00b0]"), "in degrees already"},
        {"origin: *far", "no anchor &far"},
        {"x-a: &a [*a]", "no anchor &a"},
        {"output: !include a.yaml", "no tag"},
        {"output:\nstep: 1", ":2:1: output has no value"},
        {PROBE("type: level, position: [0, 0, 0], body: w/{n}"), "quote a value"},
    };
    assert_single_faults(cases, TL_COUNT(cases));
    assert_contains(FAULTS("# nothing"), "the file is empty");
}

TEST(json_may_escape_a_character_as_two_surrogates)
{
    ck_assert_str_eq(
        LOAD("{\"title\": \"\\ud83d\\uDE00\\\"\\\\ud83d\\ud83c\\udf0a\", \"duration\": 1}")
            ->model.title,
        "\U0001f600\"\\ud83d\U0001f30a");
    assert_contains(FAULTS("{\"title\": \"\\ud83d\\ude00\", \"duration\": -1}"), ":1:39: duration");
    assert_contains(FAULTS("{\"title\": \"\\ud83d\"}"), "invalid Unicode");
}

TEST(an_interval_may_miss_a_multiple_of_the_step_by_a_thousandth)
{
    ck_assert_int_eq(LOAD("{duration: 1, step: 1/60, output: {every: 0.0333}}")->model.output.every,
                     2);
    assert_contains(FAULTS("{duration: 1, step: 1/60, output: {every: 0.03329}}"), "no multiple");
}

TEST(a_column_whose_header_names_another_unit_is_refused)
{
    const char *const scene = "{duration: 1, gravity: {file: g.csv}}";
    assert_contains(FAULTS(scene, .files = LIST("g.csv", "t [ms],x,y,z\n0,0,0,0\n1,0,0,0")),
                    "g.csv:1:0: the unit of column 1, in \"t [ms]\", is not plain SI");
    LOAD(scene, .files = LIST("g.csv", "t [s],x,y,z\n0,0,0,0\n1,0,0,0"));
}

TEST(columns_are_not_taken_in_order_against_their_headers_or_cells)
{
    const char *const scene = "{duration: 1, gravity: {file: g.csv}}";
    assert_contains(FAULTS(scene, .files = LIST("g.csv", "t,acc_y,acc_x,acc_z\n0,0,0,0")),
                    "needs \"columns\"");
    assert_contains(FAULTS(scene, .files = LIST("g.csv", "t,a,b,c\n0,0,0,9 g\n1,0,0,9 g")),
                    "g.csv:2:0: \"9 g\"");
    LOAD(scene, .files = LIST("g.csv", "t,acc_x,acc_y,acc_z\n0,0,0,0"));
}

TEST(an_unknown_key_gets_a_suggestion_and_a_later_one_does_not)
{
    static const char *const cases[][2] = {
        {FLUID("particles: [], densty: 1"),
         "unknown key \"densty\" in fluids.water; did you mean \"density\"?"},
        {SHAPE("type: sphere, raduis: 1"), "did you mean \"radius\"?"},
        {SHAPE("type: sphere, radius: 1,5"), "decimals take a point"},
        {BODY("shape: {type: plane}, radius: 1"), "does it belong under \"shape\"?"},
        {BODY("enabled: false, shap: 1"), "did you mean \"shape\"?"},
        {"format: 2\nfuture: 1", "reads format 1"},
    };
    assert_single_faults(cases, TL_COUNT(cases));
}

TEST(a_wrong_value_is_named_with_its_cause)
{
    static const char *const cases[][2] = {
        {"step: 2 ms", "units are SI"},
        {"step: 0", "must be positive"},
        {"step: .inf", "cannot be inf"},
        {"step: 0 / 0", "has no value"},
        {"step: [1]", "not a list"},
        {"step: t", "cannot depend on t"},
        {"step: 1e-12", "the most is 2^31"},
        {"seed: -1", "whole number"},
        {"seed: randint(1, 9)", "cannot depend on a random draw"},
        {"dimensions: 2.5", "whole number"},
        {"origin: [1, 2]", "3 numbers in a 3D scene"},
        {"origin: [1e30, 0, 0]", "origin[0] must be from"},
        {"origin: [0, ~, 0]", "cannot be null"},
        {"output: {every: 0.015}", "or set step: 0.0075"},
        {"output: {every: 0.02, particles_every: 0.03}", "multiple of every"},
        {"output: {compression: {method: gzip, level: 10}}", "1 to 9"},
        {"output: {compression: {method: none, level: 1}}", "does nothing"},
        {"solver: {particles: {substeps: atuo}}", "did you mean \"auto\""},
        {"bounds: {min: [0, 0, 0], periodic: y}", "must be finite"},
        {"gravity: [0, 0, 1 / t]", "not finite"},
        {"gravity: {file: g.csv}", "g.csv:3:0: gravity needs rising"},
        {"gravity: {file: g.csv, columns: [t, x, y, w]}", "no column \"w\""},
        {"parameters: {a: b, b: a}", "cycle: a -> b -> a"},
        {"parameters: {t: 1}", "another name"},
        {"parameters: {a: 2 * bb, b: 1}\nstep: a", "did you mean \"b\""},
        {"step: ${dt}", "without braces"},
        {"gravity: 0 0 -9.81", "a list stands in [ ]"},
        {"gravity: {z: -9.81}", "a vector is a list"},
        {"step: $dt", "no parameter \"dt\""},
        {"bodies: {a/b: {shape: {type: plane}}}", "another name"},
        {"bodies: [a]", "must map names"},
        {"bodies: {x-wall: {shape: {type: plane}}}", "warning: bodies.x-wall is left out"},
    };
    assert_single_faults(cases, TL_COUNT(cases));
}

TEST(keys_that_are_missing_clash_or_do_nothing_are_errors)
{
    static const char *const cases[][2] = {
        {SHAPE("type: capsule"), "needs \"radius\" and \"length\""},
        {SHAPE("type: box, size: [1, 1, 1], radius: 1"), "radius does nothing with type: box"},
        {SHAPE("type: box, min: [0, 0, 0], max: [1, 0, 1]"), "above min on every axis, but in y"},
        {SHAPE("type: plane, normal: [0, 0, 0]"), "cannot be zero"},
        {SHAPE("type: plane, rotation: random, quaternion: [0, 0, 0, 1]"), "beside rotation"},
        {BODY("repeat: 900, shape: {type: plane}, position: [0, 0, 1 / (5 - i)]"),
         "bodies.b/5.position[2]"},
        {FLUID("fill: {type: container, size: [1, 1, 1], lid: on}"), "warning: "},
        {FLUID("fill: {type: plane}"), "has no end"},
        {"fluids: {w: {particles: []}}", "needs \"spacing\""},
        {"fluids: {a: {spacing: 1, particles: []}, b: {spacing: 2, particles: []}}",
         "a scene has one"},
        {BODY("shape: {type: plane}") "\nfluids: {b: {spacing: 1, particles: []}}",
         "name of a body"},
        {FLUID("particles: []") "\n" PROBE("type: count, fluid: watr"), "did you mean \"water\""},
        {FLUID("enabled: no") "\n" PROBE("type: count, fluid: water"), "not enabled"},
        {PROBE("type: count, radius: 1"), "does nothing"},
        {"output: {particles: [], particles_every: 1}", "particles_every does nothing"},
        {"output: {particles: velocity, precision: 0.001}", "precision does nothing"},
        {"expect: {series: a, near: 1}", "needs \"within\""},
        {"expect: {series: a, at: 1, take: max, below: 1}", "does nothing beside at"},
        {"expect: {series: a, at: 2, below: 1}", "warning: expect.at reaches 2 s"},
    };
    assert_single_faults(cases, TL_COUNT(cases));
}

TEST(positions_that_float32_would_blur_get_a_warning)
{
#define FAR "duration: 1\nfluids: {water: {spacing: 0.05, particles: [[5e5, 4e6, 0]]}}\n"
    assert_contains(FAULTS(FAR), "warning: fluids.water starts 4e+06 m from the origin, where "
                                 "positions are recorded in steps of 0.25 m");
    ck_assert_uint_eq(LOAD(FAR "origin: [5e5, 4e6, 0]")->diagnostic_count, 0);
    ck_assert_uint_eq(LOAD(FAR "output: {particles: []}")->diagnostic_count, 0);
}

TEST(all_errors_come_at_once_in_order_up_to_a_hundred)
{
    ck_assert_str_eq(FAULTS("step: -1\nduration: 1\ntitel: a\norigin: [0, 0, q]"),
                     "scene.yaml:1:7: step must be positive, not -1\n"
                     "scene.yaml:3:1: unknown key \"titel\" in the scene; did you mean \"title\"?\n"
                     "scene.yaml:4:16: origin[2] is \"q\": there is no parameter \"q\"\n");
    tl_buffer text = {0};
    for (int i = 0; i < 300; i++) {
        tl_buffer_print(&text, "key%d: 1\n", i);
    }
    const char *faults = FAULTS(text.bytes);
    ck_assert_uint_eq(count_lines(faults), 101);
    assert_contains(faults, "more errors than the 100 shown");
    tl_buffer_free(&text);
}

TEST(bombs_of_aliases_nesting_and_copies_are_refused)
{
    tl_buffer text = {0};
    tl_buffer_append_text(&text, "duration: 1\nx-0: &a0 [1]\n");
    for (int i = 1; i < 60; i++) {
        tl_buffer_print(&text, "x-%d: &a%d [*a%d, *a%d]\n", i, i, i - 1, i - 1);
    }
    assert_contains(FAULTS(text.bytes), "50 million nodes");
    tl_buffer_truncate(&text, 0);
    tl_buffer_append_text(&text, "x-deep: ");
    memset(tl_buffer_extend(&text, 100000), '[', 100000);
    assert_contains(FAULTS(text.bytes), "more than 64 deep");
    tl_buffer_free(&text);
    assert_contains(FAULTS("duration: 1\n" BODY("repeat: [1e9, 1e9, 1e9]")),
                    "the most is 10000000");
    assert_contains(FAULTS("duration: 1\n" PROBE("repeat: 2e7, type: count")), "50 million nodes");
}

TEST(a_solid_that_no_cell_fits_in_is_refused)
{
    const char *scene = "duration: 1\ndeformables: {a: {type: solid, file: a.obj, spacing: 0.5, "
                        "elastic_modulus: 1e4}}";
    const char *sliver = "v 0 0 0\nv 1 0 0\nv 0 1 1\nv 0 1 1.001\n"
                         "f 1 3 2\nf 1 2 4\nf 2 3 4\nf 1 4 3\n";
    assert_contains(FAULTS(scene, .files = LIST("a.obj", sliver)), "too thin for a spacing");
}
