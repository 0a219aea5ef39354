#include <string.h>

#include "base/buffer.h"
#include "support/suite.h"

TEST(a_zeroed_buffer_is_empty_text)
{
    tl_buffer buffer = {0};
    tl_buffer_truncate(&buffer, 0);
    ck_assert_str_eq(tl_buffer_text(&buffer), "");
    tl_buffer_append(&buffer, NULL, 0);
    ck_assert_str_eq(tl_buffer_text(&buffer), "");
    tl_buffer_free(&buffer);
    ck_assert(buffer.bytes == NULL && buffer.length == 0 && buffer.capacity == 0);
}

TEST(a_buffer_keeps_every_byte_as_it_grows_and_ends_in_a_nul)
{
    unsigned char bytes[3000];
    tl_buffer buffer = {0};
    int unended = 0;
    for (size_t i = 0; i < sizeof bytes; i++) {
        bytes[i] = (unsigned char)(7 * i);
        tl_buffer_append(&buffer, &bytes[i], 1);
        unended += buffer.bytes[i + 1] != '\0';
    }
    ck_assert_int_eq(unended, 0);
    ck_assert_uint_eq(buffer.length, sizeof bytes);
    ck_assert_mem_eq(buffer.bytes, bytes, sizeof bytes);
    tl_buffer_free(&buffer);
}

TEST(printing_appends_text_of_any_length)
{
    for (int width = 1; width < 600; width++) {
        tl_buffer buffer = {0};
        tl_buffer_append_text(&buffer, "x=");
        tl_buffer_print(&buffer, "%0*d", width, 7);
        ck_assert(buffer.length == (size_t)width + 2 && strlen(buffer.bytes) == buffer.length &&
                  buffer.bytes[1] == '=' && buffer.bytes[width + 1] == '7');
        tl_buffer_free(&buffer);
    }
}

TEST(truncating_shortens_and_never_lengthens)
{
    tl_buffer buffer = {0};
    tl_buffer_append_text(&buffer, "water");
    tl_buffer_truncate(&buffer, 9);
    ck_assert_uint_eq(buffer.length, 5);
    tl_buffer_truncate(&buffer, 2);
    memcpy(tl_buffer_extend(&buffer, 2), "ll", 2);
    ck_assert_str_eq(tl_buffer_text(&buffer), "wall");
    tl_buffer_free(&buffer);
}
