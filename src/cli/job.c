#include "cli/job.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "cli/console.h"
#include "cli/job_report.h"
#include "cli/json.h"
#include "cli/signals.h"
#include "cli/team.h"
#include "record/expect.h"
#include "record/leader.h"
#include "record/resume.h"

/* All that one run holds. */
typedef struct job {
    const tl_job *plan;
    const tl_job_options *options;
    const char *journal; /* its path, once there is a recorder */
    tl_resume_point point;
    tl_tally tally;
    const char *message; /* why the run did not complete */
    tl_machine machine;
    tl_world *world;
    tl_recorder *recorder;
    tl_expect_result *results; /* [judged] */
    const char **findings;     /* [judged] */
    size_t judged;
    tl_arena storage;
} job;

static tl_status check_expects(const tl_model *model, tl_error *error)
{
    size_t errors = 0;
    for (size_t i = 0; i < model->expect_count && errors < TL_MOST_ERRORS_SHOWN; i++) {
        if (tl_expect_check(model, i, error) != TL_OK) {
            tl_console_error(error);
            errors++;
        }
    }
    return errors == 0 ? TL_OK : TL_BAD_INPUT;
}

static const char *keep(job *run, const char *text)
{
    return tl_arena_copy(&run->storage, text, strlen(text));
}

static tl_status check_scratch(const char *folder, tl_error *error)
{
    struct stat facts;
    if (folder != NULL && (stat(folder, &facts) != 0 || !S_ISDIR(facts.st_mode))) {
        return tl_fail(error, TL_BAD_INPUT, "--scratch: there is no folder \"%s\"", folder);
    }
    return TL_OK;
}

static void print_warning(const tl_error *warning)
{
    tl_console_message((tl_place){.file = warning->place}, "warning", "%s", warning->message);
}

static tl_status resume(job *run, const tl_destination *destination, tl_error *error)
{
    const tl_job *plan = run->plan;
    const tl_resume_request request = {plan->scene, plan->first_step, *destination, run->machine,
                                       print_warning};
    tl_resumption found;
    tl_signals_handle(TL_SIGNAL_WAITS);
    const tl_status status = tl_resume(&request, &found, error);
    run->point = found.point;
    run->recorder = found.recorder;
    run->world = found.world;
    TL_TRY(status);
    if (found.point == TL_RESUME_AT_STEP && !run->options->quiet) {
        const int64_t step = tl_world_steps(run->world);
        tl_console_message((tl_place){.file = plan->output}, "note",
                           "resuming after step %" PRId64 " (t = %.9g s)", step,
                           (double)step * plan->scene->model.step);
    }
    return found.point == TL_RESUME_AT_START
               ? plan->start(plan->context, run->machine, &run->world, error)
               : TL_OK;
}

/* The output is claimed last, so that a run that is refused leaves every file as it was. */
static tl_status prepare(job *run, tl_error *error)
{
    const tl_job *plan = run->plan;
    const tl_job_options *options = run->options;
    const tl_destination destination = {plan->output, options->scratch, options->force, false};
    TL_TRY(check_expects(&plan->scene->model, error));
    TL_TRY(check_scratch(options->scratch, error));
    TL_TRY(tl_job_check_reports(plan, error));
    TL_TRY(tl_team_open_machine(&plan->scene->model, options->threads, options->quiet,
                                &run->machine, error));
    if (options->resume) {
        return resume(run, &destination, error);
    }
    TL_TRY(tl_file_check(plan->output, options->force, error));
    TL_TRY(plan->start(plan->context, run->machine, &run->world, error));
    tl_signals_handle(TL_SIGNAL_WAITS);
    return tl_recorder_create(plan->scene, &destination, run->machine.pool, &run->recorder, error);
}

/* No error, since the size is an estimate and space may be freed while the run goes on. */
static void warn_of_small_disk(const job *run)
{
    int64_t particles = 0;
    for (size_t i = 0; i < run->plan->scene->model.fluid_count; i++) {
        particles += tl_world_fluid_totals(run->world, i).count;
    }
    const double steps = (double)run->plan->scene->model.step_count + 1;
    const double share = 1 - (double)run->plan->first_step / steps; /* a fork's */
    const double needed = 2 * share * tl_recorder_estimate(run->plan->scene, particles).bytes;
    const double available = tl_machine_free_disk(run->journal);
    if (needed > available) {
        tl_buffer text = {0};
        tl_buffer_append_text(&text, "the journal and the file will need about ");
        tl_text_bytes(&text, needed);
        tl_buffer_append_text(&text, ", and the disk has ");
        tl_text_bytes(&text, available);
        tl_console_message((tl_place){.file = run->plan->output}, "warning",
                           "%s free; record less, with output.every or output.particles_every",
                           text.bytes);
        tl_buffer_free(&text);
    }
}

static tl_status judge_expects(job *run, tl_recording *recording, tl_error *error)
{
    const tl_model *model = &run->plan->scene->model;
    run->results = tl_arena_allocate(&run->storage, model->expect_count, sizeof *run->results);
    run->findings = tl_arena_allocate(&run->storage, model->expect_count, sizeof *run->findings);
    tl_status status = TL_OK;
    for (; run->judged < model->expect_count && status == TL_OK; run->judged++) {
        const size_t i = run->judged;
        tl_buffer finding = {0};
        status = tl_expect_judge(recording, &model->expects[i], &run->results[i], &finding, error);
        run->findings[i] = tl_arena_copy(&run->storage, finding.bytes, finding.length);
        tl_buffer_free(&finding);
    }
    return status;
}

static void print_json(const job *run, const tl_run_info *info, double time)
{
    tl_json json = {0};
    tl_json_open(&json, NULL, '{');
    tl_json_text(&json, "output", run->plan->output);
    tl_json_text(&json, "status", tl_run_status_name(info->status));
    tl_json_text(&json, "message", info->message);
    tl_json_hash(&json, "hash", info->hash);
    tl_json_number(&json, "time", time);
    tl_json_integer(&json, "frames", info->frame_count);
    tl_json_integer(&json, "bytes", info->file_size);
    tl_json_integer(&json, "ranks", (uint64_t)tl_ranks_count(run->machine.ranks));
    tl_json_integer(&json, "threads", (uint64_t)tl_pool_size(run->machine.pool));
    tl_json_text(&json, "instruction_set", tl_simd_name(run->machine.simd));
    tl_json_open(&json, "expect", '[');
    for (size_t i = 0; i < run->judged; i++) {
        tl_json_open(&json, NULL, '{');
        tl_json_text(&json, "text", run->results[i].text);
        tl_json_number(&json, "measured", run->results[i].measured);
        tl_json_flag(&json, "passed", run->results[i].passed);
        tl_json_text(&json, "finding", run->findings[i]);
        tl_json_close(&json, '}');
    }
    tl_json_close(&json, ']');
    tl_json_close(&json, '}');
}

static void print_text(const job *run, const tl_run_info *info, double time)
{
    tl_buffer size = {0};
    tl_text_bytes(&size, (double)info->file_size);
    tl_console_line("%s: %s, %zu frame%s to %.9g s, %s, hash %016" PRIx64, run->plan->output,
                    tl_run_status_name(info->status), info->frame_count,
                    tl_console_plural(info->frame_count), time, size.bytes, info->hash);
    tl_buffer_free(&size);
    for (size_t i = 0; i < run->judged; i++) {
        if (run->results[i].passed) {
            tl_console_line("met %s: %s", run->results[i].text, run->findings[i]);
        }
    }
}

/* Tells what the file on disk says, as `info` would. */
static tl_status print_summary(const job *run, const char *path, tl_error *error)
{
    if (run->options->quiet && !run->options->json) {
        return TL_OK;
    }
    tl_recording *recording = NULL;
    TL_TRY(tl_recording_open(path, &recording, error));
    double time = 0;
    const tl_status status = tl_recording_end_time(recording, &time, error);
    if (status == TL_OK) {
        (run->options->json ? print_json : print_text)(run, tl_recording_info(recording), time);
    }
    tl_recording_close(recording);
    return status;
}

static tl_status report_misses(const job *run)
{
    tl_status status = TL_OK;
    for (size_t i = 0; i < run->judged; i++) {
        if (!run->results[i].passed) {
            tl_console_message(run->plan->scene->model.expects[i].place, "error", "missed %s: %s",
                               run->results[i].text, run->findings[i]);
            status = TL_DIFFERS;
        }
    }
    return status;
}

static tl_status open_result(const job *run, tl_recording **recording, tl_error *error)
{
    return run->recorder != NULL ? tl_recorder_read(run->recorder, recording, error)
                                 : tl_recording_open(run->plan->output, recording, error);
}

/* Of a run that has just ended, or that an earlier process ended. */
static tl_status judge(job *run, tl_error *error)
{
    const bool fresh = run->point < TL_RESUME_AT_ASSEMBLY;
    if (fresh && (run->message != NULL || run->plan->scene->model.expect_count == 0)) {
        return TL_OK;
    }
    tl_recording *recording = NULL;
    TL_TRY(open_result(run, &recording, error));
    const tl_run_info *info = tl_recording_info(recording);
    tl_status status = TL_OK;
    if (info->status == TL_RUN_FAILED) {
        run->message = keep(run, info->message);
        tl_console_message((tl_place){.file = run->plan->output}, "error", "%s", info->message);
    } else {
        status = judge_expects(run, recording, error);
    }
    tl_recording_close(recording);
    return status;
}

/* A failed simulation is TL_OK here: it has a message, and an output. */
static tl_status simulate(job *run, tl_error *error)
{
    tl_simulation simulation = {run->plan, run->world, run->recorder,
                                run->point == TL_RESUME_AT_STEP, &run->tally};
    if (run->point == TL_RESUME_AT_START) {
        warn_of_small_disk(run);
    }
    const tl_status status = tl_simulate(&simulation, error);
    tl_leader_destroy(simulation.world); /* makes room for building the file */
    run->world = NULL;
    if (status == TL_FAILED) {
        run->message = keep(run, error->message);
        tl_console_error(error);
    } else if (status == TL_STOPPED) {
        run->message = keep(run, error->message);
        tl_console_message((tl_place){.file = error->place}, "note", "%s", error->message);
        error->message[0] = '\0';
        TL_TRY(run->options->json ? print_summary(run, run->journal, error) : TL_OK);
    }
    return status == TL_FAILED ? TL_OK : status;
}

static tl_status review(const job *run, const tl_outcome *outcome, bool *wanted, tl_error *error)
{
    const tl_job *plan = run->plan;
    tl_recording *recording = NULL;
    TL_TRY(open_result(run, &recording, error));
    const tl_status status = plan->review(plan->context, recording, outcome, wanted, error);
    tl_recording_close(recording);
    return status;
}

static tl_status carry_out(job *run, tl_error *error)
{
    if (run->world != NULL) {
        TL_TRY(simulate(run, error));
    }
    tl_team_release();
    tl_stopwatch_enter(&run->tally.watch, TL_STAGE_ASSEMBLE);
    TL_TRY(judge(run, error));
    const tl_outcome outcome = {run->message != NULL, run->message, run->results, run->judged};
    bool wanted = true;
    TL_TRY(run->plan->review != NULL ? review(run, &outcome, &wanted, error) : TL_OK);
    if (run->recorder != NULL && wanted) {
        TL_TRY(tl_recorder_finish(run->recorder, &outcome, error));
    } else if (run->recorder != NULL) {
        tl_recorder_discard(run->recorder);
    }
    tl_signals_handle(TL_SIGNAL_NOTED);
    TL_TRY(print_summary(run, run->plan->output, error));
    return outcome.failed ? TL_FAILED : report_misses(run);
}

/* Tells of the end of a job that has started. */
static tl_status conclude(job *run, tl_status status, tl_error *error)
{
    tl_signals_handle(TL_SIGNAL_NOTED);
    if (status != TL_OK && error->message[0] != '\0') {
        run->message = keep(run, error->message);
        tl_console_error(error);
    }
    tl_recorder_destroy(run->recorder);
    run->recorder = NULL;
    if (status == TL_SYSTEM && run->journal != NULL && access(run->journal, F_OK) == 0) {
        tl_console_message((tl_place){.file = run->journal}, "note",
                           "the frames so far are here, for any command that reads a recording; "
                           "--resume goes on from the last checkpoint");
    }
    tl_stopwatch_enter(&run->tally.watch, TL_STAGE_ASSEMBLE);
    const tl_job_account account = {
        run->plan,    run->machine,  status,      run->message,
        run->results, run->findings, run->judged, run->point != TL_RESUME_AT_START,
        run->tally};
    if (tl_job_write_reports(&account, error) != TL_OK) {
        tl_console_error(error);
        return TL_SYSTEM;
    }
    return status;
}

tl_status tl_job_run(const tl_job *plan, tl_error *error)
{
    job run = {.plan = plan, .options = plan->options};
    run.tally =
        plan->tally != NULL ? *plan->tally : (tl_tally){.watch.on = plan->options->report != NULL};
    tl_stopwatch_enter(&run.tally.watch, TL_STAGE_START);
    tl_signals_handle(TL_SIGNAL_ENDS);
    tl_status status = prepare(&run, error);
    if (status == TL_OK) {
        run.journal = run.recorder != NULL ? keep(&run, tl_recorder_journal(run.recorder)) : NULL;
        status = conclude(&run, carry_out(&run, error), error);
    } else {
        tl_console_error(error);
    }
    if (plan->tally != NULL) {
        *plan->tally = run.tally;
    }
    tl_recorder_destroy(run.recorder);
    tl_leader_destroy(run.world);
    tl_machine_close(&run.machine);
    tl_arena_free(&run.storage);
    tl_signals_pass_on();
    return status;
}
