#include "base/sum.h"

#include <math.h>

void tl_sum_merge(tl_sum *sum, const tl_sum *other)
{
    for (int i = 0; i < TL_SUM_LIMBS; i++) {
        sum->limbs[i] += other->limbs[i];
    }
}

double tl_sum_value(const tl_sum *sum)
{
    if (sum->limbs[TL_SUM_LIMBS - 1] != 0) {
        return HUGE_VAL;
    }
    /* Carrying leaves each digit within 2³¹ of zero, so the highest one has the sum's sign and
     * the rest cannot cancel it. ldexp is exact. */
    const int64_t base = INT64_C(1) << 32;
    double value = 0;
    int64_t carry = 0;
    for (int i = 0; i < TL_SUM_LIMBS; i++) {
        const int64_t limb = sum->limbs[i] + carry;
        const int64_t digit = ((limb + base / 2) & (base - 1)) - base / 2;
        carry = (limb - digit) / base;
        if (digit != 0) {
            value += ldexp((double)digit, 32 * i - 1075);
        }
    }
    return value;
}
