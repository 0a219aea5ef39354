#include <float.h>

#include "base/dice.h"
#include "base/memory.h"
#include "base/sum.h"
#include "support/suite.h"

enum {
    TERMS = 2000
};

static double sum_of(const double *terms, size_t count)
{
    tl_sum sum = {0};
    for (size_t i = 0; i < count; i++) {
        tl_sum_add(&sum, terms[i]);
    }
    return tl_sum_value(&sum);
}

static double roll_term(dice *die, int least, int most)
{
    const double digits = roll(die, -1, 1);
    return ldexp(digits, (int)roll(die, least, most));
}

TEST(one_term_of_any_size_is_its_own_sum)
{
    dice die = {1, 0};
    int wrong = 0;
    for (int exponent = -1074; exponent <= 1023; exponent++) {
        const double term = ldexp(roll(&die, -1, 1), exponent);
        wrong += sum_of(&term, 1) != term;
    }
    ck_assert_int_eq(wrong, 0);
    ck_assert(sum_of(NULL, 0) == 0);
}

TEST(no_order_or_grouping_of_the_terms_changes_a_sum)
{
    dice die = {2, 0};
    double terms[TERMS];
    uint32_t order[TERMS];
    for (size_t i = 0; i < TERMS; i++) {
        terms[i] = roll_term(&die, -40, 40);
    }
    for (int trial = 0; trial < 20; trial++) {
        tl_sum parts[3] = {0};
        roll_order(&die, order, TERMS);
        for (size_t i = 0; i < TERMS; i++) {
            tl_sum_add(&parts[roll_below(&die, 3)], terms[order[i]]);
        }
        tl_sum_merge(&parts[0], &parts[1]);
        tl_sum_merge(&parts[0], &parts[2]);
        ck_assert(tl_sum_value(&parts[0]) == sum_of(terms, TERMS));
    }
}

TEST(huge_terms_that_cancel_leave_the_least_one_whole)
{
    dice die = {3, 0};
    double terms[TERMS + 1];
    for (size_t i = 0; i < TERMS / 2; i++) {
        terms[i] = roll_term(&die, -1000, 1023);
        terms[TERMS - i] = -terms[i];
    }
    terms[TERMS / 2] = -DBL_TRUE_MIN;
    ck_assert(sum_of(terms, TL_COUNT(terms)) == -DBL_TRUE_MIN);
}

TEST(a_sum_of_whole_numbers_is_that_of_integers)
{
    dice die = {4, 0};
    tl_sum sum = {0};
    int64_t right = 0;
    int wrong = 0;
    for (size_t i = 0; i < TERMS; i++) {
        const int64_t term = (int64_t)roll_term(&die, 0, 44);
        tl_sum_add(&sum, (double)term);
        right += term;
        wrong += tl_sum_value(&sum) != (double)right;
    }
    ck_assert_int_eq(wrong, 0);
}

TEST(no_other_term_hides_one_that_is_not_finite)
{
    static const double pairs[][2] = {{INFINITY, 1},
                                      {INFINITY, -DBL_MAX},
                                      {INFINITY, -INFINITY},
                                      {NAN, -NAN},
                                      {-INFINITY, 1e308}};
    for (size_t i = 0; i < TL_COUNT(pairs); i++) {
        ck_assert_msg(isinf(sum_of(pairs[i], 2)), "%g + %g", pairs[i][0], pairs[i][1]);
    }
}
