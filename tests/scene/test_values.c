/* The rules that hold everywhere: scalars, names, parameters, draws and copies. */
#include <string.h>

#include "scene/fixture.h"

#define WALL "{shape: {type: plane}}"

TEST(the_key_decides_what_a_scalar_is)
{
    const tl_model *model =
        &LOAD("DURATION: '1_0'\nStep: 1e-1\nseed: 010\ntitle: 1.10\nx-note: {any: }\norigin: null\n"
              "bodies: {no: {Shape: {TYPE: Plane}, visible: OFF}}\n---\n")
             ->model;
    ck_assert(model->step_count == 100 && model->seed == 10 &&
              !model->body_defs->colliders->visible);
    ck_assert_str_eq(model->title, "1.10");
    ck_assert_str_eq(model->body_defs->name, "no");
}

TEST(utf16_with_windows_line_ends_reads_like_utf8)
{
    const char *text = "duration: 2\r\n\t\r\ntitle: H\xf6he\r\n";
    char bytes[128] = "\xff\xfe";
    for (size_t i = 0; text[i] != '\0'; i++) {
        bytes[2 + 2 * i] = text[i];
    }
    ck_assert_str_eq(LOAD(bytes, .length = 2 + 2 * strlen(text))->model.title, "H\u00f6he");
}

TEST(ids_follow_names_with_digits_as_numbers)
{
    static const char *const order[] = {"B", "a/0", "a/1", "a-b", "a2", "a10"};
    const tl_model *model =
        &LOAD("duration: 1\nbodies: {a10: &w " WALL ", a-b: *w, a2: *w, B: *w,\n"
              "  a: {<<: *w, repeat: 2}, off: {enabled: 1 > 2}, gone: null}")
             ->model;
    ck_assert_uint_eq(model->body_count, TL_COUNT(order));
    for (size_t i = 0; i < TL_COUNT(order); i++) {
        ck_assert_str_eq(model->body_defs[i].name, order[i]);
    }
}

TEST(a_maps_own_keys_and_then_the_first_merged_win)
{
    const tl_model *model = &LOAD("x-a: &a {Duration: 1, step: 0.5}\nx-b: &b {step: 0.1, seed: 4}\n"
                                  "<<: [*a, *b]\nduration: 3")
                                 ->model;
    ck_assert(model->step_count == 6 && model->seed == 4);
}

TEST(parameters_are_numbers_vectors_and_texts_in_any_order)
{
    const tl_scene *scene =
        LOAD("parameters: {a: 2 * b, b: 3, at: [a, b, max(1, 2)], kind: sphere, label: Tank 3, "
             "lit: no}\n"
             "duration: a\ntitle: $label\norigin: at\nbodies:\n"
             "  ball: {type: static, position: $at, visible: $lit, enabled: kind == sphere,\n"
             "         shape: {type: $kind, radius: clamp(at.z, 0, 5)}}");
    ASSERT_VECTOR(scene->model.body_defs->pose.position, 6, 3, 2);
    ASSERT_VECTOR(scene->model.origin, 6, 3, 2);
    ck_assert(scene->model.body_defs->colliders->shape.radius == 2);
    ck_assert(!scene->model.body_defs->colliders->visible);
    ck_assert_str_eq(scene->model.title, "Tank 3");
    ck_assert(scene->parameter_count == 6 && scene->parameters[0].values[0] == 6);
    ck_assert(scene->parameters[1].vector && scene->parameters[1].count == 3);
    ck_assert_str_eq(scene->parameters[3].text, "sphere");
}

TEST(repeat_runs_i_fastest_and_disabled_copies_keep_their_numbers)
{
    const tl_model *model = &LOAD("duration: 1\nbodies: {b: {repeat: [2, 3, 4], enabled: n != 1,\n"
                                  "  shape: {type: plane}, position: [i, j, k]}}")
                                 ->model;
    ck_assert_uint_eq(model->body_count, 23);
    ck_assert_str_eq(model->body_defs[10].name, "b/11");
    ASSERT_VECTOR(model->body_defs[10].pose.position, 1, 2, 1);
}

#define SCATTERED                                                                                  \
    "duration: 1\nbodies:\n  m: {repeat: 2, shape: {type: plane}, rotation: random,\n"             \
    "      position: [uniform(0, 1), uniform(0, 1), 0]}\n"

TEST(a_draw_depends_on_seed_copy_and_component_alone)
{
    const tl_body_def *first = LOAD(SCATTERED)->model.body_defs;
    ck_assert(first[0].pose.position.x != first[0].pose.position.y);
    ck_assert(first[0].pose.position.x != first[1].pose.position.x);
    const tl_body_def *edited =
        LOAD(SCATTERED "  a: {shape: {type: plane}, position: [normal(0, 1), 0, 0]}",
             .sets = LIST("bodies.m.repeat=5", "bodies.m.position.x=0"))
            ->model.body_defs;
    ck_assert(edited[2].pose.position.y == first[1].pose.position.y);
    ck_assert(edited[2].pose.rotation.w == first[1].pose.rotation.w);
    ck_assert(LOAD(SCATTERED "seed: 1")->model.body_defs->pose.position.x !=
              first->pose.position.x);
}

TEST(random_rotations_favour_no_direction)
{
    const tl_model *model = &LOAD(SCATTERED, .sets = LIST("bodies.m.repeat=3000"))->model;
    for (int axis = 0; axis < 3; axis++) {
        double sum = 0;
        double squares = 0;
        for (size_t i = 0; i < model->body_count; i++) {
            const double up =
                tl_quat_rotate(model->body_defs[i].pose.rotation, tl_vec3_axis(axis)).z;
            sum += up;
            squares += up * up;
        }
        ck_assert_double_eq_tol(sum / 3000, 0, 0.04);
        ck_assert_double_eq_tol(squares / 3000, 1.0 / 3, 0.025);
    }
}

TEST(choice_picks_among_keywords)
{
    const tl_model *model =
        &LOAD("duration: 1\nbodies: {b: {repeat: 40, type: static,\n"
              "  shape: {type: choice(capsule, cylinder), radius: 1, length: 1}}}")
             ->model;
    unsigned seen = 0;
    for (size_t i = 0; i < model->body_count; i++) {
        seen |= 1U << model->body_defs[i].colliders->shape.type;
    }
    ck_assert_uint_eq(seen, 1U << TL_SHAPE_CAPSULE | 1U << TL_SHAPE_CYLINDER);
}
