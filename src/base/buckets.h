/* A stable counting sort, in three stages over `starts`, which holds two more zeros than there are
 * buckets: count every item, open the buckets, then place every item. After that, bucket n has the
 * places from starts[n] up to starts[n + 1]. */
#ifndef TALUS_BASE_BUCKETS_H
#define TALUS_BASE_BUCKETS_H

#include <stddef.h>
#include <stdint.h>

static inline void tl_buckets_count(uint32_t *starts, size_t bucket)
{
    starts[bucket + 2]++;
}

/* Leaves the number of items in starts[bucket_count + 1]. */
static inline void tl_buckets_open(uint32_t *starts, size_t bucket_count)
{
    for (size_t bucket = 0; bucket < bucket_count; bucket++) {
        starts[bucket + 2] += starts[bucket + 1];
    }
}

static inline uint32_t tl_buckets_place(uint32_t *starts, size_t bucket)
{
    return starts[bucket + 1]++;
}

#endif
