/* Every call is a nonblocking one, followed by our own wait: MPI's spin for as long as they last.
 */
#include "cli/mpi_module.h"

#include <mpi.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    /* Bytes in one call. It keeps counts within an int, and lets a wait see that a long transfer
     * is going on, which a nap would slow. */
    PIECE = 1 << 21,
    TAG = 1
};

/* s. A wait first spins, then offers its CPU to others between polls, and at last naps for a share
 * of the time that it has lasted. So it overshoots by that share at most. */
static const double spinning = 20e-6;
static const double yielding = 0.1;
static const double nap_share = 1.0 / 32;
static const double longest_nap = 4e-3;
static const double watch_gap = 0.2;

static struct {
    tl_mpi_hooks hooks;
    MPI_Request *requests; /* under way */
    int *scratch;          /* as many */
    size_t count, capacity;
    int *counts; /* two for each rank */
    double waited;
} state;

static double now(void)
{
    struct timespec clock;
    clock_gettime(CLOCK_MONOTONIC, &clock);
    return (double)clock.tv_sec + 1e-9 * (double)clock.tv_nsec;
}

static void check(int result)
{
    if (result != MPI_SUCCESS) {
        char cause[MPI_MAX_ERROR_STRING + 1] = "";
        int length = 0;
        MPI_Error_string(result, cause, &length);
        state.hooks.fail(cause);
        abort();
    }
}

static void *resize(void *items, size_t size)
{
    void *resized = realloc(items, size);
    check(resized != NULL ? MPI_SUCCESS : MPI_ERR_NO_MEM);
    return resized;
}

static MPI_Request *next_request(void)
{
    if (state.count == state.capacity) {
        state.capacity = 2 * state.capacity + 64;
        state.requests = resize(state.requests, state.capacity * sizeof(MPI_Request));
        state.scratch = resize(state.scratch, state.capacity * sizeof *state.scratch);
    }
    return &state.requests[state.count++];
}

/* Polls for a moment, and gives how many requests have ended. A library may look at its network
 * only in one of several polls. */
static size_t poll_requests(void)
{
    int ended = 0;
    const double end = now() + spinning;
    do {
        check(MPI_Testsome((int)state.count, state.requests, &ended, state.scratch,
                           MPI_STATUSES_IGNORE));
    } while (ended == 0 && now() < end);
    return ended == MPI_UNDEFINED ? state.count : (size_t)ended;
}

static void wait_for_all(void)
{
    const double start = now();
    double stirred = start;
    double watched = start;
    for (size_t ended = 0; ended < state.count;) {
        const size_t more = poll_requests();
        const double time = now();
        if (more > 0) {
            ended += more;
            stirred = time;
        } else if (time - stirred < yielding) {
            sched_yield();
        } else {
            const double nap = (time - stirred) * nap_share;
            nanosleep(&(struct timespec){0, (long)(1e9 * (nap < longest_nap ? nap : longest_nap))},
                      NULL);
        }
        if (time - watched > watch_gap) {
            state.hooks.watch();
            watched = time;
        }
    }
    state.count = 0;
    state.waited += now() - start;
}

static int piece_of(size_t left)
{
    return left < PIECE ? (int)left : PIECE;
}

static void reduce(tl_ranks *ranks, tl_reduction how, int64_t *values, size_t count)
{
    (void)ranks;
    const bool sum = how == TL_REDUCE_SUM; /* unsigned, so that it wraps */
    const size_t size = count * sizeof *values;
    for (size_t done = 0; done < size; done += PIECE) {
        check(MPI_Iallreduce(MPI_IN_PLACE, (char *)values + done,
                             piece_of(size - done) / (int)sizeof *values,
                             sum ? MPI_UINT64_T : MPI_INT64_T, sum ? MPI_SUM : MPI_MAX,
                             MPI_COMM_WORLD, next_request()));
        wait_for_all();
    }
}

static void broadcast(tl_ranks *ranks, int from, void *bytes, size_t size)
{
    (void)ranks;
    for (size_t done = 0; done < size; done += PIECE) {
        check(MPI_Ibcast((char *)bytes + done, piece_of(size - done), MPI_BYTE, from,
                         MPI_COMM_WORLD, next_request()));
        wait_for_all();
    }
}

/* How far into the piece that starts at `start` an offset lies. */
static int within(uint64_t offset, uint64_t start)
{
    return offset < start ? 0 : piece_of(offset - start);
}

/* A piece of the result at a time, to which each rank gives the bytes that it has there. */
static void gather(tl_ranks *ranks, const void *own, void *all, const uint64_t *sizes)
{
    int *counts = state.counts;
    int *places = state.counts + ranks->count;
    uint64_t total = 0;
    for (int rank = 0; rank < ranks->count; total += sizes[rank++]) {
        if (rank == ranks->own && sizes[rank] > 0) {
            memcpy((char *)all + total, own, sizes[rank]);
        }
    }
    for (uint64_t start = 0; start < total; start += PIECE) {
        uint64_t offset = 0;
        for (int rank = 0; rank < ranks->count; offset += sizes[rank++]) {
            places[rank] = within(offset, start);
            counts[rank] = within(offset + sizes[rank], start) - places[rank];
        }
        check(MPI_Iallgatherv(MPI_IN_PLACE, 0, MPI_BYTE, (char *)all + start, counts, places,
                              MPI_BYTE, MPI_COMM_WORLD, next_request()));
        wait_for_all();
    }
}

static void transpose(tl_ranks *ranks, const uint64_t *to, uint64_t *from)
{
    (void)ranks;
    check(
        MPI_Ialltoall(to, 1, MPI_UINT64_T, from, 1, MPI_UINT64_T, MPI_COMM_WORLD, next_request()));
    wait_for_all();
}

/* Pieces between two ranks arrive in the order in which they were sent. */
static void trade(tl_ranks *ranks, const tl_message *sends, size_t send_count,
                  const tl_message *receipts, size_t receipt_count)
{
    (void)ranks;
    for (size_t i = 0; i < receipt_count; i++) {
        for (size_t done = 0; done < receipts[i].size; done += PIECE) {
            check(MPI_Irecv((char *)receipts[i].bytes + done, piece_of(receipts[i].size - done),
                            MPI_BYTE, receipts[i].rank, TAG, MPI_COMM_WORLD, next_request()));
        }
    }
    for (size_t i = 0; i < send_count; i++) {
        for (size_t done = 0; done < sends[i].size; done += PIECE) {
            check(MPI_Isend((char *)sends[i].bytes + done, piece_of(sends[i].size - done), MPI_BYTE,
                            sends[i].rank, TAG, MPI_COMM_WORLD, next_request()));
        }
    }
    wait_for_all();
}

/* Its name and version, without the many details that follow them. */
static const char *library(void)
{
    static char text[MPI_MAX_LIBRARY_VERSION_STRING + 1];
    int length = 0;
    MPI_Get_library_version(text, &length);
    size_t kept = 0;
    for (const char *at = text; *at != '\0' && *at != ',' && *at != '\n'; at++) {
        if (*at != ' ' && *at != '\t') {
            text[kept++] = *at;
        } else if (kept > 0 && text[kept - 1] != ' ') {
            text[kept++] = ' ';
        }
    }
    text[kept] = '\0';
    return text;
}

static void start(tl_mpi_hooks hooks, tl_ranks *ranks)
{
    static const tl_transport transport = {reduce, broadcast, gather, transpose, trade};
    int level = 0;
    state.hooks = hooks;
    check(MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &level));
    check(MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN));
    check(MPI_Comm_rank(MPI_COMM_WORLD, &ranks->own));
    check(MPI_Comm_size(MPI_COMM_WORLD, &ranks->count));
    ranks->transport = &transport;
    state.counts = resize(NULL, 2 * (size_t)ranks->count * sizeof *state.counts);
}

static void finish(void)
{
    MPI_Finalize();
    free(state.requests);
    free(state.scratch);
    free(state.counts);
}

static void abort_all(int status)
{
    MPI_Abort(MPI_COMM_WORLD, status);
}

static double waited(void)
{
    return state.waited;
}

const tl_mpi tl_mpi_module = {.talus_version = PACKAGE_VERSION,
#if defined OPEN_MPI && defined TL_NO_SLURM_PMI
                              .needs_pmix = true,
#endif
                              .library = library,
                              .start = start,
                              .finish = finish,
                              .abort = abort_all,
                              .waited = waited};
