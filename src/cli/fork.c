/* talus fork: goes on from a time of a recording, with changes. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "cli/console.h"
#include "cli/job.h"
#include "cli/rerun.h"
#include "cli/signals.h"
#include "record/leader.h"
#include "scene/follow.h"

typedef struct settings {
    const char *output;
    double at;
    tl_scene_options scene;
    tl_words assets;
    tl_job_options job;
} settings;

typedef struct branch {
    const settings *options;
    tl_rerun rerun;
    int64_t step;
    tl_scene parent, scene;
    tl_succession succession;
    tl_arena storage;
} branch;

static double time_of(const branch *fork)
{
    return (double)fork->step * fork->rerun.info->step;
}

static tl_status find_step(branch *fork, tl_error *error)
{
    const tl_frames *frames = &fork->rerun.frames;
    const size_t last = frames->count - 1;
    const double at = fork->options->at;
    const double step =
        isinf(at) ? (double)frames->steps[last] : ceil(at / fork->rerun.info->step - 1e-6);
    if (step < (double)frames->steps[0] || step > (double)frames->steps[last]) {
        return tl_fail_at(error, TL_BAD_INPUT, (tl_place){.file = fork->rerun.info->path},
                          "--at is %.9g s, and the recording goes from %.9g s to %.9g s", at,
                          frames->times[0], frames->times[last]);
    }
    fork->step = (int64_t)step;
    return TL_OK;
}

/* Whether the frames from `time` on are not enough to judge it. */
static bool needs_the_past(const tl_expect_def *item, double time)
{
    if (item->series == NULL) {
        return !(item->after >= time);
    }
    return item->take == TL_TAKE_EACH && item->match_count == 0 ? item->to < time
                                                                : item->from < time;
}

static bool is_inherited(const tl_model *parent, const tl_expect_def *item)
{
    for (size_t i = 0; i < parent->expect_count; i++) {
        if (strcmp(parent->expects[i].text, item->text) == 0) {
            return true;
        }
    }
    return false;
}

/* The parent's expectations about the time before the fork are taken out of the scene, as by more
 * overrides. */
static tl_status load_scene(branch *fork, tl_error *error)
{
    const settings *options = fork->options;
    tl_scene_options loading = options->scene;
    loading.output = options->output;
    TL_TRY(tl_rerun_scene(&fork->rerun, &loading, &fork->scene, error));
    const tl_model *model = &fork->scene.model;
    const size_t given = loading.sets.count;
    tl_words sets = {
        tl_arena_allocate(&fork->storage, given + model->expect_count, sizeof(const char *)), 0};
    for (; sets.count < given; sets.count++) {
        sets.items[sets.count] = loading.sets.items[sets.count];
    }
    for (size_t i = model->expect_count; fork->step > 0 && i-- > 0;) {
        const tl_expect_def *item = &model->expects[i];
        if (needs_the_past(item, time_of(fork) - model->step / 2) &&
            is_inherited(&fork->parent.model, item)) {
            char text[64];
            snprintf(text, sizeof text, "expect.%zu=null", i);
            sets.items[sets.count++] = tl_arena_copy(&fork->storage, text, strlen(text));
        }
    }
    if (sets.count == given) {
        return TL_OK;
    }
    if (!options->job.quiet) {
        tl_console_message((tl_place){.file = options->output}, "note",
                           "leaves out %zu item%s of expect about the time before %.9g s",
                           sets.count - given, tl_console_plural(sets.count - given),
                           time_of(fork));
    }
    loading.sets = sets;
    tl_scene_free(&fork->scene);
    return tl_rerun_scene(&fork->rerun, &loading, &fork->scene, error);
}

static tl_status start(void *context, tl_machine machine, tl_world **world, tl_error *error)
{
    branch *fork = context;
    if (fork->step == 0) {
        return tl_leader_create(&fork->scene, machine, world, error);
    }
    TL_TRY(tl_rerun_world(&fork->rerun, &fork->parent, machine, fork->step, world, error));
    TL_TRY(tl_rerun_advance(&fork->rerun, world, fork->step, fork->options->job.quiet, error));
    TL_TRY(tl_leader_fork(world, &fork->scene, &fork->succession, error));
    return tl_leader_begin_recording(*world, error);
}

static void warn(const branch *fork)
{
    const tl_run_info *info = fork->rerun.info;
    if (info->physics_revision != TL_PHYSICS_REVISION) {
        tl_console_message((tl_place){.file = info->path}, "warning",
                           "was recorded with physics_revision %" PRId64 ", and the fork goes on "
                           "with %d, which simulates differently",
                           info->physics_revision, TL_PHYSICS_REVISION);
    }
    for (size_t i = 0; i < fork->scene.diagnostic_count; i++) {
        const tl_diagnostic *item = &fork->scene.diagnostics[i];
        bool known = false;
        for (size_t k = 0; k < fork->parent.diagnostic_count; k++) {
            known |= strcmp(fork->parent.diagnostics[k].message, item->message) == 0;
        }
        if (!known) {
            tl_console_message(item->place, "warning", "%s", item->message);
        }
    }
}

static tl_status fork_file(branch *fork, const char *path, tl_error *error)
{
    const settings *options = fork->options;
    if (isnan(options->at) || options->output == NULL) {
        return tl_fail(error, TL_BAD_INPUT, "talus fork needs %s",
                       isnan(options->at) ? "--at T, the time to go on from" : "-o OUT.h5");
    }
    TL_TRY(tl_rerun_open(path, options->output, options->assets, &fork->rerun, error));
    TL_TRY(find_step(fork, error));
    TL_TRY(tl_rerun_scene(&fork->rerun, NULL, &fork->parent, error));
    TL_TRY(load_scene(fork, error));
    if (fork->step > 0) {
        TL_TRY(tl_scene_follow(&fork->parent, &fork->scene, fork->step, &fork->succession, error));
    }
    const tl_model *model = &fork->scene.model;
    if (model->step_count < fork->step) {
        return tl_fail(error, TL_BAD_INPUT,
                       "duration is %.9g s, which is before the fork at %.9g s; it counts from the "
                       "start of the first run",
                       (double)model->step_count * model->step, time_of(fork));
    }
    warn(fork);
    const tl_job job = {.options = &options->job,
                        .scene = &fork->scene,
                        .input = path,
                        .output = options->output,
                        .first_step = fork->step,
                        .start = start,
                        .context = fork};
    return tl_job_run(&job, error);
}

static tl_status run_fork(const void *options, tl_words operands, tl_error *error)
{
    branch fork = {.options = options};
    tl_signals_handle(TL_SIGNAL_ENDS);
    const tl_status status = fork_file(&fork, operands.items[0], error);
    tl_scene_free(&fork.scene);
    tl_scene_free(&fork.parent);
    tl_rerun_close(&fork.rerun);
    tl_arena_free(&fork.storage);
    return status;
}

static const tl_option options[] = {
    {"at", 0, TL_OPTION_TIME, offsetof(settings, at), "T",
     .help = "The time to go on from, rounded up to a whole step; or end"},
    {"output", 'o', TL_OPTION_FILE, offsetof(settings, output), "OUT.h5",
     .help = "Where to record"},
    TL_SCENE_OPTIONS(offsetof(settings, scene)),
    TL_ASSETS_OPTION(offsetof(settings, assets)),
    TL_JOB_OPTIONS(offsetof(settings, job)),
};

const tl_command tl_command_fork = {
    .name = "fork",
    .summary = "Go on from a time of a recording, with changes",
    .usage = "FILE --at T -o OUT.h5 [OPTION]...",
    .description = "Goes on from time T of the recording FILE, with the changes that --set gives. "
                   "It starts at the last snapshot before T and simulates up to T first. OUT.h5 "
                   "has the frames from T on, and needs no other file. A change that cannot apply "
                   "in the middle of a run is refused.\n"
                   "Exits as talus run does, and with 1 if FILE does not replay up to T.",
    .examples = "talus fork tank.h5 --at 2 -o moon.h5 --set 'gravity=[0, 0, -1.62]'\n"
                "talus fork dam.h5 --at end -o open.h5 --set bodies.gate=null --duration 10\n",
    .options = options,
    .option_count = TL_COUNT(options),
    .least_operands = 1,
    .most_operands = 1,
    .operand_kinds = TL_OPERAND_RECORDING,
    .settings_size = sizeof(settings),
    .defaults = &(const settings){.at = NAN, .job = TL_JOB_DEFAULTS},
    .run = run_fork,
};
