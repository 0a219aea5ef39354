/* A queue that gives its least key first. A zeroed heap is empty; free its keys when done. */
#ifndef TALUS_BASE_HEAP_H
#define TALUS_BASE_HEAP_H

#include <stddef.h>
#include <stdint.h>

typedef struct tl_heap {
    uint64_t *keys;
    size_t count, capacity;
} tl_heap;

void tl_heap_add(tl_heap *heap, uint64_t key);

/* The heap must not be empty. */
uint64_t tl_heap_take(tl_heap *heap);

#endif
