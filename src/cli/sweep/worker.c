#include "cli/sweep/worker.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "cli/check_overlaps.h"
#include "cli/console.h"
#include "cli/signals.h"
#include "cli/sweep/folder.h"
#include "cli/sweep/result.h"

/* A case takes more threads through a checkpoint. That must be worth it: it has run long enough to
 * tell what is left, and that is this long, and many times what starting took. */
static const double least_time_run = 0.25; /* s */
static const double least_time_left = 1;   /* s */
static const double least_starts_left = 20;
static const double least_thread_gain = 1.5;

enum {
    LONGEST_MESSAGE = 2000 /* bytes, after which no more causes are added */
};

typedef struct worker {
    const tl_sweep *sweep;
    tl_worker_board *board;
    bool resume;
    /* Of the case in hand: */
    tl_scene scene;
    tl_job_options options;
    double began_at, stepping_since; /* s; the second is 0 before the first step */
    int64_t first_step;
    bool regrouping;
    tl_case_result result;
    tl_buffer path, cells, message;
} worker;

static void send_line(tl_buffer *line)
{
    for (size_t done = 0; done < line->length;) {
        const ssize_t count = write(STDERR_FILENO, line->bytes + done, line->length - done);
        if (count < 0 && errno != EINTR) {
            _exit(TL_SYSTEM);
        }
        done += count > 0 ? (size_t)count : 0;
    }
    tl_buffer_free(line);
}

static void send_syncing(void)
{
    tl_buffer line = {0};
    tl_buffer_print(&line, "%c\n", TL_MARK_SYNCING);
    send_line(&line);
}

/* Errors become the case's message, without their places: those depend on how paths were spelt. */
static void receive_message(void *context, const tl_error *message, const char *kind)
{
    worker *self = context;
    if (strcmp(kind, "warning") == 0) {
        tl_buffer line = {0};
        tl_buffer_print(&line, "%c", TL_MARK_WARNING);
        tl_text_printable(&line, message->place);
        tl_buffer_append_text(&line, "\t");
        tl_text_printable(&line, message->message);
        tl_buffer_append_text(&line, "\n");
        send_line(&line);
    } else if (strcmp(kind, "error") == 0 && self->message.length < LONGEST_MESSAGE) {
        tl_buffer_append_text(&self->message, self->message.length > 0 ? "; " : "");
        tl_text_printable(&self->message, message->message);
    }
}

static void warn(void *context, tl_place place, const char *message)
{
    (void)context;
    tl_console_message(place, "warning", "%s", message);
}

static tl_status start(void *context, tl_machine machine, tl_world **world, tl_error *error)
{
    const worker *self = context;
    TL_TRY(tl_world_create(&self->scene.model, machine, world, error));
    tl_check_overlaps(&self->scene.model, warn, NULL);
    return TL_OK;
}

static bool is_worth_regrouping(const worker *self, int64_t step)
{
    if (self->board->threads < least_thread_gain * self->options.threads ||
        step == self->first_step) {
        return false;
    }
    const double run = tl_stopwatch_elapsed() - self->stepping_since;
    const double left =
        run * (double)(self->scene.model.step_count - step) / (double)(step - self->first_step);
    return run >= least_time_run && left >= least_time_left &&
           left >= least_starts_left * (self->stepping_since - self->began_at);
}

static tl_status observe(void *context, tl_world **world, tl_error *error)
{
    (void)error;
    worker *self = context;
    const int64_t step = tl_world_steps(*world);
    const double share = (double)step / fmax((double)self->scene.model.step_count, 1);
    atomic_store_explicit(&self->board->parts, (int)(share * (TL_CASE_PARTS - 1)),
                          memory_order_relaxed);
    if (self->stepping_since == 0) {
        self->stepping_since = tl_stopwatch_elapsed();
        self->first_step = step;
    } else if (is_worth_regrouping(self, step)) {
        self->regrouping = true;
        self->options.budget = 0;
    }
    return TL_OK;
}

static tl_status review(void *context, tl_recording *recording, const tl_outcome *outcome,
                        bool *wanted, tl_error *error)
{
    worker *self = context;
    tl_case_state state = outcome->failed ? TL_CASE_FAILED : TL_CASE_COMPLETE;
    for (size_t i = 0; i < outcome->expect_count; i++) {
        state = outcome->expects[i].passed ? state : TL_CASE_MISSED;
    }
    *wanted = tl_case_is_kept(self->sweep, state);
    self->result.hash = tl_recording_info(recording)->hash;
    return outcome->failed ? TL_OK
                           : tl_collection_take(&self->sweep->collection, &self->scene, recording,
                                                &self->cells, error);
}

static bool goes_on_with_more_threads(const worker *self, tl_status status)
{
    return status == TL_STOPPED && self->regrouping && tl_signals_caught() == 0 &&
           tl_stopwatch_elapsed() < self->sweep->given->job.budget;
}

/* The folder is this sweep's, so whatever cannot be resumed under the case's name is replaced. */
static tl_status simulate(worker *self)
{
    const tl_job_options *given = &self->sweep->given->job;
    tl_tally *total = &self->board->tally;
    tl_status status = TL_OK;
    bool resume = self->resume;
    do {
        self->options = (tl_job_options){.threads = self->board->threads,
                                         .force = true,
                                         .quiet = true,
                                         .resume = resume,
                                         .checkpoint_every = given->checkpoint_every,
                                         .budget = given->budget,
                                         .scratch = given->scratch};
        self->began_at = tl_stopwatch_elapsed();
        self->stepping_since = 0;
        self->regrouping = false;
        tl_tally tally = {.watch = total->watch};
        const tl_job job = {.options = &self->options,
                            .scene = &self->scene,
                            .input = self->sweep->scenes.name,
                            .output = self->path.bytes,
                            .start = start,
                            .observe = observe,
                            .review = review,
                            .context = self,
                            .tally = &tally};
        status = tl_job_run(&job, &(tl_error){0});
        total->watch = tally.watch;
        total->steps += tally.steps;
        total->substeps += tally.substeps;
        total->checkpoints += tally.checkpoints;
        resume = true;
    } while (goes_on_with_more_threads(self, status));
    return status;
}

static void run_case(worker *self, uint64_t index)
{
    const tl_sweep *sweep = self->sweep;
    tl_case_result *result = &self->result;
    *result = (tl_case_result){.index = index, .seed = tl_case_seed(&sweep->cases, index)};
    tl_buffer_truncate(&self->cells, 0);
    tl_buffer_truncate(&self->message, 0);
    tl_folder_case(sweep, index, &self->path);
    tl_stopwatch_enter(&self->board->tally.watch, TL_STAGE_LOAD);
    tl_signals_handle(TL_SIGNAL_ENDS);
    tl_status status = tl_case_load(&sweep->cases, index, &self->scene);
    tl_load_print_diagnostics(&self->scene);
    if (status == TL_OK) {
        result->seed = self->scene.model.seed;
        result->assets = tl_sweep_assets_hash(&self->scene);
        status = simulate(self);
    }
    tl_signals_handle(TL_SIGNAL_NOTED);
    tl_scene_free(&self->scene);
    result->state = tl_case_state_of(status);
    result->cells = tl_case_is_finished(result->state) ? tl_buffer_text(&self->cells) : "";
    result->message = tl_buffer_text(&self->message);
    tl_buffer line = {0};
    tl_buffer_print(&line, "%c", TL_MARK_RESULT);
    tl_case_result_write(result, 0, &line);
    send_line(&line);
}

/* Ctrl-C reaches every process of the sweep, and is left to the parent: else a worker would take
 * the parent's word to stop for a second one. */
_Noreturn void tl_worker_serve(const tl_sweep *sweep, bool resume, pid_t parent, int socket,
                               tl_worker_board *board)
{
    signal(SIGINT, SIG_IGN);
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent ||
        dup2(socket, STDERR_FILENO) < 0) {
        _exit(TL_SYSTEM);
    }
    worker self = {.sweep = sweep, .board = board, .resume = resume};
    board->tally.watch = (tl_stopwatch){.on = sweep->given->job.report != NULL,
                                        .since.wall = tl_stopwatch_elapsed()};
    tl_console_divert(receive_message, &self);
    tl_file_on_sync(send_syncing);
    uint64_t index = 0;
    while (recv(socket, &index, sizeof index, MSG_WAITALL) == sizeof index) {
        run_case(&self, index);
    }
    _exit(TL_OK);
}
