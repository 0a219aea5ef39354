#include "scene/encoding.h"

#include <stdint.h>
#include <string.h>

#include "base/text.h"

typedef struct code_units {
    size_t width; /* bytes */
    bool big_endian;
} code_units;

static uint32_t unit_at(const unsigned char *bytes, code_units units)
{
    uint32_t unit = 0;
    for (size_t i = 0; i < units.width; i++) {
        unit = unit << 8 | bytes[units.big_endian ? i : units.width - 1 - i];
    }
    return unit;
}

/* By the byte order mark, or else by the zeros round a first character that is ASCII. */
static code_units detect_units(const unsigned char *bytes, size_t length)
{
    static const code_units choices[] = {{4, false}, {4, true}, {2, false}, {2, true}};
    for (size_t i = 0; i < 4; i++) {
        const uint32_t first = length >= choices[i].width ? unit_at(bytes, choices[i]) : 0;
        if (first == 0xfeff || (first > 0 && first < 0x80)) {
            return choices[i];
        }
    }
    return (code_units){1, false};
}

static bool decode_wide(const unsigned char *bytes, size_t length, code_units units,
                        tl_buffer *text)
{
    for (size_t at = 0; at + units.width <= length; at += units.width) {
        uint32_t character = unit_at(bytes + at, units);
        if (units.width == 2 && character >> 10 == 0xd800 >> 10 && at + 4 <= length &&
            unit_at(bytes + at + 2, units) >> 10 == 0xdc00 >> 10) {
            at += 2;
            character =
                0x10000 + ((character & 0x3ff) << 10 | (unit_at(bytes + at, units) & 0x3ff));
        }
        if (character > 0x10ffff || (character >= 0xd800 && character <= 0xdfff)) {
            return false;
        }
        tl_text_append_character(text, character);
    }
    return length % units.width == 0;
}

/* Files joined by `cat` have a byte order mark at the start of a later line too. */
static void tidy_lines(tl_buffer *text, size_t start)
{
    size_t kept = start;
    for (size_t at = start; at < text->length; at++) {
        const char *here = text->bytes + at;
        if ((kept == start || text->bytes[kept - 1] == '\n') &&
            strncmp(here, "\xef\xbb\xbf", 3) == 0) {
            at += 2;
        } else if (here[0] != '\r') {
            text->bytes[kept++] = here[0];
        } else if (here[1] != '\n') {
            text->bytes[kept++] = '\n';
        }
    }
    tl_buffer_truncate(text, kept);
}

bool tl_encoding_decode(const char *bytes, size_t length, tl_buffer *text)
{
    const size_t start = text->length;
    const code_units units = detect_units((const unsigned char *)bytes, length);
    tl_buffer_append(text, bytes, units.width == 1 ? length : 0);
    const bool whole =
        units.width == 1 || decode_wide((const unsigned char *)bytes, length, units, text);
    tidy_lines(text, start);
    return whole;
}

size_t tl_encoding_valid_length(const tl_buffer *text)
{
    const char *start = tl_buffer_text(text);
    for (const char *at = start;;) {
        const char *before = at;
        const uint32_t character = tl_text_next(&at);
        if (character == 0 || (character >= 0x80 && at == before + 1)) {
            return (size_t)(before - start);
        }
    }
}

void tl_encoding_from_windows(tl_buffer *text)
{
    /* Where Windows-1252 differs from Latin-1: the bytes from 0x80 to 0x9f. */
    static const uint16_t extra[32] = {
        0x20ac, 0xfffd, 0x201a, 0x0192, 0x201e, 0x2026, 0x2020, 0x2021, 0x02c6, 0x2030, 0x0160,
        0x2039, 0x0152, 0xfffd, 0x017d, 0xfffd, 0xfffd, 0x2018, 0x2019, 0x201c, 0x201d, 0x2022,
        0x2013, 0x2014, 0x02dc, 0x2122, 0x0161, 0x203a, 0x0153, 0xfffd, 0x017e, 0x0178};
    tl_buffer converted = {0};
    for (size_t i = 0; i < text->length; i++) {
        const unsigned char byte = (unsigned char)text->bytes[i];
        tl_text_append_character(&converted, byte >> 5 == 4 ? extra[byte - 0x80] : byte);
    }
    tl_buffer_free(text);
    *text = converted;
}
