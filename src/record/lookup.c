#include "record/lookup.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

struct tl_lookup_slot {
    const char *key; /* NULL if the slot is free */
    size_t length;
    size_t value;
};

/* The slot that holds the key, or the free one where it belongs. */
static struct tl_lookup_slot *slot_of(const tl_lookup *lookup, const void *key, size_t length)
{
    for (size_t i = (size_t)XXH3_64bits(key, length);; i++) {
        struct tl_lookup_slot *slot = &lookup->slots[i & (lookup->capacity - 1)];
        if (slot->key == NULL || (slot->length == length && memcmp(slot->key, key, length) == 0)) {
            return slot;
        }
    }
}

static void grow(tl_lookup *lookup)
{
    struct tl_lookup_slot *old = lookup->slots;
    const size_t old_capacity = lookup->capacity;
    lookup->capacity = old_capacity > 0 ? 2 * old_capacity : 64;
    lookup->slots = tl_allocate(lookup->capacity, sizeof *old);
    for (size_t i = 0; i < old_capacity; i++) {
        if (old[i].key != NULL) {
            *slot_of(lookup, old[i].key, old[i].length) = old[i];
        }
    }
    free(old);
}

bool tl_lookup_find(const tl_lookup *lookup, const void *key, size_t length, size_t *value)
{
    if (lookup->count == 0) {
        return false;
    }
    const struct tl_lookup_slot *slot = slot_of(lookup, key, length);
    *value = slot->value;
    return slot->key != NULL;
}

size_t tl_lookup_add(tl_lookup *lookup, const void *key, size_t length, size_t value)
{
    if (2 * lookup->count >= lookup->capacity) {
        grow(lookup);
    }
    struct tl_lookup_slot *slot = slot_of(lookup, key, length);
    if (slot->key == NULL) {
        *slot = (struct tl_lookup_slot){tl_arena_copy(&lookup->keys, key, length), length, value};
        lookup->count++;
    }
    return slot->value;
}

void tl_lookup_free(tl_lookup *lookup)
{
    free(lookup->slots);
    tl_arena_free(&lookup->keys);
    *lookup = (tl_lookup){0};
}
