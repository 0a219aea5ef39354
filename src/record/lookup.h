/* A hash table from runs of bytes to numbers. It keeps copies of its keys. A zeroed one is empty.
 */
#ifndef TALUS_RECORD_LOOKUP_H
#define TALUS_RECORD_LOOKUP_H

#include <stdbool.h>
#include <stddef.h>

#include "base/memory.h"

typedef struct tl_lookup {
    struct tl_lookup_slot *slots;
    size_t capacity;
    size_t count;
    tl_arena keys;
} tl_lookup;

bool tl_lookup_find(const tl_lookup *lookup, const void *key, size_t length, size_t *value);

/* Returns the key's number, which is `value` if the key is new. */
size_t tl_lookup_add(tl_lookup *lookup, const void *key, size_t length, size_t value);

void tl_lookup_free(tl_lookup *lookup);

#endif
