#include "base/heap.h"

#include "base/memory.h"

void tl_heap_add(tl_heap *heap, uint64_t key)
{
    heap->keys = tl_reserve(heap->keys, &heap->capacity, heap->count + 1, sizeof key);
    size_t at = heap->count++;
    for (; at > 0 && heap->keys[(at - 1) / 2] > key; at = (at - 1) / 2) {
        heap->keys[at] = heap->keys[(at - 1) / 2];
    }
    heap->keys[at] = key;
}

uint64_t tl_heap_take(tl_heap *heap)
{
    uint64_t *keys = heap->keys;
    const uint64_t least = keys[0];
    const uint64_t key = keys[--heap->count];
    size_t at = 0;
    for (size_t child = 1; child < heap->count; child = 2 * at + 1) {
        child += child + 1 < heap->count && keys[child + 1] < keys[child];
        if (keys[child] >= key) {
            break;
        }
        keys[at] = keys[child];
        at = child;
    }
    keys[at] = key;
    return least;
}
