#include "base/text.h"

#include <ctype.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    REPLACEMENT = 0xfffd,
    LONGEST_WORD = 64
};

static bool append_if_not_finite(tl_buffer *out, double value)
{
    if (!isfinite(value)) {
        tl_buffer_append_text(out, isnan(value) ? "nan" : value > 0 ? "inf" : "-inf");
    }
    return !isfinite(value);
}

static void append_shortest(tl_buffer *out, double value, bool single)
{
    if (append_if_not_finite(out, value)) {
        return;
    }
    char digits[32];
    for (int precision = single ? 6 : 15; precision <= 17; precision++) {
        snprintf(digits, sizeof digits, "%.*g", precision, value);
        if ((single ? (double)strtof(digits, NULL) : strtod(digits, NULL)) == value) {
            break;
        }
    }
    tl_buffer_append_text(out, digits);
}

void tl_text_double(tl_buffer *out, double value)
{
    append_shortest(out, value, false);
}

void tl_text_float(tl_buffer *out, float value)
{
    append_shortest(out, (double)value, true);
}

void tl_text_json_number(tl_buffer *out, double value)
{
    if (isfinite(value)) {
        tl_text_double(out, value);
    } else {
        tl_buffer_append_text(out, "null");
    }
}

uint32_t tl_text_next(const char **text)
{
    static const uint32_t least[] = {0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)*text;
    if (bytes[0] == 0) {
        return 0;
    }
    *text += 1;
    if (bytes[0] < 0x80) {
        return bytes[0];
    }
    if (bytes[0] < 0xc0 || bytes[0] > 0xf4) {
        return REPLACEMENT;
    }
    const int following = bytes[0] >= 0xf0 ? 3 : bytes[0] >= 0xe0 ? 2 : 1;
    uint32_t character = bytes[0] & (0x3fU >> following);
    for (int i = 1; i <= following; i++) {
        if ((bytes[i] & 0xc0) != 0x80) {
            return REPLACEMENT;
        }
        character = character << 6 | (bytes[i] & 0x3fU);
    }
    const bool surrogate = character >= 0xd800 && character <= 0xdfff;
    if (character < least[following] || character > 0x10ffff || surrogate) {
        return REPLACEMENT;
    }
    *text += following;
    return character;
}

const char *tl_text_next_line(const char *text)
{
    text += strcspn(text, "\n");
    return *text == '\n' ? text + 1 : text;
}

void tl_text_append_character(tl_buffer *out, uint32_t character)
{
    static const unsigned lead[] = {0, 0xc0, 0xe0, 0xf0};
    const int following = (character >= 0x80) + (character >= 0x800) + (character >= 0x10000);
    unsigned char *bytes = tl_buffer_extend(out, (size_t)following + 1);
    for (int i = following; i > 0; i--) {
        bytes[i] = (unsigned char)(0x80 | (character & 0x3f));
        character >>= 6;
    }
    bytes[0] = (unsigned char)(lead[following] | character);
}

void tl_text_json(tl_buffer *out, const char *text)
{
    tl_buffer_append_text(out, "\"");
    for (uint32_t c = tl_text_next(&text); c != 0; c = tl_text_next(&text)) {
        if (c == '"' || c == '\\') {
            tl_buffer_print(out, "\\%c", (int)c);
        } else if (c < 0x20) {
            tl_buffer_print(out, "\\u%04x", (unsigned)c);
        } else {
            tl_text_append_character(out, c);
        }
    }
    tl_buffer_append_text(out, "\"");
}

void tl_text_xml(tl_buffer *out, const char *text)
{
    for (uint32_t c = tl_text_next(&text); c != 0; c = tl_text_next(&text)) {
        if (c < 0x80 && strchr("<>&\"'\t\n\r", (int)c) != NULL) {
            tl_buffer_print(out, "&#%u;", (unsigned)c);
        } else {
            const bool forbidden = c < 0x20 || c == 0xfffe || c == 0xffff;
            tl_text_append_character(out, forbidden ? REPLACEMENT : c);
        }
    }
}

void tl_text_csv(tl_buffer *out, const char *text)
{
    const char first = text[strspn(text, " ")];
    const bool formula = first != '\0' && strchr("=+-@\t\r", first) != NULL;
    const bool quoted = formula || text[0] == '#' || strpbrk(text, ",;\"\t\n\r") != NULL;
    tl_buffer_append_text(out, formula ? "\"'" : quoted ? "\"" : "");
    for (; *text != '\0'; text++) {
        if (*text == '"') {
            tl_buffer_append_text(out, "\"");
        }
        tl_buffer_append(out, text, 1);
    }
    tl_buffer_append_text(out, quoted ? "\"" : "");
}

void tl_text_printable(tl_buffer *out, const char *text)
{
    for (uint32_t c = tl_text_next(&text); c != 0; c = tl_text_next(&text)) {
        const bool control = c < 0x20 || (c >= 0x7f && c < 0xa0) || c == 0x2028 || c == 0x2029;
        tl_text_append_character(out, control ? REPLACEMENT : c);
    }
}

void tl_text_bytes(tl_buffer *out, double bytes)
{
    static const char *const units[] = {"B", "kB", "MB", "GB", "TB", "PB", "EB"};
    int unit = 0;
    for (; bytes >= 999.5 && unit < 6; unit++) {
        bytes /= 1000;
    }
    tl_buffer_print(out, "%.3g %s", bytes, units[unit]);
}

static bool same_letter(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* Insertions, deletions, replacements and swaps of neighbours that turn `a` into `b`. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
    size_t cost[LONGEST_WORD + 1][LONGEST_WORD + 1];
    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            size_t best = least(cost[i - 1][j], cost[i][j - 1]) + 1;
            best = least(best, cost[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) &&
                same_letter(a[i - 2], b[j - 1])) {
                best = least(best, cost[i - 2][j - 2] + 1);
            }
            cost[i][j] = best;
        }
    }
    return cost[a_length][b_length];
}

const char *tl_text_nearest(const char *word, const char *const *candidates, size_t count)
{
    const size_t length = strlen(word);
    const char *nearest = NULL;
    size_t limit = 2 + length / 4;
    for (size_t i = 0; i < count && length <= LONGEST_WORD; i++) {
        const size_t other = strlen(candidates[i]);
        if (other > LONGEST_WORD) {
            continue;
        }
        const size_t distance = edit_distance(word, length, candidates[i], other);
        if (distance < limit && distance < (length > other ? length : other)) {
            limit = distance;
            nearest = candidates[i];
        }
    }
    return nearest;
}
