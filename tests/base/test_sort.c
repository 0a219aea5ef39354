#include <float.h>

#include "base/dice.h"
#include "base/memory.h"
#include "base/sort.h"
#include "support/suite.h"

enum {
    MOST = 1000
};

/* Keys that differ only in the bits of `mask`. */
static void check_sort(dice *die, size_t count, uint64_t mask)
{
    uint64_t given[MOST];
    uint64_t keys[MOST];
    uint32_t items[MOST];
    for (size_t i = 0; i < count; i++) {
        given[i] = keys[i] = roll_bits(die) | ~mask;
        items[i] = (uint32_t)i;
    }
    tl_sort_keyed(keys, items, count);
    int wrong = 0;
    for (size_t i = 0; i < count; i++) {
        wrong += keys[i] != given[items[i]];
        wrong +=
            i > 0 && (keys[i - 1] == keys[i] ? items[i - 1] >= items[i] : keys[i - 1] > keys[i]);
    }
    ck_assert_msg(wrong == 0, "%zu keys, mask %llx", count, (unsigned long long)mask);
}

TEST(sorting_is_stable_whichever_bits_differ)
{
    static const size_t counts[] = {0, 1, 2, 3, 100, MOST};
    dice die = {1, 0};
    for (size_t i = 0; i < TL_COUNT(counts); i++) {
        check_sort(&die, counts[i], 0);
        check_sort(&die, counts[i], UINT64_MAX);
        for (int shift = 0; shift < 64; shift += 3) {
            check_sort(&die, counts[i], UINT64_C(0x603) << shift | 1);
        }
    }
}

TEST(the_key_of_a_double_rises_with_it)
{
    static const double rising[] = {-INFINITY, -DBL_MAX,     -2,      -1, -DBL_TRUE_MIN,
                                    0,         DBL_TRUE_MIN, DBL_MIN, 1,  1 + DBL_EPSILON,
                                    DBL_MAX,   INFINITY};
    for (size_t i = 1; i < TL_COUNT(rising); i++) {
        ck_assert_uint_lt(tl_sort_key(rising[i - 1]), tl_sort_key(rising[i]));
    }
}
