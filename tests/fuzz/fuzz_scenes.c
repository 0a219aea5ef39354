/* Scenes, and what is read only as a part of one. */
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "fuzz/harness.h"
#include "model/expression.h"
#include "record/series.h"
#include "scene/follow.h"
#include "scene/scene.h"
#include "world/survey.h"

enum {
    MOST_PARTICLES = 500,
    MOST_SUBSTEPS = 8,
    MOST_OVERRIDES = 8
};

typedef struct span {
    const char *bytes;
    size_t length;
} span;

/* What a scene may name: the files of assets/, and the input. */
static glob_t asset_paths;
static tl_buffer *assets;
static span input;

static void load_assets(void)
{
    if (assets != NULL) {
        return;
    }
    tl_error error;
    FUZZ_REQUIRE(glob("assets/*", 0, NULL, &asset_paths) == 0);
    assets = tl_allocate(asset_paths.gl_pathc, sizeof *assets);
    for (size_t i = 0; i < asset_paths.gl_pathc; i++) {
        FUZZ_REQUIRE(tl_file_read(asset_paths.gl_pathv[i], UINT32_MAX, &assets[i], &error) ==
                     TL_OK);
    }
}

static tl_status read_asset(void *context, const char *path, uint64_t limit, tl_buffer *bytes,
                            tl_error *error)
{
    (void)context;
    (void)limit;
    if (strncmp(path, "input.", strlen("input.")) == 0) {
        tl_buffer_append(bytes, input.bytes, input.length);
        return TL_OK;
    }
    for (size_t i = 0; i < asset_paths.gl_pathc; i++) {
        if (strcmp(asset_paths.gl_pathv[i] + strlen("assets/"), path) == 0) {
            tl_buffer_append(bytes, assets[i].bytes, assets[i].length);
            return TL_OK;
        }
    }
    return tl_fail(error, TL_BAD_INPUT, "there is no such file");
}

tl_machine fuzz_machine(void)
{
    return (tl_machine){.simd = TL_SIMD_BASELINE, .memory = 256e6};
}

void fuzz_step(tl_world *world)
{
    tl_error error;
    tl_world_totals(world);
    for (size_t i = 0; i < tl_world_body_count(world); i++) {
        tl_world_body(world, i);
    }
    if (!tl_world_finished(world) && tl_world_step(world, &error) == TL_OK) {
        tl_world_hash(world);
    }
}

static void start_if_small(tl_model *model)
{
    tl_survey survey;
    tl_world *world = NULL;
    tl_error error;
    const bool small = tl_survey_take(model, fuzz_machine(), &survey, &error) == TL_OK &&
                       survey.particle_count <= MOST_PARTICLES;
    tl_survey_free(&survey);
    const bool quick = model->rigid.substeps <= MOST_SUBSTEPS;
    model->max_substeps = model->max_substeps < MOST_SUBSTEPS ? model->max_substeps : MOST_SUBSTEPS;
    if (small && quick && tl_world_create(model, fuzz_machine(), &world, &error) == TL_OK) {
        fuzz_step(world);
        tl_world_destroy(world);
    }
}

static bool run(span text, const char *const *overrides, size_t override_count)
{
    const tl_scene_source source = {"scene.yaml", text.bytes,     text.length,
                                    overrides,    override_count, .read = read_asset};
    tl_scene scene;
    tl_error error;
    const bool loaded = tl_scene_load(&source, &scene) == TL_OK;
    FUZZ_REQUIRE(loaded || scene.diagnostic_count > 0);
    for (size_t i = 0; i < scene.diagnostic_count; i++) {
        fuzz_touch_text(scene.diagnostics[i].message);
        if (fuzz_tells()) {
            fprintf(stderr, "%s\n", scene.diagnostics[i].message);
        }
    }
    if (loaded) {
        tl_buffer resolved = {0};
        tl_succession succession;
        tl_scene_print_resolved(&scene, &resolved);
        tl_buffer_free(&resolved);
        for (size_t i = 0; i < scene.model.expect_count; i++) {
            if (scene.model.expects[i].series != NULL) {
                tl_series_check(&scene.model, scene.model.expects[i].series, NULL, &error);
            }
        }
        tl_scene_follow(&scene, &scene, 1, &succession, &error);
        start_if_small(&scene.model);
    }
    tl_scene_free(&scene);
    return loaded;
}

static bool run_text(const char *bytes, size_t length)
{
    return run((span){bytes, length}, NULL, 0);
}

bool fuzz_run_scene(const char *text, const char *bytes, size_t length)
{
    load_assets();
    input = (span){bytes, length};
    char scene[256];
    FUZZ_REQUIRE(snprintf(scene, sizeof scene, "duration: 1\n%s", text) < (int)sizeof scene);
    return fuzz_within_budget(run_text, scene, strlen(scene));
}

bool fuzz_scene(const char *bytes, size_t length)
{
    load_assets();
    input = (span){bytes, length};
    return fuzz_within_budget(run_text, bytes, length);
}

/* Each line is a --set. */
static bool run_overrides(const char *bytes, size_t length)
{
    static const char scene[] = "duration: 1\nparameters: {r: 0.1, v: [1, 2, 3]}\n"
                                "bodies:\n"
                                "  a: &a {shape: {type: sphere, radius: r}, position: v}\n"
                                "  b.c: {<<: *a, position: [0, 0, 1], repeat: 2}\n"
                                "timeline: [{at: 0.5, remove: {body: a}}]\n";
    const char *overrides[MOST_OVERRIDES];
    size_t count = 0;
    tl_arena arena = {0};
    for (char *rest = tl_arena_copy(&arena, bytes, length);
         rest != NULL && count < MOST_OVERRIDES;) {
        overrides[count++] = strsep(&rest, "\n");
    }
    const bool loaded = run((span){scene, strlen(scene)}, overrides, count);
    tl_arena_free(&arena);
    return loaded;
}

bool fuzz_override(const char *bytes, size_t length)
{
    load_assets();
    input = (span){bytes, length};
    return fuzz_within_budget(run_overrides, bytes, length);
}

/* The first byte picks the scene that reads the others. */
static bool run_one_of(const char *const *scenes, size_t count, const char *bytes, size_t length)
{
    return length > 0 &&
           fuzz_run_scene(scenes[(unsigned char)bytes[0] % count], bytes + 1, length - 1);
}

#define ROPE "deformables: {a: {type: rope, from: [0, 0, 0], to: [1, 0, 0], segments: 2, goal: "
#define BALL "{shape: {type: sphere, radius: 0.1}"

bool fuzz_pc2(const char *bytes, size_t length)
{
    return fuzz_run_scene(ROPE "{strength: 1, target: {file: input.pc2, interpolate: smooth}}}}",
                          bytes, length);
}

bool fuzz_table(const char *bytes, size_t length)
{
    static const char *const scenes[] = {
        "gravity: {file: input.csv, interpolate: smooth, loop: true}\nbodies: {a: " BALL "}}",
        "bodies: {a: " BALL ", motion: {rotation: {file: input.csv}}}}",
        "fluids: {a: {spacing: 0.1, particles: {file: input.csv}}}",
        "prototypes: {p: " BALL "}}\nclusters: {a: {instances: [{file: input.csv, prototype: p}]}}",
        "fields: {f: {type: texture, file: input.csv}}\nbodies: {a: " BALL "}}",
        (ROPE "{strength: 1, weights: {file: input.csv}}}}"),
        "expect: [{series: totals.mass, matches: {file: input.csv}, within: 1%}]",
        "bodies: {a: {shape: {type: heightfield, file: input.csv, size: [2, 2]}}, b: " BALL "}}",
        "bodies: {a: {shape: {type: heightfield, file: input.asc}}, b: " BALL "}}"};
    return run_one_of(scenes, TL_COUNT(scenes), bytes, length);
}

bool fuzz_shape(const char *bytes, size_t length)
{
    static const char *const scenes[] = {
        ("bodies: {a: {shape: {type: mesh, file: input.obj}}, b: " BALL "}}"),
        "bodies: {a: {shape: {type: mesh, file: input.obj, simplify: 6}}}",
        "bodies: {a: {shape: {type: hull, file: input.obj}}, b: {shape: {type: plane}}}",
        "bodies: {a: {shape: {type: hulls, file: input.obj, max_hulls: 2}}}",
        "fluids: {a: {spacing: 0.3, fill: {type: mesh, file: input.obj}}}",
        "deformables: {a: {type: cloth, file: input.obj}}",
        "deformables: {a: {type: soft, file: input.obj, weld: true, mass: 1}}",
        "deformables: {a: {type: solid, file: input.obj, spacing: 0.5, elastic_modulus: 1e4}}"};
    return run_one_of(scenes, TL_COUNT(scenes), bytes, length);
}

static tl_lookup look_up(void *context, const char *name, int depth, tl_value *value,
                         tl_error *error)
{
    static const double components[] = {1, -2, 0.5};
    (void)context;
    (void)depth;
    if (strlen(name) != 1 || strchr("avw", name[0]) == NULL) {
        tl_fail(error, TL_BAD_INPUT, "unknown");
        return TL_LOOKUP_UNKNOWN;
    }
    *value = name[0] == 'a'   ? (tl_value){TL_VALUE_NUMBER, .number = {-1.5, NULL}}
             : name[0] == 'v' ? (tl_value){TL_VALUE_VECTOR, .components = components, .count = 3}
                              : (tl_value){TL_VALUE_TEXT, .text = "word"};
    return TL_LOOKUP_FOUND;
}

static tl_status draw_key(void *context, uint64_t *key, tl_error *error)
{
    (void)context;
    (void)error;
    *key = 1;
    return TL_OK;
}

bool fuzz_expression(const char *bytes, size_t length)
{
    static const double places[] = {0, 0.3, -7, 1e12};
    tl_arena arena = {0};
    tl_buffer filled = {0};
    const tl_scope scope = {
        look_up,         draw_key,         .variables = "txyz", .words = length % 2 == 0,
        .arena = &arena, .filled = &filled};
    tl_value value;
    tl_error error;
    const bool read = tl_expression_compile(tl_arena_copy(&arena, bytes, length), &scope, &value,
                                            &error) == TL_OK;
    const bool number = read && tl_value_require_number(&value, &error) == TL_OK;
    for (size_t i = 0; number && i < TL_COUNT(places); i++) {
        tl_formula_value(&value.number, places[i], (tl_vec3){places[i], 1, -places[i]});
    }
    tl_buffer_free(&filled);
    tl_arena_free(&arena);
    return read;
}
