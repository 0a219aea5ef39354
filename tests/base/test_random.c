#include <math.h>

#include "base/random.h"
#include "support/suite.h"

enum {
    SIDE = 16,
    BINS = SIDE * SIDE,
    DRAWS = 100 * BINS
};

/* Pairs of draws that lie these steps apart in key and index must fill a square evenly: chi-squared
 * has the mean BINS - 1 and twice that variance. */
static void check_pairs(uint64_t key_step, uint64_t index_step)
{
    int counts[BINS] = {0};
    int outside = 0;
    for (uint64_t i = 0; i < 2 * (uint64_t)DRAWS; i += 2) {
        const double a = tl_random_unit(i * key_step, i * index_step);
        const double b = tl_random_unit((i + 1) * key_step, (i + 1) * index_step);
        outside += !(a >= 0 && a < 1);
        counts[((int)(a * SIDE) * SIDE + (int)(b * SIDE)) % BINS]++;
    }
    const double expected = (double)DRAWS / BINS;
    double chi_squared = 0;
    for (int bin = 0; bin < BINS; bin++) {
        chi_squared += (counts[bin] - expected) * (counts[bin] - expected) / expected;
    }
    ck_assert_int_eq(outside, 0);
    ck_assert_double_eq_tol(chi_squared, BINS - 1, 4 * sqrt(2 * (BINS - 1)));
}

TEST(draws_are_uniform_and_independent_along_indices_and_keys)
{
    check_pairs(0, 1);
    check_pairs(1, 0);
    check_pairs(1, 1);
    check_pairs(0, UINT64_C(1) << 40);
}

TEST(a_draw_depends_on_its_key_and_index_and_on_no_earlier_draw)
{
    const double first = tl_random_unit(3, 5);
    ck_assert(tl_random_unit(5, 3) != first && tl_random_unit(3, 6) != first);
    ck_assert(tl_random_unit(3, 5) == first);
}

/* The first two outputs of SplitMix64 from the seed 0. */
TEST(mixing_is_that_of_splitmix64)
{
    ck_assert_uint_eq(tl_mix(0x9e3779b97f4a7c15U), 0xe220a8397b1dcdafU);
    ck_assert_uint_eq(tl_mix(2 * 0x9e3779b97f4a7c15U), 0x6e789e6aa1b965f4U);
}

TEST(each_bit_of_a_key_or_value_flips_half_the_bits_of_their_mix)
{
    for (int bit = 0; bit < 64; bit++) {
        const uint64_t flip = UINT64_C(1) << bit;
        int by_key = 0;
        int by_value = 0;
        for (uint64_t i = 0; i < 256; i++) {
            by_key += __builtin_popcountll(tl_mix_in(i, 9) ^ tl_mix_in(i ^ flip, 9));
            by_value += __builtin_popcountll(tl_mix_in(9, i) ^ tl_mix_in(9, i ^ flip));
        }
        ck_assert_double_eq_tol(by_key / 256.0, 32, 2);
        ck_assert_double_eq_tol(by_value / 256.0, 32, 2);
    }
}

TEST(a_key_tells_where_one_text_ends_and_the_next_begins)
{
    ck_assert_uint_ne(tl_mix_in_text(tl_mix_in_text(0, "ab"), "c"),
                      tl_mix_in_text(tl_mix_in_text(0, "a"), "bc"));
}
