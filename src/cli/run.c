/* talus run: simulates a scene and records it. */
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "cli/check_overlaps.h"
#include "cli/console.h"
#include "cli/job.h"
#include "cli/load.h"
#include "cli/rerun.h"
#include "cli/signals.h"
#include "record/leader.h"
#include "record/recording.h"

typedef struct settings {
    const char *output;
    tl_scene_options scene;
    tl_words assets;
    tl_job_options job;
} settings;

static bool is_pipe(const char *path)
{
    struct stat about;
    return strcmp(path, "-") == 0 || (stat(path, &about) == 0 && S_ISFIFO(about.st_mode));
}

static tl_status name_output(const char *given, const char *scene, tl_buffer *output,
                             tl_error *error)
{
    if (given != NULL && strcmp(given, "-") == 0) {
        return tl_fail(error, TL_BAD_INPUT, "an HDF5 file cannot go to standard output; name one");
    }
    if (given == NULL && is_pipe(scene)) {
        return tl_fail(error, TL_BAD_INPUT, "a scene from a pipe has no name; give -o OUT.h5");
    }
    if (given != NULL) {
        tl_buffer_append_text(output, given);
    } else {
        const char *slash = strrchr(scene, '/');
        const char *base = slash != NULL ? slash + 1 : scene;
        const char *dot = strrchr(base, '.');
        const size_t length = dot != NULL && dot != base ? (size_t)(dot - base) : strlen(base);
        tl_buffer_print(output, "%.*s.h5", (int)length, base);
    }
    tl_buffer journal = {0};
    tl_buffer_print(&journal, "%s" TL_JOURNAL_SUFFIX, output->bytes);
    const bool same = tl_file_same(scene, journal.bytes);
    tl_buffer_free(&journal);
    if (same) {
        return tl_fail_at(error, TL_BAD_INPUT, (tl_place){.file = scene},
                          "the journal would replace the scene itself; choose another -o");
    }
    return TL_OK;
}

static void print_warning(void *context, tl_place place, const char *message)
{
    (void)context;
    tl_console_message(place, "warning", "%s", message);
}

static tl_status start(void *context, tl_machine machine, tl_world **world, tl_error *error)
{
    const tl_scene *scene = context;
    TL_TRY(tl_leader_create(scene, machine, world, error));
    tl_check_overlaps(&scene->model, print_warning, NULL);
    return TL_OK;
}

/* A run that is taken up from its own recording. */
typedef struct stored_run {
    tl_rerun rerun;
    tl_scene scene;
    tl_buffer output;
} stored_run;

static tl_status start_stored(void *context, tl_machine machine, tl_world **world, tl_error *error)
{
    stored_run *run = context;
    return tl_rerun_first_world(&run->rerun, &run->scene, machine, world, error);
}

/* A journal is of a later run than the output beside it. */
static tl_status open_stored(stored_run *run, const char *path, tl_words assets, tl_error *error)
{
    tl_buffer journal = {0};
    tl_buffer_print(&journal, "%s" TL_JOURNAL_SUFFIX, path);
    const tl_status status =
        tl_rerun_open(journal.bytes, NULL, assets, &run->rerun, &(tl_error){0});
    tl_buffer_free(&journal);
    if (status == TL_OK) {
        return TL_OK;
    }
    tl_rerun_close(&run->rerun);
    return tl_rerun_open(path, NULL, assets, &run->rerun, error);
}

static tl_status resume_stored(stored_run *run, const settings *given, const char *path,
                               tl_error *error)
{
    const size_t length = strlen(path);
    const size_t suffix = strlen(TL_JOURNAL_SUFFIX);
    const bool journal = length > suffix && strcmp(path + length - suffix, TL_JOURNAL_SUFFIX) == 0;
    if (given->output != NULL) {
        tl_buffer_append_text(&run->output, given->output);
    } else {
        tl_buffer_append(&run->output, path, journal ? length - suffix : length);
    }
    TL_TRY(open_stored(run, path, given->assets, error));
    tl_scene_options loading = given->scene;
    loading.output = run->output.bytes;
    TL_TRY(tl_rerun_scene(&run->rerun, &loading, &run->scene, error));
    const tl_job job = {.options = &given->job,
                        .scene = &run->scene,
                        .input = path,
                        .output = run->output.bytes,
                        .first_step = run->rerun.first_step,
                        .start = start_stored,
                        .context = run};
    return tl_job_run(&job, error);
}

static tl_status run_stored(const settings *given, const char *path, tl_error *error)
{
    if (given->scene.sets.count > 0 || given->scene.seed != NULL) {
        return tl_fail(error, TL_BAD_INPUT,
                       "of a recording that is resumed only --duration can change; talus fork "
                       "changes the rest");
    }
    stored_run run = {0};
    const tl_status status = resume_stored(&run, given, path, error);
    tl_scene_free(&run.scene);
    tl_rerun_close(&run.rerun);
    tl_buffer_free(&run.output);
    return status;
}

static tl_status run_scene(const void *options, tl_words operands, tl_error *error)
{
    const settings *given = options;
    const char *path = operands.items[0];
    tl_buffer output = {0};
    tl_scene scene = {0};
    tl_signals_handle(TL_SIGNAL_ENDS);
    if (given->job.resume && tl_recording_exists(path)) {
        return run_stored(given, path, error);
    }
    if (given->assets.count > 0) {
        return tl_fail(error, TL_BAD_INPUT,
                       "--assets is for a recording that is resumed in place of a scene");
    }
    tl_status status = name_output(given->output, path, &output, error);
    if (status == TL_OK) {
        tl_scene_options loading = given->scene;
        loading.output = tl_recording_exists(path) ? NULL : output.bytes;
        status = tl_load_scene(path, &loading, &scene, error);
    }
    if (status == TL_OK) {
        const tl_job job = {.options = &given->job,
                            .scene = &scene,
                            .input = tl_load_name(path),
                            .output = output.bytes,
                            .start = start,
                            .context = &scene};
        status = tl_job_run(&job, error);
    }
    tl_scene_free(&scene);
    tl_buffer_free(&output);
    return status;
}

static const settings defaults = {.job = TL_JOB_DEFAULTS};

static const tl_option options[] = {
    {"output", 'o', TL_OPTION_FILE, offsetof(settings, output), "OUT.h5",
     .help = "Where to record. Default: the scene's base name with .h5, in the current folder"},
    TL_SCENE_OPTIONS(offsetof(settings, scene)),
    TL_ASSETS_OPTION(offsetof(settings, assets)),
    TL_JOB_OPTIONS(offsetof(settings, job)),
};

const tl_command tl_command_run = {
    .name = "run",
    .summary = "Simulate a scene and record it",
    .usage = "SCENE [-o OUT.h5] [OPTION]...",
    .description =
        "Simulates SCENE, a YAML file or - for standard input, and records it in one "
        "HDF5 file. Until the run ends its frames are in OUT.h5.partial, which every "
        "other command can read. With --resume, a recording may stand in place of SCENE.\n"
        "Exits with 0 when done, 1 if an item of `expect` was missed, 2 for bad input, "
        "3 if the simulation failed, 4 if the system did, and 75 if --budget or a "
        "signal stopped it; --resume then goes on.",
    .examples = "talus run dam-break.yaml\n"
                "talus run tank.yaml --set parameters.depth=0.6 -o deep.h5\n"
                "talus run tank.yaml --duration 0.5 --threads 4 --force\n"
                "talus run flood.yaml --resume --budget 55m --report flood.json\n",
    .options = options,
    .option_count = TL_COUNT(options),
    .least_operands = 1,
    .most_operands = 1,
    .operand_kinds = TL_OPERAND_SCENE,
    .settings_size = sizeof(settings),
    .defaults = &defaults,
    .run = run_scene,
};
