#include "base/lanes_kernel.h"

#include <float.h>

#include "base/dice.h"
#include "base/lanes.h"
#include "base/memory.h"

/* Leaves the calling function with the operation's name if it is wrong. */
#define REQUIRE(name, right)                                                                       \
    if (!(right)) {                                                                                \
        return name;                                                                               \
    }

static uint32_t bits_of(float value)
{
    uint32_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

/* Targets differ in which NaN they make. */
static bool same(float a, float b)
{
    return bits_of(a) == bits_of(b) || (isnan(a) && isnan(b));
}

/* Half are awkward: zeros, denormals, ties, the ends of int32_t, and what is not finite. */
static tl_floats roll_floats(dice *die)
{
    static const float awkward[] = {0,       FLT_TRUE_MIN, FLT_MIN / 3, FLT_MIN,    0.5F,
                                    1,       1.5F,         2.5F,        8388607.5F, 0x1.fffffep30F,
                                    0x1p31F, 0x1p32F,      FLT_MAX,     INFINITY,   NAN};
    float values[TL_LANES];
    for (int lane = 0; lane < TL_LANES; lane++) {
        const size_t pick = roll_below(die, 2 * TL_COUNT(awkward));
        const float size = pick < TL_COUNT(awkward) ? awkward[pick] : (float)roll(die, 0, 100);
        values[lane] = roll_below(die, 2) == 0 ? size : -size;
    }
    return tl_load(values);
}

static uint32_t nearest(float value)
{
    return fabsf(value) < 0x1p31F ? (uint32_t)(int32_t)rintf(value) : UINT32_C(1) << 31;
}

static const char *arithmetic_fault(tl_floats a, tl_floats b, tl_floats c)
{
    const tl_vectors u = {{a, b, c}};
    const tl_vectors v = {{b, c, a}};
    tl_vectors moved = u;
    tl_add_along(&moved, a < b, c, &v, 2);
    for (int i = 0; i < TL_LANES; i++) {
        /* A volatile product cannot be fused with a sum. */
        const volatile float ab = a[i] * b[i];
        const volatile float bc = b[i] * c[i];
        const volatile float ca = c[i] * a[i];
        const float floored = a[i] > -2 ? a[i] : -2;
        REQUIRE("a * b + c", same((a * b + c)[i], ab + c[i]))
        REQUIRE("a / b", same((a / b)[i], (float)((double)a[i] / b[i])))
        REQUIRE("tl_root", same(tl_root(a)[i], (float)sqrt((double)a[i])))
        REQUIRE("tl_lesser", same(tl_lesser(a, b)[i], a[i] < b[i] ? a[i] : b[i]))
        REQUIRE("tl_greater", same(tl_greater(a, b)[i], a[i] > b[i] ? a[i] : b[i]))
        REQUIRE("tl_positive", same(tl_positive(a)[i], a[i] > 0 ? a[i] : 0))
        REQUIRE("tl_limit", same(tl_limit(a, -2, 3)[i], floored < 3 ? floored : 3))
        REQUIRE("tl_select", same(tl_select(a < c, a, b)[i], a[i] < c[i] ? a[i] : b[i]))
        REQUIRE("tl_splat", same(tl_splat(a[0])[i], a[0]))
        REQUIRE("tl_nearest", tl_nearest(a)[i] == nearest(a[i]))
        REQUIRE("tl_to_floats", tl_to_floats((tl_words)a)[i] == (float)(int32_t)bits_of(a[i]))
        REQUIRE("tl_dot", same(tl_dot(&u, &v, 2)[i], ab + bc))
        REQUIRE("tl_dot", same(tl_dot(&u, &v, 3)[i], ab + bc + ca))
        REQUIRE("tl_add_along", same(moved.at[0][i], a[i] < b[i] ? a[i] + bc : a[i]))
        REQUIRE("tl_add_along", same(moved.at[2][i], c[i]))
    }
    return NULL;
}

static const char *reduction_fault(tl_floats a, tl_floats b)
{
    const tl_floats numbers = tl_limit(a, -INFINITY, INFINITY);
    unsigned less = 0;
    float least = INFINITY;
    float greatest = -INFINITY;
    for (int i = 0; i < TL_LANES; i++) {
        less |= (unsigned)(a[i] < b[i]) << i;
        least = fminf(least, numbers[i]);
        greatest = fmaxf(greatest, numbers[i]);
    }
    REQUIRE("tl_mask_bits", tl_mask_bits(a < b) == less)
    REQUIRE("tl_least_lane", tl_least_lane(numbers) == least)
    REQUIRE("tl_greatest_lane", tl_greatest_lane(numbers) == greatest)
    return NULL;
}

static const char *short_fault(dice *die)
{
    tl_shorts a;
    tl_shorts b;
    unsigned less = 0;
    for (int i = 0; i < TL_SHORTS; i++) {
        a[i] = (uint16_t)roll_below(die, 1 << 16);
        b[i] = roll_below(die, 8) == 0 ? a[i] : (uint16_t)roll_below(die, 1 << 16);
        less |= (unsigned)((int16_t)a[i] < (int16_t)b[i]) << i;
    }
    REQUIRE("tl_less_bits", tl_less_bits(a, b) == less)
    uint16_t slots[16];
    const uint16_t *const end = tl_pack_slots(slots, less, 60000);
    const uint16_t *slot = slots;
    for (int i = 0; i < TL_SHORTS; i++) {
        REQUIRE("tl_high_square", tl_high_square(a)[i] == (int16_t)a[i] * (int16_t)a[i] >> 16)
        REQUIRE("tl_pack_slots", (less >> i & 1) == 0 || *slot++ == 60000 + 2 * i)
    }
    REQUIRE("tl_pack_slots", slot == end)
    return NULL;
}

static const char *partial_fault(tl_floats a, size_t count)
{
    float stored[TL_LANES + 2] = {0};
    tl_store(stored + 1, a, count);
    REQUIRE("tl_store", bits_of(stored[0]) == 0 && bits_of(stored[TL_LANES + 1]) == 0)
    for (size_t i = 0; i < TL_LANES; i++) {
        REQUIRE("tl_store", same(stored[i + 1], i < count ? a[i] : 0))
        REQUIRE("tl_first_lanes", tl_first_lanes(count)[i] == -(i < count))
    }
    REQUIRE("tl_any", tl_any(~tl_first_lanes(count)) == (count < TL_LANES))
    return NULL;
}

static const char *record_fault(dice *die, size_t stride)
{
    tl_records lanes;
    for (int value = 0; value < 4; value++) {
        lanes.value[value] = roll_floats(die);
    }
    tl_record records[TL_LANES];
    uint16_t slots[4 * TL_LANES];
    for (size_t i = 0; i < TL_COUNT(slots); i++) {
        slots[i] = (uint16_t)(2 * roll_below(die, TL_LANES));
    }
    tl_spread(records, lanes);
    const tl_records gathered = tl_gather(records, slots, stride);
    for (size_t i = 0; i < TL_LANES; i++) {
        for (int value = 0; value < 4; value++) {
            REQUIRE("tl_spread", same(records[i].value[value], lanes.value[value][i]))
            REQUIRE("tl_gather",
                    same(gathered.value[value][i], records[slots[i * stride] / 2].value[value]))
        }
    }
    return NULL;
}

const char *TL_VARIANT(lanes_fault)(void)
{
    const volatile float least_normal = FLT_MIN;
    REQUIRE("denormals", bits_of((tl_splat(least_normal) / 4.0F * 2.0F)[0]) == 0x400000)
    dice die = {1, 0};
    const char *fault = NULL;
    for (size_t trial = 0; trial < 40000 / TL_LANES && fault == NULL; trial++) {
        const tl_floats a = roll_floats(&die);
        const tl_floats b = roll_floats(&die);
        fault = arithmetic_fault(a, b, roll_floats(&die));
        fault = fault != NULL ? fault : reduction_fault(a, b);
        fault = fault != NULL ? fault : short_fault(&die);
        fault = fault != NULL ? fault : partial_fault(a, trial % (TL_LANES + 3));
        fault = fault != NULL ? fault : record_fault(&die, 1 + trial % 4);
    }
    return fault;
}
