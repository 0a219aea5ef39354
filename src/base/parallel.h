/* The one parallel loop. Its threads take items as they come free, so a loop's result must not
 * depend on which thread runs an item, or when. */
#ifndef TALUS_BASE_PARALLEL_H
#define TALUS_BASE_PARALLEL_H

#include <stddef.h>

enum {
    TL_MOST_THREADS = 1024
};

typedef struct tl_pool tl_pool;

/* `worker` is below tl_pool_size, and no two running items share one: it picks scratch memory. */
typedef void tl_task(void *context, size_t item, int worker);

/* A pool of `threads`, the caller's included. The others start when a loop first needs them. */
tl_pool *tl_pool_create(int threads);
void tl_pool_destroy(tl_pool *pool);

/* A NULL pool is the calling thread alone. */
int tl_pool_size(const tl_pool *pool);

/* The item of a loop on which the worker `index` starts; `count` for the one after the last. Its
 * share ends at the next one's start. Others may take from it, so this only helps to lay out data.
 */
size_t tl_pool_share(const tl_pool *pool, size_t count, int index);

/* Runs `task` for each item below `count` and returns when all are done. Loops do not nest. */
void tl_parallel_for(tl_pool *pool, size_t count, tl_task *task, void *context);

#endif
