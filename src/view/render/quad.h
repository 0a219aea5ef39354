/* Four numbers at once: the samples of a pixel. Comparisons give masks, -1 where they hold. */
#ifndef TALUS_VIEW_RENDER_QUAD_H
#define TALUS_VIEW_RENDER_QUAD_H

#include <stdint.h>

typedef float tl_quad __attribute__((vector_size(16)));
typedef int32_t tl_quad_int __attribute__((vector_size(16)));

static inline tl_quad tl_quad_of(float value)
{
    return (tl_quad){value, value, value, value};
}

static inline tl_quad_int tl_quad_int_select(tl_quad_int mask, tl_quad_int yes, tl_quad_int no)
{
    return (mask & yes) | (~mask & no);
}

static inline tl_quad tl_quad_select(tl_quad_int mask, tl_quad yes, tl_quad no)
{
    return (tl_quad)tl_quad_int_select(mask, (tl_quad_int)yes, (tl_quad_int)no);
}

/* NaN gives `low`. */
static inline tl_quad tl_quad_clamp(tl_quad value, float low, float high)
{
    value = tl_quad_select(value > low, value, tl_quad_of(low));
    return tl_quad_select(value < high, value, tl_quad_of(high));
}

static inline float tl_quad_sum(tl_quad value)
{
    return (value[0] + value[1]) + (value[2] + value[3]);
}

/* 1 / sqrt(value) to 0.2 %: halving the exponent gives a guess, and one Newton step the rest. */
static inline tl_quad tl_quad_inverse_root(tl_quad value)
{
    const tl_quad guess = (tl_quad)(0x5f375a86 - ((tl_quad_int)value >> 1));
    return guess * (1.5F - 0.5F * value * guess * guess);
}

#endif
