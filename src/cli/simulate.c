#include "cli/simulate.h"

#include <inttypes.h>
#include <string.h>

#include "cli/console.h"
#include "cli/progress.h"
#include "cli/signals.h"
#include "cli/team.h"
#include "record/leader.h"

/* Each is given once a run. */
typedef struct warnings {
    bool particles;
    bool budget;
    bool dropped_events;
} warnings;

/* s. Unless the user says how often, checkpoints take no more than this share of the time. */
static const double usual_interval = 300;
static const double checkpoint_share = 0.01;

/* s of wall time. */
typedef struct schedule {
    double saved_at;
    double cost; /* of the last checkpoint */
    double step; /* what the last one took */
} schedule;

static void warn_about_events(const tl_simulation *run, tl_progress *progress, warnings *given)
{
    const tl_events events = tl_world_events(run->world);
    const int64_t step = tl_world_steps(run->world);
    const tl_place place = {.file = run->job->output};
    for (size_t i = 0; i < events.count && !(given->budget && given->particles); i++) {
        const bool budget = events.items[i].kind == TL_EVENT_BUDGET;
        const bool emitter = events.items[i].subject[0] != '\0';
        if (budget && emitter && !given->particles) {
            given->particles = true;
            tl_progress_erase(progress);
            tl_console_message(place, "warning",
                               "step %" PRId64 " wanted %.0f particles and solver.particles.max is "
                               "%" PRId64 "; emitters skip their layers while there is no room",
                               step, events.items[i].value, run->job->scene->model.particles.max);
        } else if (budget && !emitter && !given->budget) {
            given->budget = true;
            tl_progress_erase(progress);
            tl_console_message(place, "warning",
                               "step %" PRId64 " wanted %.0f substeps and solver.max_substeps is "
                               "%d; the run goes on less accurately. Raise it, or shorten step",
                               step, events.items[i].value, run->job->scene->model.max_substeps);
        }
    }
    if (events.dropped > 0 && !given->dropped_events) {
        given->dropped_events = true;
        tl_progress_erase(progress);
        tl_console_message(place, "warning",
                           "step %" PRId64 " made %" PRId64 " events beyond the %d that a step "
                           "records; those are only counted",
                           step, events.dropped, TL_MOST_EVENTS);
    }
}

static tl_status checkpoint(const tl_simulation *run, schedule *plan, tl_error *error)
{
    const double start = tl_stopwatch_elapsed();
    tl_stopwatch_enter(&run->tally->watch, TL_STAGE_CHECKPOINT);
    tl_signals_handle(TL_SIGNAL_NOTED);
    TL_TRY(tl_recorder_checkpoint(run->recorder, run->world, error));
    run->tally->checkpoints++;
    plan->saved_at = tl_stopwatch_elapsed();
    plan->cost = plan->saved_at - start;
    return TL_OK;
}

/* A signal will not wait for a step that is longer than its grace, so such steps are saved as often
 * as can be afforded. */
static bool checkpoint_is_due(const tl_job_options *options, const schedule *plan, double now)
{
    const double affordable = plan->cost / checkpoint_share;
    const double interval = options->checkpoint_every >= 0 ? options->checkpoint_every
                            : 2 * plan->step > TL_GRACE_SECONDS
                                ? affordable
                                : tl_max(usual_interval, affordable);
    return now - plan->saved_at >= interval;
}

static tl_status stop(const tl_simulation *run, schedule *plan, tl_error *error)
{
    const int number = tl_signals_caught();
    char cause[80] = "--budget";
    if (number != 0) {
        snprintf(cause, sizeof cause, "signal %d (%s)", number, strsignal(number));
    }
    TL_TRY(checkpoint(run, plan, error));
    return tl_fail_at(error, TL_STOPPED, (tl_place){.file = run->job->output},
                      "stopped by %s after step %" PRId64 " of %" PRId64 "; go on with --resume",
                      cause, tl_world_steps(run->world), run->job->scene->model.step_count);
}

/* Where the journal has no more room, a checkpoint may still have. The last step is committed at
 * once, while there is a world to save. */
static tl_status record(tl_simulation *run, schedule *plan, tl_error *error)
{
    const tl_job *job = run->job;
    tl_stopwatch_enter(&run->tally->watch, TL_STAGE_RECORD);
    tl_status status = tl_recorder_take(run->recorder, run->world, error);
    if (status == TL_OK && tl_world_finished(run->world)) {
        status = tl_recorder_flush(run->recorder, error);
    }
    if (status != TL_OK) {
        tl_error again;
        checkpoint(run, plan, &again);
        return status;
    }
    return job->observe != NULL ? job->observe(job->context, &run->world, error) : TL_OK;
}

static tl_status take_steps(tl_simulation *run, tl_progress *progress, tl_error *error)
{
    const tl_job_options *options = run->job->options;
    tl_tally *tally = run->tally;
    const double start = tl_stopwatch_elapsed();
    schedule plan = {.saved_at = start};
    warnings given = {0};
    if (!run->resumed) {
        TL_TRY(record(run, &plan, error));
    }
    for (double now = start; !tl_world_finished(run->world);) {
        tl_team_gather_signals();
        if (tl_signals_caught() != 0 || (tally->steps > 0 && now >= options->budget)) {
            return stop(run, &plan, error);
        }
        if (tally->steps > 0 && checkpoint_is_due(options, &plan, now)) {
            TL_TRY(checkpoint(run, &plan, error));
            tl_signals_handle(TL_SIGNAL_WAITS);
            now = plan.saved_at;
        }
        tl_stopwatch_enter(&tally->watch, TL_STAGE_SIMULATE);
        TL_TRY(tl_leader_step(run->world, error));
        tally->steps++;
        tally->substeps += tl_world_substeps(run->world);
        warn_about_events(run, progress, &given);
        TL_TRY(record(run, &plan, error));
        plan.step = tl_stopwatch_elapsed() - now;
        now += plan.step;
        tl_progress_update(progress, tl_world_steps(run->world), now - start);
    }
    progress->step_count = tl_world_steps(run->world); /* sleep.stop may have cut it short */
    tl_progress_finish(progress, tl_stopwatch_elapsed() - start);
    return TL_OK;
}

tl_status tl_simulate(tl_simulation *simulation, tl_error *error)
{
    const tl_job *job = simulation->job;
    simulation->tally->first_step = tl_world_steps(simulation->world);
    tl_progress progress = {.stream = job->options->quiet ? NULL : stderr,
                            .columns = tl_progress_columns(),
                            .name = job->output,
                            .step_count = job->scene->model.step_count,
                            .step = job->scene->model.step,
                            .first_step = simulation->tally->first_step};
    const tl_status status = take_steps(simulation, &progress, error);
    tl_progress_erase(&progress);
    return status;
}
