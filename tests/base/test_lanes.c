#include <string.h>

#include "base/lanes_kernel.h"
#include "support/suite.h"

TEST(lanes_give_the_bits_of_scalar_code_on_each_instruction_set)
{
    for (tl_simd simd = 0; simd < TL_SIMD_COUNT; simd++) {
        if (tl_simd_available(simd)) {
            const char *fault = TL_VARIANT_FOR(lanes_fault, simd)();
            ck_assert_msg(fault == NULL, "%s on %s", fault, tl_simd_name(simd));
        }
    }
}

TEST(an_instruction_set_is_chosen_only_if_the_machine_has_it)
{
    tl_simd chosen = TL_SIMD_COUNT;
    tl_simd widest = TL_SIMD_BASELINE;
    tl_error error;
    for (tl_simd simd = 0; simd < TL_SIMD_COUNT; simd++) {
        const tl_status status = tl_simd_choose(tl_simd_name(simd), &chosen, &error);
        ck_assert(tl_simd_available(simd) ? status == TL_OK && chosen == simd
                                          : status == TL_BAD_INPUT);
        widest = status == TL_OK ? simd : widest;
    }
    ck_assert(tl_simd_choose(NULL, &chosen, &error) == TL_OK && chosen == widest);
    ck_assert(tl_simd_choose("", &chosen, &error) == TL_OK && chosen == widest);
    ck_assert_int_eq(tl_simd_choose("mmx", &chosen, &error), TL_BAD_INPUT);
    ck_assert_ptr_nonnull(strstr(error.message, "mmx"));
}
