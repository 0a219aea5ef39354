/* Symmetric banded systems, solved by L D Lᵀ. Row i holds `width` entries left of the diagonal, and
 * then the diagonal. Before the first row, and before the first value, lie `width` of zeros.
 * These are inline so that the width is a constant. */
#ifndef TALUS_DEFORMABLE_BAND_H
#define TALUS_DEFORMABLE_BAND_H

#include "base/memory.h"

enum {
    TL_WIDEST_BAND = 11
};

#define TL_BAND_INLINE static inline __attribute__((always_inline, unused))

/* Rows of `each` numbers, after the zeros. */
static inline double *tl_band_allocate(tl_arena *arena, size_t count, size_t width, size_t each)
{
    return (double *)tl_arena_allocate(arena, (width + count) * each, sizeof(double)) +
           width * each;
}

/* A row that the earlier ones leave nothing to say, such as one of zeros, gets the answer 0. */
TL_BAND_INLINE void tl_band_factor(double *rows, size_t count, const ptrdiff_t width)
{
    for (double *row = rows; row < rows + count * (size_t)(width + 1); row += width + 1) {
        double scaled[TL_WIDEST_BAND];
        double pivot = row[width];
        _Pragma("GCC unroll 11") for (ptrdiff_t k = 0; k < width; k++)
        {
            const double *earlier = row - (width - k) * (width + 1);
            double sum = row[k];
            _Pragma("GCC unroll 11") for (ptrdiff_t m = 0; m < k; m++)
            {
                sum -= scaled[m] * earlier[m + width - k];
            }
            scaled[k] = sum;
            row[k] = sum * earlier[width];
            pivot -= sum * row[k];
        }
        row[width] = pivot > 1e-14 * row[width] && pivot > 0 ? 1 / pivot : 0;
    }
}

TL_BAND_INLINE void tl_band_solve(const double *rows, double *values, size_t count,
                                  const ptrdiff_t width)
{
    for (ptrdiff_t i = 0; i < (ptrdiff_t)count; i++) {
        double sum = values[i];
        _Pragma("GCC unroll 11") for (ptrdiff_t k = 0; k < width; k++)
        {
            sum -= rows[i * (width + 1) + k] * values[i - width + k];
        }
        values[i] = sum;
    }
    for (ptrdiff_t i = 0; i < (ptrdiff_t)count; i++) {
        values[i] *= rows[i * (width + 1) + width];
    }
    for (ptrdiff_t i = (ptrdiff_t)count - 1; i >= 0; i--) {
        const double value = values[i];
        _Pragma("GCC unroll 11") for (ptrdiff_t k = 0; k < width; k++)
        {
            values[i - width + k] -= rows[i * (width + 1) + k] * value;
        }
    }
}

#endif
