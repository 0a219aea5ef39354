#include <stdlib.h>
#include <string.h>

#include "support/suite.h"
#include "view/export/print.h"

static const char *printed(double value, int digits)
{
    static char text[64];
    FILE *out = fmemopen(text, sizeof text, "w");
    tl_print_rounded(out, value, digits);
    fclose(out);
    return text;
}

TEST(nine_digits_give_back_every_float)
{
    for (uint32_t i = 0; i < 20000; i++) {
        const uint32_t bits = i * 2654435761U;
        float value = 0;
        memcpy(&value, &bits, sizeof value);
        if (!isnan(value) && strtof(printed(value, TL_FLOAT_DIGITS), NULL) != value) {
            ck_abort_msg("%.9g became %s", (double)value, printed(value, TL_FLOAT_DIGITS));
        }
    }
}

TEST(numbers_are_printed_without_spare_zeros)
{
    ck_assert_str_eq(printed(0, 7), "0");
    ck_assert_str_eq(printed(-0.05, 7), "-0.05");
    ck_assert_str_eq(printed(100, 7), "100");
    ck_assert_str_eq(printed(0.99999999, 7), "1");
    ck_assert_str_eq(printed(10000.000000125, 14), "10000.000000125");
    ck_assert_str_eq(printed(-NAN, 7), "nan");
}
