/* Which instruction set the kernels run on. Every one gives the same bits. */
#ifndef TALUS_BASE_SIMD_H
#define TALUS_BASE_SIMD_H

#include <stdbool.h>

#include "base/error.h"

typedef enum tl_simd {
    TL_SIMD_BASELINE, /* four lanes on what every CPU of the architecture has */
    TL_SIMD_AVX2,
    TL_SIMD_AVX512,
    TL_SIMD_NEON, /* on aarch64, where it is the baseline */
    TL_SIMD_COUNT
} tl_simd;

/* Declares the builds of a kernel, which lanes.h names with TL_VARIANT, and picks one. */
#define TL_DECLARE_VARIANTS(type, name) type name##_baseline, name##_avx2, name##_avx512
#if defined(__x86_64__)
#define TL_VARIANT_FOR(name, simd)                                                                 \
    ((simd) == TL_SIMD_AVX512 ? name##_avx512                                                      \
     : (simd) == TL_SIMD_AVX2 ? name##_avx2                                                        \
                              : name##_baseline)
#else
#define TL_VARIANT_FOR(name, simd) ((void)(simd), name##_baseline)
#endif

const char *tl_simd_name(tl_simd simd);

/* Whether this build has the path and this CPU can run it. */
bool tl_simd_available(tl_simd simd);

/* The path called `name`, or the fastest available if `name` is NULL or empty. */
tl_status tl_simd_choose(const char *name, tl_simd *simd, tl_error *error);

#endif
