/* A loop ends when its items are done, not when every thread has shown up, and an idle thread
 * spins only briefly before it sleeps. So a run stays fast on a machine with more threads than
 * cores. Each thread starts on its own share of the items, which keeps their data in its cache
 * from loop to loop, and then takes from the others' shares.
 *
 * A loop may last only microseconds, and a cache line can take a quarter of one to reach another
 * core. So starting and ending a loop moves as few lines as it can, one after the other. */
#include "base/parallel.h"

#include <assert.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

#include "base/memory.h"

enum {
    SPINS = 200,  /* a few microseconds: the gap between two passes of a substep */
    YIELDS = 400, /* then offer the core to others for a while, before sleeping */
    CACHE_LINE = 64
};

typedef struct worker {
    _Atomic uint64_t
        share; /* items not yet taken: the first in the low half, the end in the high */
    tl_pool *pool;
    pthread_t thread;
    int index;
    char padding[CACHE_LINE]; /* keeps shares on separate cache lines */
} worker;

/* A rising count that threads wait on, away from the cache lines before it. */
typedef struct counter {
    char before[CACHE_LINE];
    pthread_cond_t changed;
    _Atomic size_t value;
    _Atomic int sleepers;
} counter;

struct tl_pool {
    int size;
    int started; /* threads running, the caller's included; 0 before the first loop */
    worker *workers;
    _Atomic bool closing;
    pthread_mutex_t mutex;
    counter loops; /* begun */
    tl_task *task;
    void *_Atomic context;
    counter helped; /* items that threads other than the caller's have done, in all loops */
    char after[CACHE_LINE];
    bool running;
    size_t handed_over; /* what `helped` is when the loop is over */
};

static void relax(void)
{
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

/* Waits until the count equals `other`, or until it no longer does. */
static void await(tl_pool *pool, counter *count, size_t other, bool equal)
{
    for (int i = 0; i < SPINS + YIELDS; i++) {
        if ((atomic_load(&count->value) == other) == equal) {
            return;
        }
        if (i < SPINS) {
            relax();
        } else {
            sched_yield();
        }
    }
    pthread_mutex_lock(&pool->mutex);
    atomic_fetch_add(&count->sleepers, 1);
    while ((atomic_load(&count->value) == other) != equal) {
        pthread_cond_wait(&count->changed, &pool->mutex);
    }
    atomic_fetch_sub(&count->sleepers, 1);
    pthread_mutex_unlock(&pool->mutex);
}

static void advance(tl_pool *pool, counter *count, size_t by)
{
    atomic_fetch_add(&count->value, by);
    if (atomic_load(&count->sleepers) > 0) {
        pthread_mutex_lock(&pool->mutex);
        pthread_cond_broadcast(&count->changed);
        pthread_mutex_unlock(&pool->mutex);
    }
}

/* An owner takes from the front of its share, and others from the back. The owner guesses what is
 * left: reading it first would fetch the cache line twice, to read and then to write. */
static bool take(worker *owner, bool front, size_t *item)
{
    uint64_t share = front ? UINT64_C(1) << 32 : atomic_load(&owner->share);
    while ((uint32_t)share < share >> 32) {
        const uint64_t rest = front ? share + 1 : share - (UINT64_C(1) << 32);
        if (atomic_compare_exchange_weak(&owner->share, &share, rest)) {
            *item = front ? (uint32_t)share : rest >> 32;
            return true;
        }
    }
    return false;
}

/* Returns how many items it did, of the share that is `offset` after its own. */
static size_t work(tl_pool *pool, int index, int offset)
{
    worker *owner = &pool->workers[(index + offset) % pool->size];
    size_t done = 0;
    for (size_t item = 0; take(owner, offset == 0, &item); done++) {
        pool->task(atomic_load(&pool->context), item, index);
    }
    return done;
}

static void *serve(void *argument)
{
    const worker *self = argument;
    tl_pool *pool = self->pool;
    const int index = self->index;
    for (size_t seen = 0;;) {
        await(pool, &pool->loops, seen, false);
        seen = atomic_load(&pool->loops.value);
        if (atomic_load(&pool->closing)) {
            return NULL;
        }
        __builtin_prefetch(atomic_load(&pool->context));
        for (int offset = 0; offset < pool->size; offset++) {
            const size_t done = work(pool, index, offset);
            if (done > 0) {
                advance(pool, &pool->helped, done);
            }
        }
    }
}

/* Signals stay with the caller's thread. If the system refuses a thread, the rest do its share. */
static void start_threads(tl_pool *pool)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    for (pool->started = 1; pool->started < pool->size; pool->started++) {
        worker *next = &pool->workers[pool->started];
        next->pool = pool;
        next->index = pool->started;
        if (pthread_create(&next->thread, NULL, serve, next) != 0) {
            break;
        }
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

tl_pool *tl_pool_create(int threads)
{
    assert(threads >= 1 && threads <= TL_MOST_THREADS);
    tl_pool *pool = tl_allocate(1, sizeof *pool);
    pool->size = threads;
    pool->workers = tl_allocate((size_t)threads, sizeof *pool->workers);
    pthread_mutex_init(&pool->mutex, NULL);
    pthread_cond_init(&pool->loops.changed, NULL);
    pthread_cond_init(&pool->helped.changed, NULL);
    return pool;
}

void tl_pool_destroy(tl_pool *pool)
{
    if (pool == NULL) {
        return;
    }
    atomic_store(&pool->closing, true);
    advance(pool, &pool->loops, 1);
    for (int i = 1; i < pool->started; i++) {
        pthread_join(pool->workers[i].thread, NULL);
    }
    pthread_mutex_destroy(&pool->mutex);
    pthread_cond_destroy(&pool->loops.changed);
    pthread_cond_destroy(&pool->helped.changed);
    free(pool->workers);
    free(pool);
}

int tl_pool_size(const tl_pool *pool)
{
    return pool != NULL ? pool->size : 1;
}

/* Rounding favours the caller, who starts first. */
size_t tl_pool_share(const tl_pool *pool, size_t count, int index)
{
    const uint64_t size = (uint64_t)tl_pool_size(pool);
    return (size_t)((count * (uint64_t)index + size - 1) / size);
}

void tl_parallel_for(tl_pool *pool, size_t count, tl_task *task, void *context)
{
    if (tl_pool_size(pool) == 1 || count <= 1) {
        for (size_t item = 0; item < count; item++) {
            task(context, item, 0);
        }
        return;
    }
    assert(count <= UINT32_MAX && !pool->running);
    pool->running = true;
    if (pool->started == 0) {
        start_threads(pool);
    }
    pool->task = task;
    atomic_store_explicit(&pool->context, context, memory_order_relaxed);
    for (int i = 0; i < pool->size; i++) {
        const uint64_t first = tl_pool_share(pool, count, i);
        const uint64_t end = tl_pool_share(pool, count, i + 1);
        atomic_store_explicit(&pool->workers[i].share, first | end << 32, memory_order_release);
    }
    advance(pool, &pool->loops, 1);
    pool->handed_over += count - work(pool, 0, 0);
    for (int offset = 1;
         offset < pool->size && atomic_load(&pool->helped.value) != pool->handed_over; offset++) {
        pool->handed_over -= work(pool, 0, offset);
    }
    await(pool, &pool->helped, pool->handed_over, true);
    pool->running = false;
}
