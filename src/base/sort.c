#include "base/sort.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

enum {
    DIGIT_BITS = 9,
    DIGITS = 1 << DIGIT_BITS,
    FEW = 48 /* are sorted by insertion */
};

typedef struct keyed {
    uint64_t *keys;
    uint32_t *items;
} keyed;

static void sort_by_digit(keyed from, keyed to, size_t count, int shift)
{
    size_t starts[DIGITS + 1] = {0};
    for (size_t i = 0; i < count; i++) {
        starts[(from.keys[i] >> shift) % DIGITS + 1]++;
    }
    for (size_t digit = 0; digit < DIGITS; digit++) {
        starts[digit + 1] += starts[digit];
    }
    for (size_t i = 0; i < count; i++) {
        const size_t place = starts[(from.keys[i] >> shift) % DIGITS]++;
        to.keys[place] = from.keys[i];
        to.items[place] = from.items[i];
    }
}

static void sort_few(uint64_t *keys, uint32_t *items, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        const uint64_t key = keys[i];
        const uint32_t item = items[i];
        size_t place = i;
        for (; place > 0 && keys[place - 1] > key; place--) {
            keys[place] = keys[place - 1];
            items[place] = items[place - 1];
        }
        keys[place] = key;
        items[place] = item;
    }
}

void tl_sort_keyed(uint64_t *keys, uint32_t *items, size_t count)
{
    if (count <= FEW) {
        sort_few(keys, items, count);
        return;
    }
    uint64_t varying = 0;
    for (size_t i = 1; i < count; i++) {
        varying |= keys[i] ^ keys[0];
    }
    const keyed spare = {tl_resize(NULL, count, sizeof *keys),
                         tl_resize(NULL, count, sizeof *items)};
    keyed from = {keys, items};
    keyed to = spare;
    while (varying != 0) {
        const int shift = __builtin_ctzll(varying);
        varying &= ~((uint64_t)(DIGITS - 1) << shift);
        sort_by_digit(from, to, count, shift);
        const keyed sorted = to;
        to = from;
        from = sorted;
    }
    if (from.keys != keys) {
        memcpy(keys, from.keys, count * sizeof *keys);
        memcpy(items, from.items, count * sizeof *items);
    }
    free(spare.keys);
    free(spare.items);
}

size_t tl_sort_find(const uint64_t *keys, size_t count, uint64_t key)
{
    size_t low = 0;
    for (size_t high = count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (keys[middle] < key) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

uint64_t tl_sort_key(double value)
{
    const uint64_t sign = UINT64_C(1) << 63;
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return (bits & sign) != 0 ? ~bits : bits | sign;
}
