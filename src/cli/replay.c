/* talus replay: runs a recording again from what it holds, and verifies its frames. */
#include <inttypes.h>
#include <string.h>
#include <strings.h>

#include "cli/console.h"
#include "cli/job.h"
#include "cli/json.h"
#include "cli/rerun.h"
#include "cli/signals.h"
#include "cli/team.h"
#include "record/leader.h"

typedef struct settings {
    const char *output;
    tl_scene_options scene;
    tl_words assets;
    bool restore;
    tl_job_options job;
} settings;

typedef struct replay {
    tl_rerun rerun;
    tl_scene scene;
} replay;

static tl_status check_overrides(tl_words sets, tl_error *error)
{
    static const char *const idle[] = {"output", "probes", "expect", "title"};
    for (size_t i = 0; i < sets.count; i++) {
        const char *path = sets.items[i];
        const size_t length = strcspn(path, ".[= ");
        bool allowed = false;
        for (size_t k = 0; k < TL_COUNT(idle); k++) {
            allowed |= strlen(idle[k]) == length && strncasecmp(path, idle[k], length) == 0;
        }
        if (!allowed) {
            return tl_fail(error, TL_BAD_INPUT,
                           "a replay can change only output, probes, expect and title, not "
                           "\"%.*s\"; talus fork changes the rest",
                           (int)strcspn(path, "="), path);
        }
    }
    return TL_OK;
}

static tl_status start(void *context, tl_machine machine, tl_world **world, tl_error *error)
{
    replay *run = context;
    return tl_rerun_first_world(&run->rerun, &run->scene, machine, world, error);
}

static tl_status observe(void *context, tl_world **world, tl_error *error)
{
    return tl_rerun_verify(&((replay *)context)->rerun, world, error);
}

static void print_json(const tl_rerun *rerun, const tl_error *error)
{
    tl_json json = {0};
    tl_json_open(&json, NULL, '{');
    tl_json_text(&json, "file", rerun->info->path);
    tl_json_flag(&json, "same", !rerun->diverged);
    tl_json_integer(&json, "frames", rerun->frames.count);
    tl_json_integer(&json, "verified", rerun->verified);
    tl_json_hash(&json, "hash", rerun->info->hash);
    tl_json_integer(&json, "physics_revision", (uint64_t)rerun->info->physics_revision);
    if (rerun->diverged) {
        tl_json_open(&json, "divergence", '{');
        tl_json_integer(&json, "frame", rerun->next);
        tl_json_integer(&json, "step", (uint64_t)rerun->frames.steps[rerun->next]);
        tl_json_number(&json, "time", rerun->frames.times[rerun->next]);
        tl_json_text(&json, "message", error->message);
        tl_json_close(&json, '}');
    }
    tl_json_close(&json, '}');
}

static tl_status verify(replay *run, const tl_job_options *options, tl_error *error)
{
    tl_rerun *rerun = &run->rerun;
    const size_t last = rerun->frames.count - 1;
    tl_machine machine = {0};
    tl_world *world = NULL;
    tl_status status =
        tl_team_open_machine(&run->scene.model, options->threads, options->quiet, &machine, error);
    if (status == TL_OK) {
        status = start(run, machine, &world, error);
    }
    if (status == TL_OK) {
        status = tl_rerun_advance(rerun, &world, rerun->frames.steps[last], options->quiet, error);
    }
    tl_leader_destroy(world);
    tl_machine_close(&machine);
    if (options->json && (status == TL_OK || rerun->diverged)) {
        print_json(rerun, error);
    } else if (status == TL_OK && !options->quiet) {
        tl_console_line("%s: the same in %zu frame%s to %.9g s, hash %016" PRIx64,
                        rerun->info->path, rerun->verified, tl_console_plural(rerun->verified),
                        rerun->frames.times[last], rerun->info->hash);
    }
    return status;
}

static tl_status replay_file(replay *run, const settings *options, const char *path,
                             tl_error *error)
{
    TL_TRY(check_overrides(options->scene.sets, error));
    TL_TRY(tl_rerun_open(path, options->output, options->assets, &run->rerun, error));
    run->rerun.restores = options->restore;
    tl_scene_options loading = options->scene;
    loading.output = options->output;
    TL_TRY(tl_rerun_scene(&run->rerun, &loading, &run->scene, error));
    const tl_job_options *given = &options->job;
    if (options->output == NULL &&
        (given->resume || given->checkpoint_every >= 0 || given->budget < HUGE_VAL ||
         given->scratch != NULL || given->report != NULL || given->junit != NULL)) {
        return tl_fail(error, TL_BAD_INPUT,
                       "the options for checkpoints and reports need -o OUT.h5");
    }
    if (options->output == NULL) {
        return verify(run, &options->job, error);
    }
    tl_signals_handle(TL_SIGNAL_ENDS);
    const tl_job job = {.options = &options->job,
                        .scene = &run->scene,
                        .input = path,
                        .output = options->output,
                        .first_step = run->rerun.first_step,
                        .start = start,
                        .observe = observe,
                        .context = run};
    return tl_job_run(&job, error);
}

static tl_status run_replay(const void *options, tl_words operands, tl_error *error)
{
    replay run = {0};
    const tl_status status = replay_file(&run, options, operands.items[0], error);
    tl_scene_free(&run.scene);
    tl_rerun_close(&run.rerun);
    return status;
}

static const tl_option options[] = {
    {"output", 'o', TL_OPTION_FILE, offsetof(settings, output), "OUT.h5",
     .help = "Record the replay there"},
    {"set", 0, TL_OPTION_LIST, offsetof(settings, scene.sets), "PATH=VALUE",
     .help = "Override a key under output, probes or expect, or the title. May be repeated"},
    {"restore", 0, TL_OPTION_FLAG, offsetof(settings, restore),
     .help = "Make the world anew from its state after every step, as resuming there would"},
    TL_ASSETS_OPTION(offsetof(settings, assets)),
    TL_JOB_OPTIONS(offsetof(settings, job)),
};

const tl_command tl_command_replay = {
    .name = "replay",
    .summary = "Run a recording again and verify every frame",
    .usage = "FILE [-o OUT.h5] [OPTION]...",
    .description = "Runs FILE again from the scene and the assets inside it, and verifies the hash "
                   "of each of its frames. With -o it records the run anew, with other output or "
                   "probes if --set says so.\n"
                   "Exits with 0 if every frame is the same, 1 if the replay diverges, and 2 for "
                   "bad input.",
    .examples = "talus replay tank.h5\n"
                "talus replay tank.h5 -o fine.h5 --set output.every=0.01\n"
                "talus replay small.h5 --assets meshes\n",
    .options = options,
    .option_count = TL_COUNT(options),
    .least_operands = 1,
    .most_operands = 1,
    .operand_kinds = TL_OPERAND_RECORDING,
    .settings_size = sizeof(settings),
    .defaults = &(const settings){.job = TL_JOB_DEFAULTS},
    .run = run_replay,
};
