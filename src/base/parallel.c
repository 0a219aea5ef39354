/* A loop ends when its items are done, not when every thread has shown up, and an idle thread
 * spins only briefly before it sleeps. So a run stays fast on a machine with more threads than
 * cores. Each thread starts on its own share of the items, which keeps their data in its cache
 * from loop to loop, and then takes from the others' shares. */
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

struct tl_pool {
    int size;
    int started; /* threads running, the caller's included; 0 before the first loop */
    worker *workers;
    tl_task *task;
    void *context;
    _Atomic size_t unfinished;
    _Atomic size_t loop; /* counts the loops begun */
    _Atomic int sleepers;
    _Atomic bool closing;
    pthread_mutex_t mutex;
    pthread_cond_t changed;
};

static void relax(void)
{
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

/* Waits until `*value` equals `other`, or until it no longer does. */
static void await(tl_pool *pool, _Atomic size_t *value, size_t other, bool equal)
{
    for (int i = 0; i < SPINS + YIELDS; i++) {
        if ((atomic_load(value) == other) == equal) {
            return;
        }
        if (i < SPINS) {
            relax();
        } else {
            sched_yield();
        }
    }
    pthread_mutex_lock(&pool->mutex);
    atomic_fetch_add(&pool->sleepers, 1);
    while ((atomic_load(value) == other) != equal) {
        pthread_cond_wait(&pool->changed, &pool->mutex);
    }
    atomic_fetch_sub(&pool->sleepers, 1);
    pthread_mutex_unlock(&pool->mutex);
}

static void wake_sleepers(tl_pool *pool)
{
    if (atomic_load(&pool->sleepers) > 0) {
        pthread_mutex_lock(&pool->mutex);
        pthread_cond_broadcast(&pool->changed);
        pthread_mutex_unlock(&pool->mutex);
    }
}

/* An owner takes from the front of its share, and others from the back. */
static bool take(worker *owner, bool front, size_t *item)
{
    uint64_t share = atomic_load(&owner->share);
    while ((uint32_t)share < share >> 32) {
        const uint64_t rest = front ? share + 1 : share - (UINT64_C(1) << 32);
        if (atomic_compare_exchange_weak(&owner->share, &share, rest)) {
            *item = front ? (uint32_t)share : rest >> 32;
            return true;
        }
    }
    return false;
}

static void work(tl_pool *pool, int index)
{
    size_t done = 0;
    size_t item = 0;
    for (int i = 0; i < pool->size; i++) {
        while (take(&pool->workers[(index + i) % pool->size], i == 0, &item)) {
            pool->task(pool->context, item, index);
            done++;
        }
    }
    if (done > 0 && atomic_fetch_sub(&pool->unfinished, done) == done) {
        wake_sleepers(pool);
    }
}

static void *serve(void *argument)
{
    const worker *self = argument;
    tl_pool *pool = self->pool;
    for (size_t seen = 0;;) {
        await(pool, &pool->loop, seen, false);
        seen = atomic_load(&pool->loop);
        if (atomic_load(&pool->closing)) {
            return NULL;
        }
        work(pool, self->index);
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
    pthread_cond_init(&pool->changed, NULL);
    return pool;
}

void tl_pool_destroy(tl_pool *pool)
{
    if (pool == NULL) {
        return;
    }
    atomic_store(&pool->closing, true);
    atomic_fetch_add(&pool->loop, 1);
    wake_sleepers(pool);
    for (int i = 1; i < pool->started; i++) {
        pthread_join(pool->workers[i].thread, NULL);
    }
    pthread_mutex_destroy(&pool->mutex);
    pthread_cond_destroy(&pool->changed);
    free(pool->workers);
    free(pool);
}

int tl_pool_size(const tl_pool *pool)
{
    return pool != NULL ? pool->size : 1;
}

void tl_parallel_for(tl_pool *pool, size_t count, tl_task *task, void *context)
{
    if (tl_pool_size(pool) == 1 || count <= 1) {
        for (size_t item = 0; item < count; item++) {
            task(context, item, 0);
        }
        return;
    }
    assert(count <= UINT32_MAX && atomic_load(&pool->unfinished) == 0);
    if (pool->started == 0) {
        start_threads(pool);
    }
    pool->task = task;
    pool->context = context;
    atomic_store(&pool->unfinished, count);
    const uint64_t size = (uint64_t)pool->size;
    for (uint64_t i = 0; i < size; i++) {
        atomic_store(&pool->workers[i].share, count * i / size | count * (i + 1) / size << 32);
    }
    atomic_fetch_add(&pool->loop, 1);
    wake_sleepers(pool);
    work(pool, 0);
    await(pool, &pool->unfinished, 0, true);
}
