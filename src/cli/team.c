#include "cli/team.h"

#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "base/random.h"
#include "cli/console.h"
#include "cli/job_report.h"
#include "cli/launch.h"
#include "cli/mpi_module.h"
#include "cli/node.h"
#include "cli/signals.h"
#include "record/follower.h"
#include "record/leader.h"
#include "scene/key.h"

#define GO_ON "; --resume goes on from the last checkpoint\n"

enum {
    LINGER_SECONDS = 1,
    ABORT_SECONDS = 5
};

/* s between questions to followers that have no part in the run, and so are asleep. */
static const double idle_gap = 0.5;

typedef enum errand_kind {
    OPEN_MACHINE, /* with the threads */
    TELL_SIGNAL,
    RELEASE,
    TELL_USE,
    END /* with the status */
} errand_kind;

static struct {
    const tl_mpi *mpi; /* NULL unless there are several ranks */
    const tl_mpi *starting;
    tl_launch launch;
    tl_ranks ranks;
    tl_node_ranks node;
    pthread_t thread; /* the one that may call MPI */
    char name[TL_HOST_SIZE + 32];
    bool engaged;        /* the ranks share a machine */
    double asked_at;     /* s; for signals */
    double signalled_at; /* s; 0 until an idle follower has seen one */
} team;

/* ---- Failures of one rank ---- */

static void say(const char *text)
{
    const ssize_t written = write(STDERR_FILENO, text, strlen(text));
    (void)written;
}

/* The journal and the checkpoints are whole at every moment. */
static _Noreturn void end_job(tl_status status)
{
    tl_file_abandon_all();
    if (team.mpi != NULL && !team.launch.ends_job && pthread_equal(team.thread, pthread_self())) {
        signal(SIGALRM, SIG_DFL);
        alarm(ABORT_SECONDS);
        team.mpi->abort((int)status);
    }
    _exit((int)status);
}

void tl_team_abandon(const char *format, ...)
{
    char cause[sizeof(tl_error)];
    char line[sizeof cause + 2 * sizeof team.name];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    const bool named = team.name[0] != '\0';
    snprintf(line, sizeof line, "talus: error: %s%s%s%s", team.name, named ? ": " : "", cause,
             named ? GO_ON : "\n");
    say(line);
    end_job(TL_SYSTEM);
}

static void on_mpi_failure(const char *cause)
{
    tl_team_abandon("MPI has failed: %s", cause);
}

static void on_crash(int number)
{
    /* NOLINTBEGIN(bugprone-signal-handler): these only copy, write and unlink */
    char line[2 * sizeof team.name];
    stpcpy(stpcpy(stpcpy(line, "talus: error: "), team.name), " has crashed" GO_ON);
    say(line);
    tl_file_abandon_all();
    /* NOLINTEND(bugprone-signal-handler) */
    signal(number, SIG_DFL);
    raise(number);
}

/* srun lets the other tasks wait for a dead one for ever, unless it is told otherwise. After a
 * signal, a rank may have left because its grace ran out. */
static void watch_node(void)
{
    const tl_loss loss = tl_node_find_loss(&team.node, team.ranks.own);
    if (loss.rank < 0) {
        return;
    }
    const bool stopping = tl_signals_caught() != 0;
    if (loss.tells && !(stopping && loss.rank == 0)) {
        char line[2 * sizeof team.name];
        snprintf(line, sizeof line, "talus: error: rank %d on %s has died" GO_ON, loss.rank,
                 team.node.host);
        say(line);
        end_job(TL_SYSTEM);
    }
    tl_file_abandon_all();
    _exit(stopping ? TL_STOPPED : TL_SYSTEM);
}

/* Unless they are engaged, a signal ends the leader within its grace, and without a word to
 * followers on other nodes. */
static void watch(void)
{
    watch_node();
    if (team.ranks.own > 0 && !team.engaged && tl_signals_caught() != 0) {
        const double now = tl_stopwatch_elapsed();
        team.signalled_at = team.signalled_at > 0 ? team.signalled_at : now;
        if (now > team.signalled_at + TL_GRACE_SECONDS + 2 * LINGER_SECONDS) {
            _exit(TL_STOPPED);
        }
    }
}

static void engage(bool engaged)
{
    team.engaged = engaged;
    tl_signals_defer(engaged);
}

/* ---- Errands, which the leader runs too ---- */

static tl_status open_share(int threads, tl_machine *machine, tl_error *error)
{
    tl_sharing sharing = team.node.sharing;
    sharing.quiet = team.ranks.own > 0;
    engage(true);
    const tl_status status = tl_machine_open_share(threads, sharing, machine, error);
    const double memory =
        tl_ranks_min(&team.ranks, machine->memory > 0 ? machine->memory : HUGE_VAL);
    machine->memory = memory < HUGE_VAL ? memory : 0;
    machine->ranks = &team.ranks;
    return tl_ranks_agree(&team.ranks, status, error);
}

static int share_signal(void)
{
    int64_t number = tl_signals_caught();
    tl_ranks_highest(&team.ranks, &number, 1);
    return (int)number;
}

typedef struct use {
    char host[TL_HOST_SIZE];
    uint64_t threads, peak_memory;
    double cpu_time, wait_time, idle_time;
    tl_traffic traffic;
} use;

/* Of every rank, for the caller to free. */
static use *pool_use(tl_machine machine, double idle)
{
    struct timespec cpu = {0};
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &cpu);
    use *own = tl_allocate(1, sizeof *own);
    *own = (use){.threads = (uint64_t)tl_pool_size(machine.pool),
                 .peak_memory = tl_job_peak_memory(),
                 .cpu_time = (double)cpu.tv_sec + 1e-9 * (double)cpu.tv_nsec,
                 .wait_time = team.mpi->waited(),
                 .idle_time = idle,
                 .traffic = team.ranks.traffic};
    memcpy(own->host, team.node.host, sizeof own->host);
    size_t count = 1;
    return tl_ranks_pool(&team.ranks, own, &count, sizeof *own);
}

/* Ranks leave MPI at different times, and none must take another's exit for a death. */
static void leave(void)
{
    team.node.visible_count = 0;
    tl_ranks_any(&team.ranks, true);
    team.mpi->finish();
    team.mpi = NULL;
    free(team.node.visible);
}

static _Noreturn void follow(void)
{
    tl_follower follower = {.machine.ranks = &team.ranks};
    tl_errand errand = {0};
    tl_error error = {0};
    do {
        if (tl_follower_obey(&follower, &errand, &error) != TL_OK) {
            tl_team_abandon("%s", error.message);
        }
        if (errand.kind == OPEN_MACHINE) {
            tl_machine_close(&follower.machine);
            open_share(errand.value, &follower.machine, &error);
        } else if (errand.kind == TELL_SIGNAL) {
            share_signal();
        } else if (errand.kind == RELEASE) {
            engage(false);
        } else if (errand.kind == TELL_USE) {
            free(pool_use(follower.machine, follower.idle));
        }
    } while (errand.kind != END);
    tl_follower_clear(&follower);
    tl_machine_close(&follower.machine);
    leave();
    exit(errand.value);
}

/* ---- Joining ---- */

static tl_status refuse(const char *cause, tl_error *error)
{
    char count[16] = "several";
    if (team.launch.count > 0) {
        snprintf(count, sizeof count, "%d", team.launch.count);
    }
    return tl_fail(error, TL_BAD_INPUT,
                   "%s tasks were started, but %.1500s. Start one task, or set " TL_SEPARATE_TASKS
                   "=1 if each is meant to run a command of its own",
                   count, cause);
}

static tl_status blame_launcher(const tl_mpi *mpi, tl_error *cause)
{
    return tl_fail(cause, TL_BAD_INPUT, "MPI (%s) does not connect them: %s", mpi->library(),
                   team.launch.by_srun
                       ? "give srun the kind that it needs, such as --mpi=pmix or --mpi=pmi2"
                       : "use the mpirun of that MPI");
}

/* MPICH exits where it does not understand the launcher. */
static void on_exit_while_starting(void)
{
    if (team.starting != NULL) {
        tl_error cause;
        tl_error error;
        blame_launcher(team.starting, &cause);
        refuse(cause.message, &error);
        tl_team_fail_together(&error);
        tl_console_error(&error);
        _exit(TL_BAD_INPUT);
    }
}

/* The threads that MPI starts inherit the mask, and so leave signals to ours. */
static void start_mpi(const tl_mpi *mpi)
{
    static const int crashes[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};
    sigset_t endings;
    sigset_t before;
    tl_signals_endings(&endings);
    pthread_sigmask(SIG_BLOCK, &endings, &before);
    team.starting = mpi;
    atexit(on_exit_while_starting);
    mpi->start((tl_mpi_hooks){on_mpi_failure, watch}, &team.ranks);
    team.starting = NULL;
    if (team.ranks.count > 1) {
        team.mpi = mpi;
        team.thread = pthread_self();
        team.node = tl_node_meet(&team.ranks);
        snprintf(team.name, sizeof team.name, "rank %d on %s", team.ranks.own, team.node.host);
        for (size_t i = 0; i < TL_COUNT(crashes); i++) {
            signal(crashes[i], on_crash);
        }
        tl_signals_in_company();
        tl_signals_handle(team.ranks.own == 0 ? TL_SIGNAL_ENDS : TL_SIGNAL_NOTED);
    } else {
        mpi->finish();
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

/* Followers heed only the leader's, so another's would be passed over in silence. */
static bool have_one_command(tl_words words)
{
    uint64_t own = tl_mix_in_text(0, PACKAGE_VERSION);
    for (size_t i = 0; i < words.count; i++) {
        own = tl_mix_in_text(own, words.items[i]);
    }
    uint64_t leaders = own;
    tl_ranks_broadcast(&team.ranks, 0, &leaders, sizeof leaders);
    return !tl_ranks_any(&team.ranks, own != leaders);
}

/* A failure gives the cause alone. */
/* Once the first migration has freed its buffers, glibc would take columns from its heap, where the
 * room that they keep for more particles is memory in use. That is a sixth of a rank's peak. */
static void map_large_arrays(void)
{
#ifdef __GLIBC__
    mallopt(M_MMAP_THRESHOLD, 1 << 20);
    mallopt(M_TRIM_THRESHOLD, 8 << 20);
#endif
}

static tl_status gather_ranks(tl_words words, tl_error *error)
{
    map_large_arrays();
    const tl_launch *launch = &team.launch;
    const tl_mpi *mpi = NULL;
    TL_TRY(tl_mpi_load(&mpi, error));
    if (!launch->by_srun || launch->with_pmix || !mpi->needs_pmix) {
        start_mpi(mpi);
    }
    if (team.mpi == NULL) {
        return blame_launcher(mpi, error);
    }
    if (!have_one_command(words)) {
        leave();
        return tl_fail(error, TL_BAD_INPUT, "their command lines or versions differ");
    }
    if (team.ranks.own > 0) {
        follow();
    }
    return TL_OK;
}

tl_status tl_team_join(const tl_command *command, tl_words words, tl_error *error)
{
    const tl_launch launch = team.launch = tl_launch_find();
    /* These write no file, but for a sweep, which knows when its tasks are shards. */
    static const char *const harmless = "check schema info dump hash query complete sweep";
    if (launch.count == 1 || tl_words_have_option(words, "--help") ||
        tl_words_have_option(words, "-h") || tl_word_is_among(harmless, command->name)) {
        return TL_OK;
    }
    tl_error cause;
    const tl_status status =
        tl_word_is_among("run fork replay", command->name)
            ? gather_ranks(words, &cause)
            : tl_fail(&cause, TL_BAD_INPUT, "talus %s cannot use them", command->name);
    /* Where the launcher does not say how many it has started, the first may be the only one. */
    if (status == TL_OK || (launch.count == 0 && launch.task == 0 && team.ranks.count < 2)) {
        return TL_OK;
    }
    return refuse(cause.message, error);
}

void tl_team_fail_together(tl_error *error)
{
    const tl_launch launch = tl_launch_find();
    if (launch.task > (launch.count == 0 ? 1 : 0)) {
        error->message[0] = '\0';
        sleep(LINGER_SECONDS);
    }
}

/* ---- The leader's ---- */

/* Where srun kills the other tasks at a bad exit, its status becomes that of the killed. So there
 * only the leader has one, and leaves last. */
void tl_team_dismiss(tl_status status)
{
    if (team.mpi == NULL) {
        return;
    }
    const bool last = team.launch.by_srun && status != TL_OK;
    tl_signals_defer(true);
    tl_leader_send_errand(&team.ranks, END, last ? TL_OK : (int)status);
    leave();
    for (struct timespec left = {LINGER_SECONDS, 0}; last && nanosleep(&left, &left) != 0;) {
    }
}

tl_status tl_team_open_machine(const tl_model *model, int threads, bool quiet, tl_machine *machine,
                               tl_error *error)
{
    const bool unused = team.mpi != NULL && model->fluid_count == 0;
    if (unused && !quiet) {
        tl_console_message((tl_place){0}, "note",
                           "ranks share only the particles of fluids, and this scene has none: "
                           "rank 0 runs it alone");
    }
    if (team.mpi == NULL || unused) {
        return tl_machine_open(threads, machine, error);
    }
    tl_leader_send_errand(&team.ranks, OPEN_MACHINE, threads);
    return open_share(threads, machine, error);
}

bool tl_team_gather_signals(void)
{
    if (team.mpi == NULL || (!team.engaged && tl_stopwatch_elapsed() < team.asked_at + idle_gap)) {
        return false;
    }
    team.asked_at = tl_stopwatch_elapsed();
    tl_leader_send_errand(&team.ranks, TELL_SIGNAL, 0);
    const int number = share_signal();
    if (number != 0 && tl_signals_caught() == 0) {
        tl_signals_take(number);
    }
    return team.engaged && number != 0;
}

void tl_team_release(void)
{
    if (team.engaged) {
        tl_leader_send_errand(&team.ranks, RELEASE, 0);
        engage(false);
    }
}

static void add_traffic(tl_json *json, const tl_traffic *traffic)
{
    tl_json_open(json, "traffic", '{');
    tl_json_integer(json, "collectives", traffic->collectives);
    tl_json_integer(json, "collective_bytes", traffic->collective_bytes);
    tl_json_integer(json, "trades", traffic->trades);
    tl_json_integer(json, "messages", traffic->messages);
    tl_json_integer(json, "message_bytes", traffic->message_bytes);
    tl_json_integer(json, "migrants", traffic->migrants);
    tl_json_integer(json, "rebalances", traffic->rebalances);
    tl_json_integer(json, "most_particles", traffic->most_particles);
    tl_json_integer(json, "most_ghosts", traffic->most_ghosts);
    tl_json_close(json, '}');
}

void tl_team_report(tl_json *json, tl_machine machine)
{
    tl_json_integer(json, "ranks", (uint64_t)tl_ranks_count(machine.ranks));
    if (machine.ranks == NULL) {
        return;
    }
    tl_leader_send_errand(machine.ranks, TELL_USE, 0);
    use *all = pool_use(machine, 0);
    tl_json_open(json, "by_rank", '[');
    for (const use *rank = all; rank < all + machine.ranks->count; rank++) {
        tl_json_open(json, NULL, '{');
        tl_json_text(json, "host", rank->host);
        tl_json_integer(json, "threads", rank->threads);
        tl_json_integer(json, "peak_memory", rank->peak_memory);
        tl_json_number(json, "cpu_time", rank->cpu_time);
        tl_json_number(json, "wait_time", rank->wait_time);
        tl_json_number(json, "idle_time", rank->idle_time);
        add_traffic(json, &rank->traffic);
        tl_json_close(json, '}');
    }
    tl_json_close(json, ']');
    free(all);
}
