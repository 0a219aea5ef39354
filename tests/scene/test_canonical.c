/* The text that a recording stores, and the text of `check --resolved`. */
#include <string.h>

#include "base/random.h"
#include "scene/fixture.h"

static const char *const files[] = {"m.csv", "t,v\n0,1\n", NULL};

static const char rich[] =
    "title: \"null: #1 \\\"caf\u00e9\\\"\\n\\u00a0\"\ndimensions: 2\nduration: 1\nseed: "
    "12345678901234567890\n"
    "x-note: {b: [1, ~, 'a(', 'b)'], a: }\n"
    "parameters: {r: uniform(0.1, 0.2), at: [-r, 2], id: '007', wet: true, who: choice(w, w)}\n"
    "gravity: [at.x^2 * sin(t) + normal(0, 1), -9.81]\n"
    "bodies:\n"
    "  '007': {shape: {type: plane}, position: $at, enabled: wet}\n"
    "  'a, b': {shapes: {type: container, size: [1, uniform(1, 2)]}, rotation: [uniform(0, 9)]}\n"
    "  c: {repeat: [2, 2], enabled: n > 0, type: static, rotation: random,\n"
    "      position: [i + uniform(0, 1), j], shape: {type: circle, radius: r * uniform(1, 2)}}\n"
    "  d: {enabled: no, position: 5 parsecs}\n"
    "fluids:\n"
    "  w: {spacing: 0.1, particles: at, fill: {type: box, size: [1, 1], velocity: [r * y, 0]}}\n"
    "probes:\n"
    "  p: {type: level, body: $id, fluid: $who, position: choice(at, at)}\n"
    "  q: {repeat: 2, type: pressure, body: 'c/{n + 1}', position: [0, normal(0, 1)]}\n"
    "expect: {series: probes.p, matches: {file: m.csv}, within: 100 * r %}\n";

static void assert_same_model(const tl_model *a, const tl_model *b)
{
    ck_assert_str_eq(a->title, b->title);
    ck_assert(a->seed == b->seed && a->body_count == b->body_count &&
              a->probe_count == b->probe_count);
    ck_assert(tl_track_value(&a->gravity, 1).x == tl_track_value(&b->gravity, 1).x);
    for (size_t i = 0; i < a->body_count; i++) {
        ck_assert_str_eq(a->body_defs[i].name, b->body_defs[i].name);
        ck_assert_mem_eq(&a->body_defs[i].pose, &b->body_defs[i].pose, sizeof(tl_pose));
        const tl_shape *shapes[] = {&a->body_defs[i].colliders->shape,
                                    &b->body_defs[i].colliders->shape};
        ck_assert(shapes[0]->radius == shapes[1]->radius && shapes[0]->size.y == shapes[1]->size.y);
    }
    for (size_t i = 0; i < a->probe_count; i++) {
        ck_assert_mem_eq(&a->probes[i].position, &b->probes[i].position, sizeof(tl_vec3));
    }
    const tl_vec3 point = {1, 2, 0};
    ck_assert(tl_formula_value(a->fluids->fills->velocity, 0, point) ==
              tl_formula_value(b->fluids->fills->velocity, 0, point));
    ck_assert_mem_eq(a->fluids->particles, b->fluids->particles, sizeof(tl_vec3));
    ck_assert_str_eq(a->expects->text, b->expects->text);
}

TEST(the_stored_text_loads_to_the_same_model_and_the_same_text)
{
    const tl_scene *first = LOAD(rich, .files = files);
    const tl_scene *again = LOAD(first->yaml, .files = files);
    ck_assert_str_eq(again->yaml, first->yaml);
    assert_same_model(&first->model, &again->model);
}

TEST(the_resolved_text_has_no_draws_and_loads_to_the_same_model)
{
    const tl_scene *first = LOAD(rich, .files = files);
    tl_buffer text = {0};
    tl_scene_print_resolved(first, &text);
    for (const char *const *word =
             LIST("uniform", "normal", "choice", "random", "repeat", "$", "parsecs");
         *word != NULL; word++) {
        ck_assert_msg(strstr(text.bytes, *word) == NULL, "%s is in %s", *word, text.bytes);
    }
    assert_same_model(&first->model,
                      &LOAD(text.bytes, .files = files, .sets = LIST("x-any=1"))->model);
    tl_buffer_free(&text);
}

TEST(the_stored_text_ignores_order_spelling_includes_and_folder)
{
    const tl_scene *plain =
        LOAD("duration: 2 * 0.5\nbodies: {a: {shapes: [{type: plane}], visible: false}}\n"
             "gravity: {file: g.csv}",
             .files = LIST("g.csv", "0,0,0,0"));
    const tl_scene *fancy =
        LOAD("# a comment\nBODIES:\n  \"a\":\n    Visible: No\n    position: null\n    shapes:\n"
             "      type: 'PLANE'\ninclude: more/g.yaml",
             .path = "/far/away.yaml", .sets = LIST("duration=2.0*5e-1"),
             .files = LIST("/far/more/g.yaml", "{\"gravity\": {\"file\": \"../g.csv\"}}",
                           "/far/g.csv", "0,0,0,0"));
    ck_assert_str_eq(fancy->yaml, plain->yaml);
}

static tl_status read_table(void *context, const char *path, uint64_t limit, tl_buffer *bytes,
                            tl_error *error)
{
    (void)context;
    (void)path;
    (void)limit;
    (void)error;
    tl_buffer_append_text(bytes, files[1]);
    return TL_OK;
}

TEST(a_damaged_scene_gives_an_error_or_text_that_loads_again)
{
    static const char marks[] = " \n\t:,[]{}()'\"#&*$-.0a/";
    for (uint64_t trial = 0; trial < 1500; trial++) {
        char text[sizeof rich];
        memcpy(text, rich, sizeof rich);
        text[tl_mix_in(trial, 1) % (sizeof rich - 1)] =
            marks[tl_mix_in(trial, 2) % (sizeof marks - 1)];
        const tl_scene_source source = {"scene.yaml", text, sizeof rich - 1, .read = read_table};
        tl_scene scene;
        if (tl_scene_load(&source, &scene) != TL_OK) {
            ck_assert_msg(scene.diagnostic_count > 0, "%s", text);
        } else if (scene.asset_count == 1) {
            ck_assert_str_eq(LOAD(scene.yaml, .files = LIST(scene.assets->name, files[1]))->yaml,
                             scene.yaml);
        }
        tl_scene_free(&scene);
    }
}
