/* Changes that leave an input well formed, which libFuzzer's own seldom do. */
#include <ctype.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/random.h"
#include "fuzz/harness.h"

#define PICK(dice, array) (array)[fuzz_roll(dice, TL_COUNT(array))]

size_t fuzz_roll(uint64_t *dice, size_t count)
{
    *dice = tl_mix_in(*dice, 1);
    return (size_t)(*dice >> 16) % count;
}

static double distort_real(double value, uint64_t *dice)
{
    static const double edges[] = {0,     1,      -1,    0.5,     2,        1e-7,      1e-20,
                                   1e-44, 1e-300, 1e3,   -1e5,    1e7,      3e9,       -1e12,
                                   1e19,  3e38,   -3e38, DBL_MAX, HUGE_VAL, -HUGE_VAL, NAN};
    return fuzz_roll(dice, 5) > 0 ? PICK(dice, edges) : value + (double)fuzz_roll(dice, 5) - 2;
}

static uint64_t distort_whole(uint64_t value, uint64_t *dice)
{
    static const int powers[] = {0, 0, 0, 1, 2, 3, 5, 8, 12, 16, 20, 24, 31, 32, 40, 62, 63};
    const uint64_t near = fuzz_roll(dice, 2) > 0 ? value : UINT64_C(1) << PICK(dice, powers);
    return near + fuzz_roll(dice, 5) - 3;
}

void fuzz_distort(void *item, tl_scalar_type type, uint64_t *dice)
{
    union {
        float single;
        double real;
        uint64_t whole;
    } value = {.whole = 0};
    memcpy(&value, item, tl_scalar_size(type));
    if (type == TL_FLOAT32) {
        value.single = (float)distort_real(value.single, dice);
    } else if (type == TL_FLOAT64) {
        value.real = distort_real(value.real, dice);
    } else {
        value.whole = distort_whole(value.whole, dice);
    }
    memcpy(item, &value, tl_scalar_size(type));
}

typedef struct text {
    char *bytes;
    size_t length, most;
} text;

/* Leaves the text as it is if there is no room. */
static void splice(text *in, size_t start, size_t end, const char *part, size_t size)
{
    if (in->length - (end - start) + size <= in->most) {
        memmove(in->bytes + start + size, in->bytes + end, in->length - end);
        memcpy(in->bytes + start, part, size);
        in->length += size - (end - start);
    }
}

/* The first place from `at` on whose byte is, or is not, in the set; else the length. */
static size_t seek(const text *in, size_t at, const char *set, bool within)
{
    while (at < in->length &&
           (in->bytes[at] != 0 && strchr(set, in->bytes[at]) != NULL) != within) {
        at++;
    }
    return at;
}

static void replace_number(text *in, uint64_t *dice)
{
    static const char *const numbers[] = {
        "0",     "0",      "1",          "2",          "3",     "-1",
        "0.5",   "90",     "180",        "1e-3",       "1e-6",  "1e-9",
        "1e-30", "1e-300", "5e-324",     "255",        "65536", "1e3",
        "1e6",   "1e9",    "2147483647", "4294967296", "1e12",  "9223372036854775807",
        "1e30",  "1e100",  "1.7e308",    "1e999",      "inf",   "nan"};
    const size_t start = seek(in, fuzz_roll(dice, in->length), "0123456789", true);
    size_t first = start;
    while (first > 0 &&
           (isdigit((unsigned char)in->bytes[first - 1]) || in->bytes[first - 1] == '.')) {
        first--;
    }
    const char *number = PICK(dice, numbers);
    splice(in, first, seek(in, start, "0123456789.e", false), number, strlen(number));
}

/* Drops a line, or repeats it before another. */
static void move_line(text *in, uint64_t *dice)
{
    char line[256];
    const size_t start = seek(in, fuzz_roll(dice, in->length), "\n", true);
    const size_t size = start < in->length ? seek(in, start + 1, "\n", true) - start : 0;
    const size_t place = seek(in, fuzz_roll(dice, in->length), "\n", true);
    if (size > sizeof line || fuzz_roll(dice, 2) == 0) {
        splice(in, start, start + size, "", 0);
    } else {
        splice(in, place, place, memcpy(line, in->bytes + start, size), size);
    }
}

size_t fuzz_mutate_text(char *bytes, size_t length, size_t most, uint64_t *dice)
{
    text in = {bytes, length, most};
    const size_t kind = fuzz_roll(dice, 4);
    if (kind == 0) {
        return LLVMFuzzerMutate((uint8_t *)bytes, length, most);
    }
    (kind == 1 ? move_line : replace_number)(&in, dice);
    return in.length;
}

/* A "key: value" from a table of the schema that has the key at `at`. Each line of keys.txt is a
 * table's, and a tab comes before each of them. */
static const char *sibling_of(const text *in, size_t at, size_t *size, uint64_t *dice)
{
    static tl_buffer keys;
    tl_error error;
    FUZZ_REQUIRE(keys.length > 0 || tl_file_read("keys.txt", UINT32_MAX, &keys, &error) == TL_OK);
    char key[64] = "\t";
    const size_t length = seek(in, at, ":", true) + 1 - at;
    if (at + length > in->length || length + 2 > sizeof key) {
        return NULL;
    }
    memcpy(key + 1, in->bytes + at, length);
    const char *found = strstr(keys.bytes + fuzz_roll(dice, keys.length), key);
    found = found != NULL ? found : strstr(keys.bytes, key);
    if (found == NULL) {
        return NULL;
    }
    while (found > keys.bytes && found[-1] != '\n') {
        found--;
    }
    found += fuzz_roll(dice, strcspn(found, "\n"));
    while (*found != '\t') {
        found--;
    }
    *size = strcspn(found + 1, "\t\n");
    return found + 1;
}

/* Puts a key before one that begins a line or a {…}. */
static void add_key(text *in, uint64_t *dice)
{
    char indent[32];
    const size_t start = seek(in, fuzz_roll(dice, in->length), "{\n", true);
    const size_t at = start < in->length ? seek(in, start + 1, " ", false) : start;
    size_t size = 0;
    const char *pair = sibling_of(in, at, &size, dice);
    if (pair == NULL || at - start > sizeof indent) {
        return;
    }
    if (in->bytes[start] == '{') {
        splice(in, at, at, ", ", 2);
    } else {
        splice(in, at, at, memcpy(indent, in->bytes + start, at - start), at - start);
    }
    splice(in, at, at, pair, size);
}

size_t fuzz_mutate_scene(char *bytes, size_t length, size_t most, uint64_t *dice)
{
    text in = {bytes, length, most};
    if (fuzz_roll(dice, 2) == 0) {
        return fuzz_mutate_text(bytes, length, most, dice);
    }
    add_key(&in, dice);
    return in.length;
}
