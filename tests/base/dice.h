/* Seeded draws for property tests. */
#ifndef TALUS_TESTS_BASE_DICE_H
#define TALUS_TESTS_BASE_DICE_H

#include <stddef.h>

#include "base/random.h"
#include "base/vector.h"

typedef struct dice {
    uint64_t seed;
    uint64_t rolls;
} dice;

static inline uint64_t roll_bits(dice *die)
{
    return tl_mix_in(tl_mix(die->seed), die->rolls++);
}

static inline size_t roll_below(dice *die, size_t count)
{
    return roll_bits(die) % count;
}

static inline double roll(dice *die, double low, double high)
{
    return low + (high - low) * tl_random_unit(die->seed, die->rolls++);
}

/* In the cube, or the square, that reaches this far from zero. */
static inline tl_vec3 roll_point(dice *die, int dimensions, double reach)
{
    tl_vec3 point = {0, 0, 0};
    for (int axis = 0; axis < dimensions; axis++) {
        tl_vec3_set(&point, axis, roll(die, -reach, reach));
    }
    return point;
}

/* The numbers below `count`, in any order. */
static inline void roll_order(dice *die, uint32_t *order, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const size_t other = roll_below(die, i + 1);
        order[i] = other < i ? order[other] : 0;
        order[other] = (uint32_t)i;
    }
}

#endif
