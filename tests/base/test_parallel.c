#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <time.h>

#include "base/memory.h"
#include "base/parallel.h"
#include "support/suite.h"

enum {
    MOST_ITEMS = 1000,
    MOST_THREADS = 8
};

static const int thread_counts[] = {1, 2, 3, MOST_THREADS};

typedef struct tally {
    int threads;
    _Atomic int visits[MOST_ITEMS];
    _Atomic bool busy[MOST_THREADS];
    _Atomic int faults;
} tally;

static void visit(void *context, size_t item, int worker)
{
    tally *counts = context;
    if (worker < 0 || worker >= counts->threads || atomic_exchange(&counts->busy[worker], true)) {
        counts->faults++;
        return;
    }
    counts->visits[item]++;
    counts->busy[worker] = false;
}

static int miscounted(tl_pool *pool, size_t count)
{
    tally counts = {.threads = tl_pool_size(pool)};
    tl_parallel_for(pool, count, visit, &counts);
    for (size_t item = 0; item < MOST_ITEMS; item++) {
        counts.faults += counts.visits[item] != (item < count);
    }
    return counts.faults;
}

TEST(a_loop_runs_each_item_once_on_any_number_of_threads)
{
    ck_assert_int_eq(tl_pool_size(NULL), 1);
    ck_assert_int_eq(miscounted(NULL, MOST_ITEMS), 0);
    for (size_t i = 0; i < TL_COUNT(thread_counts); i++) {
        tl_pool *pool = tl_pool_create(thread_counts[i]);
        ck_assert_int_eq(tl_pool_size(pool), thread_counts[i]);
        int faults = miscounted(pool, MOST_ITEMS);
        for (size_t loop = 0; loop < 400; loop++) {
            faults += miscounted(pool, loop % 40);
        }
        ck_assert_int_eq(faults, 0);
        tl_pool_destroy(pool);
    }
}

TEST(shares_cover_a_loop_evenly_and_the_caller_has_the_largest)
{
    for (size_t i = 0; i < TL_COUNT(thread_counts); i++) {
        const int threads = thread_counts[i];
        tl_pool *pool = tl_pool_create(threads);
        for (size_t count = 0; count < 20; count++) {
            ck_assert_uint_eq(tl_pool_share(pool, count, 0), 0);
            ck_assert_uint_eq(tl_pool_share(pool, count, threads), count);
            const size_t largest = tl_pool_share(pool, count, 1);
            for (int worker = 1; worker < threads; worker++) {
                const size_t size =
                    tl_pool_share(pool, count, worker + 1) - tl_pool_share(pool, count, worker);
                ck_assert(size == largest || size + 1 == largest);
            }
        }
        tl_pool_destroy(pool);
    }
}

typedef struct meeting {
    pthread_barrier_t barrier;
    _Atomic unsigned workers; /* a bit each */
} meeting;

static void meet(void *context, size_t item, int worker)
{
    meeting *all = context;
    (void)item;
    pthread_barrier_wait(&all->barrier);
    all->workers |= 1U << worker;
}

/* No item ends until all have begun, so each needs a thread of its own. */
TEST(every_thread_takes_part_even_after_a_sleep)
{
    for (size_t i = 0; i < TL_COUNT(thread_counts); i++) {
        const unsigned threads = (unsigned)thread_counts[i];
        tl_pool *pool = tl_pool_create((int)threads);
        for (int loop = 0; loop < 3; loop++) {
            meeting all = {.workers = 0};
            pthread_barrier_init(&all.barrier, NULL, threads);
            tl_parallel_for(pool, threads, meet, &all);
            ck_assert_uint_eq(all.workers, (1U << threads) - 1);
            pthread_barrier_destroy(&all.barrier);
            nanosleep(&(struct timespec){0, 10000000}, NULL);
        }
        tl_pool_destroy(pool);
    }
}
