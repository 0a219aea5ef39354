/* Who collides with whom. A layer is a bit. */
#ifndef TALUS_MODEL_FILTER_H
#define TALUS_MODEL_FILTER_H

#include <stdbool.h>
#include <stdint.h>

enum {
    TL_MOST_FILTER_LAYERS = 64
};

typedef struct tl_filter {
    uint64_t mask, category, exclusion, intersection;
    int64_t group;
    uint64_t physical; /* a field acts on the things that share a layer here */
} tl_filter;

#define TL_FILTER_DEFAULT ((tl_filter){UINT64_MAX, 1, 0, UINT64_MAX, 0, UINT64_MAX})

static inline bool tl_filters_collide(const tl_filter *a, const tl_filter *b)
{
    if ((a->exclusion & b->exclusion) != 0) {
        return false;
    }
    if (a->group != 0 && a->group == b->group) {
        return a->group > 0;
    }
    return (a->category & b->mask) != 0 && (b->category & a->mask) != 0;
}

#endif
