#include "cli/sweep/trial.h"

#include <inttypes.h>
#include <math.h>

#include "base/random.h"
#include "cli/console.h"
#include "record/expect.h"
#include "world/survey.h"

enum {
    MOST_SAMPLES = 128
};

typedef struct trial {
    tl_sweep *sweep;
    bool fitting; /* which cases are fitted may not depend on which can start here */
    bool starts;  /* some case can */
    bool aloud;
} trial;

/* The first, and then the others in turn or, of many, at random. */
static uint64_t sample(const tl_cases *cases, uint64_t turn)
{
    return cases->count <= MOST_SAMPLES || turn == 0 ? turn : tl_mix(turn) % cases->count;
}

/* A script runs on other machines than this one, and merging runs nothing. */
static tl_status survey(trial *on, const tl_model *model, tl_error *error)
{
    tl_sweep *sweep = on->sweep;
    for (size_t i = 0; i < model->expect_count; i++) {
        TL_TRY(tl_expect_check(model, i, error));
    }
    const tl_machine machine = {.simd = sweep->machine.simd,
                                .memory = sweep->given->slurm ? 0 : sweep->machine.memory};
    tl_survey needs = {0};
    const tl_status status =
        sweep->given->merge ? TL_OK : tl_survey_take(model, machine, &needs, error);
    if (status == TL_OK) {
        sweep->case_memory = fmax(sweep->case_memory, needs.memory);
        on->starts = true;
    }
    tl_survey_free(&needs);
    return status;
}

/* Gives whether it loads. */
static bool visit(trial *on, uint64_t index)
{
    tl_scene scene;
    tl_error cause;
    const bool loads = tl_case_load(&on->sweep->cases, index, &scene) == TL_OK;
    if (on->aloud) {
        tl_load_print_diagnostics(&scene);
    }
    if (loads && on->fitting) {
        tl_collection_fit(&on->sweep->collection, &scene);
    }
    if (loads && survey(on, &scene.model, &cause) != TL_OK && on->aloud) {
        tl_console_error(&cause);
    }
    tl_scene_free(&scene);
    return loads;
}

/* The ends of each axis from a case that loads, and the far corner: the largest is mostly there. */
static void visit_ends(trial *on, uint64_t start)
{
    const tl_cases *cases = &on->sweep->cases;
    uint64_t stride = cases->count;
    for (size_t i = 0; i < cases->axis_count; i++) {
        const uint64_t last = cases->axes[i].count - 1;
        stride /= last + 1;
        const uint64_t row = start / stride % (last + 1);
        if (row > 0) {
            visit(on, start - row * stride);
        }
        if (row < last) {
            visit(on, start + (last - row) * stride);
        }
    }
    if (cases->axis_count > 1) {
        visit(on, cases->count - 1);
    }
}

static tl_status refuse(trial *on, uint64_t index, tl_error *error)
{
    const tl_cases *cases = &on->sweep->cases;
    on->aloud = true;
    visit(on, index);
    tl_buffer text = {0};
    tl_case_describe(cases, index, &text);
    if (cases->count > MOST_SAMPLES) {
        tl_fail(error, TL_BAD_INPUT, "%s cannot start, nor can %d others picked at random",
                text.bytes, MOST_SAMPLES - 1);
    } else {
        tl_fail(error, TL_BAD_INPUT, "%s cannot start%s", text.bytes,
                cases->count > 1 ? ", nor can any other" : "");
    }
    tl_buffer_free(&text);
    return TL_BAD_INPUT;
}

tl_status tl_sweep_try(tl_sweep *sweep, tl_error *error)
{
    const tl_cases *cases = &sweep->cases;
    const uint64_t turns = tl_least(cases->count, MOST_SAMPLES);
    trial on = {.sweep = sweep, .fitting = true};
    uint64_t turn = 0;
    while (turn < turns && !visit(&on, sample(cases, turn))) {
        turn++;
    }
    if (turn == turns) {
        return refuse(&on, 0, error);
    }
    const uint64_t first = sample(cases, turn);
    visit_ends(&on, first);
    while (++turn < turns && tl_collection_check(&sweep->collection, &(tl_error){0}) != TL_OK) {
        visit(&on, sample(cases, turn));
    }
    TL_TRY(tl_collection_check(&sweep->collection, error));
    on.fitting = false;
    for (; turn < turns && !on.starts; turn++) {
        visit(&on, sample(cases, turn));
    }
    return on.starts ? TL_OK : refuse(&on, first, error);
}
