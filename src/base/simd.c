#include "base/simd.h"

#include <stddef.h>
#include <strings.h>

const char *tl_simd_name(tl_simd simd)
{
    static const char *const names[TL_SIMD_COUNT] = {"baseline", "avx2", "avx512", "neon"};
    return names[simd];
}

bool tl_simd_available(tl_simd simd)
{
    switch (simd) {
#if defined(__x86_64__)
    case TL_SIMD_AVX2:
        return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("popcnt");
    case TL_SIMD_AVX512:
        return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
               __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw");
#elif defined(__aarch64__)
    case TL_SIMD_NEON:
#endif
    case TL_SIMD_BASELINE:
        return true;
    default:
        return false;
    }
}

tl_status tl_simd_choose(const char *name, tl_simd *simd, tl_error *error)
{
    const bool fastest = name == NULL || name[0] == '\0';
    for (int i = TL_SIMD_COUNT - 1; i >= 0; i--) {
        *simd = (tl_simd)i;
        const bool named = !fastest && strcasecmp(name, tl_simd_name(*simd)) == 0;
        if ((fastest || named) && tl_simd_available(*simd)) {
            return TL_OK;
        }
        if (named) {
            return tl_fail(error, TL_BAD_INPUT, "TALUS_SIMD=%s: this machine does not have it",
                           name);
        }
    }
    return tl_fail(error, TL_BAD_INPUT, "TALUS_SIMD=%s: expected baseline, avx2, avx512 or neon",
                   name);
}
