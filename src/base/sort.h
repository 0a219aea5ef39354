/* A stable radix sort, for orders that must not depend on the C library. */
#ifndef TALUS_BASE_SORT_H
#define TALUS_BASE_SORT_H

#include <stddef.h>
#include <stdint.h>

/* Sorts `keys` rising and moves `items` along with them. */
void tl_sort_keyed(uint64_t *keys, uint32_t *items, size_t count);

/* A key that sorts as `value` does. */
uint64_t tl_sort_key(double value);

#endif
