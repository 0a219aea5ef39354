#include "support/crew.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

/* What a rank shows the others in a call. */
typedef struct call {
    const char *name;
    size_t agreed; /* an argument that all must give alike */
    const void *bytes;
    size_t count;
} call;

typedef struct crew {
    pthread_barrier_t barrier;
    call calls[MOST_IN_A_CREW];
    void (*work)(tl_ranks *ranks, void *context);
    void *context;
} crew;

static void require(bool sound, const tl_ranks *ranks, const char *what)
{
    if (!sound) {
        fprintf(stderr, "rank %d is out of step in %s\n", ranks->own, what);
        abort();
    }
}

static void leave(const tl_ranks *ranks)
{
    pthread_barrier_wait(&((crew *)ranks->context)->barrier);
}

/* Returns the calls of all. */
static const call *enter(const tl_ranks *ranks, call own)
{
    crew *all = ranks->context;
    all->calls[ranks->own] = own;
    leave(ranks);
    require(own.name == all->calls[0].name && own.agreed == all->calls[0].agreed, ranks, own.name);
    return all->calls;
}

static void copy(void *to, const void *from, size_t size)
{
    if (size > 0) {
        memcpy(to, from, size);
    }
}

static void reduce(tl_ranks *ranks, tl_reduction how, int64_t *values, size_t count)
{
    const call *calls = enter(ranks, (call){"reduce", 2 * count + how, values, 0});
    int64_t *results = tl_resize(NULL, count, sizeof *results);
    copy(results, calls[0].bytes, count * sizeof *results);
    for (int rank = 1; rank < ranks->count; rank++) {
        const int64_t *other = calls[rank].bytes;
        for (size_t i = 0; i < count; i++) {
            const int64_t sum = (int64_t)((uint64_t)results[i] + (uint64_t)other[i]);
            results[i] = how == TL_REDUCE_SUM ? sum : other[i] > results[i] ? other[i] : results[i];
        }
    }
    leave(ranks);
    copy(values, results, count * sizeof *results);
    free(results);
}

static void broadcast(tl_ranks *ranks, int from, void *bytes, size_t size)
{
    const call *calls = enter(ranks, (call){"broadcast", size, bytes, 0});
    copy(bytes, calls[from].bytes, from != ranks->own ? size : 0);
    leave(ranks);
}

static void gather(tl_ranks *ranks, const void *own, void *all, const uint64_t *sizes)
{
    const call *calls = enter(ranks, (call){"gather", 0, own, 0});
    char *next = all;
    for (int rank = 0; rank < ranks->count; next += sizes[rank++]) {
        copy(next, calls[rank].bytes, sizes[rank]);
    }
    leave(ranks);
}

static void transpose(tl_ranks *ranks, const uint64_t *to, uint64_t *from)
{
    const call *calls = enter(ranks, (call){"transpose", 0, to, 0});
    for (int rank = 0; rank < ranks->count; rank++) {
        from[rank] = ((const uint64_t *)calls[rank].bytes)[ranks->own];
    }
    leave(ranks);
}

static void trade(tl_ranks *ranks, const tl_message *sends, size_t send_count,
                  const tl_message *receipts, size_t receipt_count)
{
    const call *calls = enter(ranks, (call){"trade", 0, sends, send_count});
    size_t taken = 0;
    for (int rank = 0; rank < ranks->count; rank++) {
        for (size_t n = 0; n < calls[rank].count; n++) {
            const tl_message *sent = (const tl_message *)calls[rank].bytes + n;
            if (sent->rank == ranks->own) {
                require(taken < receipt_count && receipts[taken].rank == rank &&
                            receipts[taken].size == sent->size,
                        ranks, "what it was sent");
                copy(receipts[taken++].bytes, sent->bytes, sent->size);
            }
        }
    }
    require(taken == receipt_count, ranks, "what it awaits");
    leave(ranks);
}

static void *run_rank(void *context)
{
    tl_ranks *ranks = context;
    const crew *all = ranks->context;
    all->work(ranks, all->context);
    enter(ranks, (call){"the end", 0, NULL, 0});
    return NULL;
}

void crew_run(int count, void (*work)(tl_ranks *ranks, void *context), void *context)
{
    static const tl_transport transport = {reduce, broadcast, gather, transpose, trade};
    if (count == 1) {
        work(NULL, context);
        return;
    }
    crew all = {.work = work, .context = context};
    tl_ranks ranks[MOST_IN_A_CREW];
    pthread_t threads[MOST_IN_A_CREW];
    pthread_barrier_init(&all.barrier, NULL, (unsigned)count);
    for (int rank = 0; rank < count; rank++) {
        ranks[rank] = (tl_ranks){rank, count, &transport, .context = &all};
        require(pthread_create(&threads[rank], NULL, run_rank, &ranks[rank]) == 0, ranks,
                "starting");
    }
    for (int rank = 0; rank < count; rank++) {
        pthread_join(threads[rank], NULL);
    }
    pthread_barrier_destroy(&all.barrier);
}
