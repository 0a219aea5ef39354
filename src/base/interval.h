/* Where a value lies among rising numbers, such as the times of keys or frames. */
#ifndef TALUS_BASE_INTERVAL_H
#define TALUS_BASE_INTERVAL_H

#include <stddef.h>

/* The last of `count` numbers that is not above `value`, or else the first. To find an interval
 * with both its ends, leave the last number out. */
static inline size_t tl_interval_find(const double *numbers, size_t count, double value)
{
    size_t low = 0;
    for (size_t high = count; high - low > 1;) {
        const size_t middle = low + (high - low) / 2;
        *(numbers[middle] <= value ? &low : &high) = middle;
    }
    return low;
}

#endif
