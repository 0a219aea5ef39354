/* An exact sum of doubles, which no order of its terms can change: a fixed-point number wide
 * enough for every double (Kulisch's accumulator), so it needs no scale. A zeroed sum is 0. */
#ifndef TALUS_BASE_SUM_H
#define TALUS_BASE_SUM_H

#include <stdint.h>
#include <string.h>

enum {
    TL_SUM_LIMBS = 68 /* the last counts the terms that are not finite */
};

typedef struct tl_sum {
    int64_t limbs[TL_SUM_LIMBS]; /* limb i counts units of 2^(32 i - 1075) */
} tl_sum;

/* Takes up to 2³¹ terms. One that is not finite makes the sum infinite. */
static inline void tl_sum_add(tl_sum *sum, double term)
{
    uint64_t bits = 0;
    memcpy(&bits, &term, sizeof bits);
    const uint64_t exponent = bits >> 52 & 0x7ff;
    if (exponent == 0x7ff) {
        sum->limbs[TL_SUM_LIMBS - 1]++;
        return;
    }
    const uint64_t fraction = bits & ((UINT64_C(1) << 52) - 1);
    const uint64_t digits = exponent > 0 ? fraction | UINT64_C(1) << 52 : fraction << 1;
    const uint64_t shift = exponent % 32;
    const uint64_t upper = digits >> (32 - shift);
    const int64_t sign = 1 - 2 * (int64_t)(bits >> 63);
    int64_t *limbs = sum->limbs + exponent / 32;
    limbs[0] += sign * (int64_t)(digits << shift & UINT32_MAX);
    limbs[1] += sign * (int64_t)(upper & UINT32_MAX);
    limbs[2] += sign * (int64_t)(upper >> 32);
}

void tl_sum_merge(tl_sum *sum, const tl_sum *other);

/* The sum, to within a few units in the last place. */
double tl_sum_value(const tl_sum *sum);

#endif
