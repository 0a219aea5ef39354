#include <stdlib.h>
#include <string.h>

#include "base/dice.h"
#include "base/memory.h"
#include "base/text.h"
#include "support/suite.h"

#define UNKNOWN "\xef\xbf\xbd"

#define CHECK_WRITES(write, value, expected)                                                       \
    do {                                                                                           \
        tl_buffer written = {0};                                                                   \
        write(&written, value);                                                                    \
        ck_assert_str_eq(tl_buffer_text(&written), expected);                                      \
        tl_buffer_free(&written);                                                                  \
    } while (0)

TEST(every_number_reads_back_with_the_same_bits)
{
    dice die = {1, 0};
    tl_buffer out = {0};
    int wrong = 0;
    for (int i = 0; i < 3000; i++) {
        const uint64_t bits = roll_bits(&die);
        double wide = 0;
        float narrow = 0;
        memcpy(&wide, &bits, sizeof wide);
        memcpy(&narrow, &bits, sizeof narrow);
        tl_buffer_truncate(&out, 0);
        tl_text_double(&out, wide);
        wrong += !isnan(wide) && strtod(out.bytes, NULL) != wide;
        tl_buffer_truncate(&out, 0);
        tl_text_float(&out, narrow);
        wrong += !isnan(narrow) && strtof(out.bytes, NULL) != narrow;
    }
    ck_assert_int_eq(wrong, 0);
    tl_buffer_free(&out);
}

TEST(numbers_have_no_needless_digits)
{
    CHECK_WRITES(tl_text_double, 0.1, "0.1");
    CHECK_WRITES(tl_text_double, 0.1 + 0.2, "0.30000000000000004");
    CHECK_WRITES(tl_text_double, -0.0, "-0");
    CHECK_WRITES(tl_text_float, 0.1F, "0.1");
    CHECK_WRITES(tl_text_float, 16777216.0F, "16777216");
}

TEST(what_is_not_finite_is_a_word_and_null_in_json)
{
    CHECK_WRITES(tl_text_double, -NAN, "nan");
    CHECK_WRITES(tl_text_float, -INFINITY, "-inf");
    CHECK_WRITES(tl_text_json_number, INFINITY, "null");
    CHECK_WRITES(tl_text_json_number, NAN, "null");
    CHECK_WRITES(tl_text_json_number, 2.5, "2.5");
}

TEST(every_character_survives_encoding_and_decoding)
{
    tl_buffer out = {0};
    int wrong = 0;
    for (uint32_t character = 1; character <= 0x10ffff; character++) {
        if (character < 0xd800 || character > 0xdfff) {
            tl_buffer_truncate(&out, 0);
            tl_text_append_character(&out, character);
            const char *text = out.bytes;
            wrong += tl_text_next(&text) != character || text != out.bytes + out.length;
        }
    }
    ck_assert_int_eq(wrong, 0);
    tl_buffer_free(&out);
    CHECK_WRITES(tl_text_append_character, 0xe9, "\xc3\xa9");
    CHECK_WRITES(tl_text_append_character, 0x6c34, "\xe6\xb0\xb4");
    CHECK_WRITES(tl_text_append_character, 0x1f30a, "\xf0\x9f\x8c\x8a");
}

TEST(each_byte_of_malformed_utf8_is_replaced)
{
    /* Stray, overlong, a surrogate, past the last character, and cut short. */
    static const char *const samples[] = {
        "\x80", "\xff", "\xc0\xaf", "\xe0\x80\xaf", "\xed\xa0\x80", "\xf4\x90\x80\x80", "\xe6\xb0"};
    for (size_t i = 0; i < TL_COUNT(samples); i++) {
        const char *text = samples[i];
        for (size_t left = strlen(text); left > 0; left--) {
            ck_assert_uint_eq(tl_text_next(&text), 0xfffd);
        }
        ck_assert(tl_text_next(&text) == 0 && text == strchr(samples[i], '\0'));
    }
}

TEST(text_stays_text_in_json_xml_and_a_terminal)
{
    CHECK_WRITES(tl_text_json, "a\"\\\n\xff水", "\"a\\\"\\\\\\u000a" UNKNOWN "水\"");
    CHECK_WRITES(tl_text_xml, "<a b='\"'>&\n", "&#60;a b=&#39;&#34;&#39;&#62;&#38;&#10;");
    CHECK_WRITES(tl_text_xml, "\x01\xef\xbf\xbf水", UNKNOWN UNKNOWN "水");
    CHECK_WRITES(tl_text_printable, "\x1b[2J\x7f\xc2\x9b水", UNKNOWN "[2J" UNKNOWN UNKNOWN "水");
}

TEST(a_csv_field_is_one_field_and_never_a_formula)
{
    CHECK_WRITES(tl_text_csv, "", "");
    CHECK_WRITES(tl_text_csv, "probes.a-b", "probes.a-b");
    CHECK_WRITES(tl_text_csv, "a,\"b\"\n", "\"a,\"\"b\"\"\n\"");
    CHECK_WRITES(tl_text_csv, "#1", "\"#1\"");
    CHECK_WRITES(tl_text_csv, "=1+1", "\"'=1+1\"");
    CHECK_WRITES(tl_text_csv, "  @a", "\"'  @a\"");
    CHECK_WRITES(tl_text_csv, "-a", "\"'-a\"");
}

TEST(sizes_take_the_unit_that_needs_three_digits_at_most)
{
    CHECK_WRITES(tl_text_bytes, 0, "0 B");
    CHECK_WRITES(tl_text_bytes, 999, "999 B");
    CHECK_WRITES(tl_text_bytes, 999600, "1 MB");
    CHECK_WRITES(tl_text_bytes, 1.5e9, "1.5 GB");
}

TEST(a_misspelling_finds_its_word_and_another_word_finds_none)
{
    static const char *const words[] = {"x", "density", "spacing", "spacings"};
    static const char *const slips[] = {"spacng", "spaicng", "SPACING", "spaccing", "spazing"};
    for (size_t i = 0; i < TL_COUNT(slips); i++) {
        ck_assert_pstr_eq(tl_text_nearest(slips[i], words, TL_COUNT(words)), "spacing");
    }
    char endless[200] = {0};
    memset(endless, 's', sizeof endless - 1);
    ck_assert_ptr_null(tl_text_nearest("gravity", words, TL_COUNT(words)));
    ck_assert_ptr_null(tl_text_nearest("y", words, TL_COUNT(words)));
    ck_assert_ptr_null(tl_text_nearest(endless, words, TL_COUNT(words)));
    ck_assert_ptr_null(tl_text_nearest("s", (const char *[]){endless}, 1));
}
