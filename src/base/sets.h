/* Disjoint sets of places. Each place starts as its own parent. A set's root is its least place, so
 * the result does not depend on the order of the joins. */
#ifndef TALUS_BASE_SETS_H
#define TALUS_BASE_SETS_H

#include <stddef.h>
#include <stdint.h>

static inline uint32_t tl_sets_root(uint32_t *parents, size_t place)
{
    while (parents[place] != place) {
        parents[place] = parents[parents[place]];
        place = parents[place];
    }
    return (uint32_t)place;
}

static inline void tl_sets_join(uint32_t *parents, size_t one, size_t other)
{
    const uint32_t a = tl_sets_root(parents, one);
    const uint32_t b = tl_sets_root(parents, other);
    parents[a > b ? a : b] = a > b ? b : a;
}

/* Replaces each place's parent by the number of its set, and returns how many there are. */
static inline size_t tl_sets_number(uint32_t *parents, size_t count)
{
    uint32_t sets = 0;
    for (size_t place = 0; place < count; place++) {
        parents[place] = parents[place] == place ? sets++ : parents[parents[place]];
    }
    return sets;
}

#endif
