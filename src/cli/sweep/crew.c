#include "cli/sweep/crew.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/console.h"
#include "cli/signals.h"
#include "cli/sweep/folder.h"
#include "cli/sweep/worker.h"

enum {
    POLL_MILLISECONDS = 100, /* for progress, and for a signal that came just before the wait */
    /* Syncing a small case's file can take longer than making it, so another worker has its CPU
     * meanwhile. */
    SEATS_A_LANE = 3,
    READ_BYTES = 4096,
    LONGEST_LAST_WORDS = 1000
};

/* A place for a worker. One that dies is replaced. */
typedef struct seat {
    pid_t process; /* 0 while it is empty */
    bool busy;     /* it has a case */
    bool leaving;
    int threads;    /* that it holds: none once its case only waits for the disk */
    uint64_t index; /* of its case */
    tl_buffer input, last_words;
} seat;

typedef struct crew {
    const tl_sweep *sweep;
    tl_ledger *ledger;
    tl_notices *notices;
    tl_crew_account *account;
    int lanes; /* cases that may compute at once */
    int computing, threads_held;
    int size, used;          /* seats; poll refuses more than a process may have files */
    seat *seats;             /* [size] */
    struct pollfd *sockets;  /* [size] */
    tl_worker_board *boards; /* [size] */
    uint64_t next;           /* in two rounds over the ledger */
    uint64_t unfinished;     /* at the start */
    uint64_t waiting;
    uint64_t group; /* of the last case handed out, plus 1 */
    bool stopping;
    tl_status status;
    tl_error *error;
} crew;

static void stop(crew *all)
{
    for (int i = 0; i < all->size && !all->stopping; i++) {
        if (all->seats[i].busy) {
            kill(all->seats[i].process, SIGUSR1);
        }
    }
    all->stopping = true;
}

static void give_up(crew *all, const tl_error *cause)
{
    if (all->status == TL_OK) {
        *all->error = *cause;
        all->status = TL_SYSTEM;
    }
    stop(all);
}

static bool is_over_budget(const crew *all)
{
    return tl_stopwatch_elapsed() >= all->sweep->given->job.budget;
}

/* Cases that went wrong before come last, so that they cannot use up every job's time. */
static uint64_t take_case(crew *all)
{
    tl_ledger *ledger = all->ledger;
    for (;; all->next++) {
        const uint64_t position = all->next % ledger->count;
        tl_ledger_entry *entry = &ledger->entries[position];
        if (!entry->fresh && !tl_case_is_finished(entry->state) &&
            (entry->state == TL_CASE_PENDING || all->next >= ledger->count)) {
            *entry = (tl_ledger_entry){.state = TL_CASE_PENDING, .fresh = true};
            all->waiting--;
            return tl_sweep_own_case(all->sweep, position);
        }
    }
}

/* Returns an errno, or 0. */
static int hire(crew *all, int i)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
        return errno;
    }
    all->boards[i].tally = (tl_tally){0};
    fflush(stdout);
    const pid_t parent = getpid();
    const pid_t child = fork();
    const int cause = errno;
    if (child == 0) {
        close(ends[0]);
        for (int other = 0; other < all->size; other++) {
            if (all->sockets[other].fd >= 0) {
                close(all->sockets[other].fd);
            }
        }
        tl_worker_serve(all->sweep, all->ledger->resumed, parent, ends[1], &all->boards[i]);
    }
    close(ends[1]);
    if (child < 0) {
        close(ends[0]);
        return cause;
    }
    all->seats[i].process = child;
    all->used = i < all->used ? all->used : i + 1;
    all->sockets[i] = (struct pollfd){.fd = ends[0], .events = POLLIN};
    return 0;
}

static void hold_threads(crew *all, int i, int threads)
{
    seat *place = &all->seats[i];
    all->computing += (threads > 0) - (place->threads > 0);
    all->threads_held += threads - place->threads;
    place->threads = threads;
    if (threads > 0) {
        all->boards[i].threads = threads;
    }
}

/* Once nothing waits, the threads of the cases that end go to the others. */
static void share_out_threads(crew *all)
{
    const int threads = tl_pool_size(all->sweep->machine.pool);
    const int among = all->computing;
    for (int i = 0, rank = 0; i < all->size && all->waiting == 0 && threads > among; i++) {
        if (all->seats[i].threads > 0) {
            const int share = threads / among + (rank++ < threads % among);
            hold_threads(all, i, share);
        }
    }
}

/* A failure shows in the worker: the case cannot be written, or the socket has ended. */
static void hand_out(crew *all, int i)
{
    seat *place = &all->seats[i];
    const int unheld = tl_pool_size(all->sweep->machine.pool) - all->threads_held;
    const int among = (int)tl_least((uint64_t)(all->lanes - all->computing), all->waiting);
    hold_threads(all, i, unheld > among ? (unheld + among - 1) / among : 1);
    place->index = take_case(all);
    if (place->index / TL_CASES_A_FOLDER + 1 != all->group) {
        all->group = place->index / TL_CASES_A_FOLDER + 1;
        tl_buffer path = {0};
        tl_folder_make(tl_folder_group(all->sweep, place->index, &path), NULL, &(tl_error){0});
        tl_buffer_free(&path);
    }
    place->busy = true;
    all->boards[i].parts = 0;
    tl_buffer_truncate(&place->last_words, 0);
    send(all->sockets[i].fd, &place->index, sizeof place->index, MSG_NOSIGNAL);
}

static void dismiss(crew *all, int i)
{
    all->seats[i].leaving = true;
    shutdown(all->sockets[i].fd, SHUT_WR);
}

static bool is_idle(const seat *place)
{
    return place->process != 0 && !place->busy && !place->leaving;
}

static bool has_workers(const crew *all)
{
    for (int i = 0; i < all->size; i++) {
        if (all->seats[i].process != 0) {
            return true;
        }
    }
    return false;
}

/* An idle worker, or else a new one; -1 if there can be none until another is done. */
static int find_worker(crew *all)
{
    int empty = -1;
    for (int i = 0; i < all->size; i++) {
        if (is_idle(&all->seats[i])) {
            return i;
        }
        empty = empty < 0 && all->seats[i].process == 0 ? i : empty;
    }
    const int cause = empty >= 0 ? hire(all, empty) : 0;
    if (cause != 0 && !has_workers(all)) {
        tl_error failure;
        tl_fail(&failure, TL_SYSTEM, "cannot start a process for the cases: %s", strerror(cause));
        give_up(all, &failure);
    }
    return cause == 0 ? empty : -1;
}

/* As a run always takes one step, the budget always allows each lane one case. */
static bool has_work(const crew *all)
{
    return all->waiting > 0 && !all->stopping && tl_signals_caught() == 0 &&
           (all->unfinished - all->waiting < (uint64_t)all->lanes || !is_over_budget(all));
}

static void employ(crew *all)
{
    for (int i = 0; all->computing < all->lanes && has_work(all) && (i = find_worker(all)) >= 0;) {
        hand_out(all, i);
    }
    const bool needed = has_work(all);
    for (int i = 0; i < all->size && !needed; i++) {
        if (is_idle(&all->seats[i])) {
            dismiss(all, i);
        }
    }
    share_out_threads(all);
}

static void settle(crew *all, int i, tl_case_result *result)
{
    all->seats[i].busy = false;
    hold_threads(all, i, 0);
    tl_error failure;
    if (result->state != TL_CASE_PENDING) {
        all->account->ended++;
        if (tl_ledger_add(all->ledger, result, &failure) != TL_OK) {
            give_up(all, &failure);
        }
    } else if (all->stopping || tl_signals_caught() != 0 || is_over_budget(all)) {
        return;
    } else {
        result->message = "a signal stopped its process";
    }
    if (result->state != TL_CASE_COMPLETE) {
        tl_notices_failure(all->notices, result);
    }
}

static void take_line(crew *all, int i, char *line)
{
    seat *place = &all->seats[i];
    tl_case_result result;
    char *tab = strchr(line, '\t');
    if (line[0] == TL_MARK_RESULT && place->busy && tl_case_result_read(line + 1, 0, &result)) {
        settle(all, i, &result);
        if (result.state == TL_CASE_PENDING) { /* its signal would stop the next case too */
            dismiss(all, i);
        }
    } else if (line[0] == TL_MARK_SYNCING) {
        hold_threads(all, i, 0);
    } else if (line[0] == TL_MARK_WARNING && tab != NULL) {
        *tab = '\0';
        tl_notices_warning(all->notices, place->index, line + 1, tab + 1);
    } else if (line[0] != '\0' && place->last_words.length < LONGEST_LAST_WORDS) {
        static const char own[] = "talus: error: ";
        tl_buffer_append_text(&place->last_words, "; ");
        tl_text_printable(&place->last_words,
                          line + (strncmp(line, own, strlen(own)) == 0 ? strlen(own) : 0));
    }
}

static void add_to_account(tl_crew_account *account, const tl_tally *tally,
                           const struct rusage *usage)
{
    account->cpu_time += (double)(usage->ru_utime.tv_sec + usage->ru_stime.tv_sec) +
                         1e-6 * (double)(usage->ru_utime.tv_usec + usage->ru_stime.tv_usec);
    account->peak_memory = tl_most(account->peak_memory, 1024 * (uint64_t)usage->ru_maxrss);
    account->tally.steps += tally->steps;
    account->tally.substeps += tally->substeps;
    account->tally.checkpoints += tally->checkpoints;
    for (int stage = 0; stage < TL_STAGE_COUNT; stage++) {
        account->tally.watch.stages[stage].wall += tally->watch.stages[stage].wall;
        account->tally.watch.stages[stage].cpu += tally->watch.stages[stage].cpu;
    }
}

/* `ending` is from wait. */
static void settle_without_result(crew *all, int i, int ending)
{
    const seat *place = &all->seats[i];
    tl_buffer cause = {0};
    if (WIFSIGNALED(ending)) {
        tl_buffer_print(&cause, "its process was killed by signal %d (%s)%s", WTERMSIG(ending),
                        strsignal(WTERMSIG(ending)),
                        WTERMSIG(ending) == SIGKILL ? ", as it is when memory runs out" : "");
    } else {
        tl_buffer_print(&cause, "its process exited with %d", WEXITSTATUS(ending));
    }
    tl_buffer_append_text(&cause, tl_buffer_text(&place->last_words));
    const bool stopped =
        WIFSIGNALED(ending) ? WTERMSIG(ending) == SIGINT : WEXITSTATUS(ending) == TL_STOPPED;
    settle(all, i,
           &(tl_case_result){.index = place->index,
                             .state = stopped ? TL_CASE_PENDING : TL_CASE_ABORTED,
                             .seed = tl_case_seed(&all->sweep->cases, place->index),
                             .cells = "",
                             .message = cause.bytes});
    tl_buffer_free(&cause);
}

static void bury(crew *all, int i)
{
    seat *place = &all->seats[i];
    close(all->sockets[i].fd);
    all->sockets[i].fd = -1;
    int ending = 0;
    struct rusage usage = {0};
    while (wait4(place->process, &ending, 0, &usage) < 0 && errno == EINTR) {
    }
    place->process = 0;
    place->leaving = false;
    tl_buffer_truncate(&place->input, 0);
    add_to_account(all->account, &all->boards[i].tally, &usage);
    if (place->busy) {
        settle_without_result(all, i, ending);
    }
}

static void listen_to(crew *all, int i)
{
    tl_buffer *input = &all->seats[i].input;
    char bytes[READ_BYTES];
    const ssize_t count = read(all->sockets[i].fd, bytes, sizeof bytes);
    if (count <= 0) {
        if (count == 0 || errno != EINTR) {
            bury(all, i);
        }
        return;
    }
    tl_buffer_append(input, bytes, (size_t)count);
    size_t start = 0;
    for (char *end; (end = memchr(input->bytes + start, '\n', input->length - start)) != NULL;) {
        *end = '\0';
        take_line(all, i, input->bytes + start);
        start = (size_t)(end + 1 - input->bytes);
    }
    memmove(input->bytes, input->bytes + start, input->length - start);
    tl_buffer_truncate(input, input->length - start);
}

static void show_progress(const crew *all, double elapsed)
{
    tl_progress *progress = &all->notices->progress;
    const uint64_t done = all->ledger->count - all->unfinished + all->account->ended;
    int64_t parts = (int64_t)done * TL_CASE_PARTS;
    for (int i = 0; i < all->size; i++) {
        parts += all->seats[i].busy ? all->boards[i].parts : 0;
    }
    char amount[64];
    snprintf(amount, sizeof amount, "%" PRIu64 " of %" PRIu64 " cases", done, all->ledger->count);
    progress->amount = amount;
    if (parts == progress->step_count) {
        tl_progress_finish(progress, elapsed);
        progress->stream = NULL;
    } else if (parts > progress->first_step && !all->stopping) {
        tl_progress_update(progress, parts, elapsed);
    }
    progress->amount = NULL;
}

static void oversee(crew *all)
{
    const double start = tl_stopwatch_elapsed();
    all->notices->progress = (tl_progress){
        .stream = all->sweep->given->job.quiet ? NULL : stderr,
        .columns = tl_progress_columns(),
        .name = all->sweep->folder,
        .step_count = (int64_t)all->ledger->count * TL_CASE_PARTS,
        .first_step = (int64_t)(all->ledger->count - all->unfinished) * TL_CASE_PARTS};
    employ(all);
    while (has_workers(all)) {
        const int ready = poll(all->sockets, (nfds_t)all->used, POLL_MILLISECONDS);
        if (tl_signals_caught() != 0) {
            stop(all);
        }
        for (int i = 0; i < all->size && ready > 0; i++) {
            if (all->sockets[i].revents != 0) {
                listen_to(all, i);
            }
        }
        employ(all);
        show_progress(all, tl_stopwatch_elapsed() - start);
    }
    tl_progress_erase(&all->notices->progress);
}

/* A thread each, unless there are too few cases or too little memory for that many. */
static int choose_lanes(const tl_sweep *sweep, uint64_t cases)
{
    double size = tl_pool_size(sweep->machine.pool);
    if (sweep->given->parallel > 0) {
        size = sweep->given->parallel;
    } else if (sweep->machine.memory > 0 && sweep->case_memory > 0) {
        size = fmin(size, fmax(floor(sweep->machine.memory / sweep->case_memory), 1));
    }
    return (int)fmin(size, (double)cases);
}

static void prepare_process(void)
{
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0) { /* a socket for each worker */
        files.rlim_cur = files.rlim_max;
        setrlimit(RLIMIT_NOFILE, &files);
    }
    signal(SIGCHLD, SIG_DFL); /* were it ignored, no worker's ending could be told */
}

tl_status tl_crew_run(tl_ledger *ledger, tl_notices *notices, tl_crew_account *account,
                      tl_error *error)
{
    crew all = {ledger->sweep, ledger, notices, account, .error = error};
    for (uint64_t i = 0; i < ledger->count; i++) {
        all.unfinished += !tl_case_is_finished(ledger->entries[i].state);
    }
    all.waiting = all.unfinished;
    all.lanes = account->parallel = choose_lanes(all.sweep, all.unfinished);
    all.size = SEATS_A_LANE * all.lanes;
    const size_t size = (size_t)all.size;
    if (size == 0) {
        return TL_OK;
    }
    all.boards = mmap(NULL, size * sizeof *all.boards, PROT_READ | PROT_WRITE,
                      MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (all.boards == MAP_FAILED) {
        tl_memory_exhausted(size * sizeof *all.boards);
    }
    all.seats = tl_allocate(size, sizeof *all.seats);
    all.sockets = tl_allocate(size, sizeof *all.sockets);
    for (size_t i = 0; i < size; i++) {
        all.sockets[i].fd = -1;
    }
    prepare_process();
    oversee(&all);
    account->stopped = all.status == TL_OK && account->ended < all.unfinished;
    for (size_t i = 0; i < size; i++) {
        tl_buffer_free(&all.seats[i].input);
        tl_buffer_free(&all.seats[i].last_words);
    }
    free(all.seats);
    free(all.sockets);
    munmap(all.boards, size * sizeof *all.boards);
    return all.status;
}
