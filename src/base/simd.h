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

const char *tl_simd_name(tl_simd simd);

/* Whether this build has the path and this CPU can run it. */
bool tl_simd_available(tl_simd simd);

/* The path called `name`, or the fastest available if `name` is NULL or empty. */
tl_status tl_simd_choose(const char *name, tl_simd *simd, tl_error *error);

#endif
