/* A stable radix sort, for orders that must not depend on the C library. */
#ifndef TALUS_BASE_SORT_H
#define TALUS_BASE_SORT_H

#include <stddef.h>
#include <stdint.h>

/* Sorts `keys` rising and moves `items` along with them. */
void tl_sort_keyed(uint64_t *keys, uint32_t *items, size_t count);

/* The first of rising keys that is not below `key`, or `count`. */
size_t tl_sort_find(const uint64_t *keys, size_t count, uint64_t key);

/* A key that sorts as `value` does. */
uint64_t tl_sort_key(double value);

#endif
