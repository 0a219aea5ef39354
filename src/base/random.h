/* Counter-based random numbers and the mixing behind them: a draw is a function of its key. */
#ifndef TALUS_BASE_RANDOM_H
#define TALUS_BASE_RANDOM_H

#include <stdint.h>

/* A bijection in which each input bit flips about half the output bits: the finaliser of
 * SplitMix64 (Steele, Lea and Flood 2014). */
static inline uint64_t tl_mix(uint64_t bits)
{
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
    return bits ^ (bits >> 31);
}

/* A key that depends on `key` and then on `value`. */
static inline uint64_t tl_mix_in(uint64_t key, uint64_t value)
{
    return tl_mix((key ^ value) + 0x9e3779b97f4a7c15U + (key << 1));
}

static inline uint64_t tl_mix_in_text(uint64_t key, const char *text)
{
    for (; *text != '\0'; text++) {
        key = tl_mix_in(key, (unsigned char)*text);
    }
    return tl_mix_in(key, 0);
}

/* Draw number `index` of `key`, uniform in [0, 1). */
static inline double tl_random_unit(uint64_t key, uint64_t index)
{
    return (double)(tl_mix_in(tl_mix(key), index) >> 11) * 0x1p-53;
}

#endif
