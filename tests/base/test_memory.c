#include <setjmp.h>
#include <stdalign.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "base/dice.h"
#include "base/memory.h"
#include "support/suite.h"

static bool all_are(const unsigned char *bytes, size_t count, size_t value)
{
    return count == 0 || (bytes[0] == value && memcmp(bytes, bytes + 1, count - 1) == 0);
}

TEST(allocations_are_zeroed_and_may_be_empty)
{
    unsigned char *bytes = tl_allocate(100, 3);
    ck_assert(all_are(bytes, 300, 0));
    bytes = tl_resize(bytes, 0, 3);
    free(tl_resize(bytes, 1, 1));
    free(tl_allocate(0, 8));
}

TEST(reserving_keeps_the_items_and_grows_by_doubling)
{
    size_t *items = NULL;
    size_t capacity = 0;
    int growths = 0;
    for (size_t i = 0; i < 4096; i++) {
        const size_t before = capacity;
        items = tl_reserve(items, &capacity, i + 1, sizeof *items);
        items[i] = i;
        growths += capacity != before;
    }
    ck_assert_int_le(growths, 12);
    items = tl_reserve(items, &capacity, 100000, sizeof *items);
    ck_assert_uint_ge(capacity, 100000);
    size_t kept = 0;
    while (kept < 4096 && items[kept] == kept) {
        kept++;
    }
    ck_assert_uint_eq(kept, 4096);
    free(items);
}

TEST(an_arena_gives_zeroed_aligned_and_separate_memory)
{
    dice die = {1, 0};
    tl_arena arena = {0};
    unsigned char *pieces[200];
    size_t sizes[TL_COUNT(pieces)];
    for (size_t i = 0; i < TL_COUNT(pieces); i++) {
        sizes[i] = roll_below(&die, i % 20 == 0 ? 200000 : 2000);
        pieces[i] = tl_arena_allocate(&arena, sizes[i], 1);
        ck_assert((uintptr_t)pieces[i] % alignof(max_align_t) == 0);
        ck_assert(all_are(pieces[i], sizes[i], 0));
        memset(pieces[i], (int)i, sizes[i]);
    }
    for (size_t i = 0; i < TL_COUNT(pieces); i++) {
        ck_assert(all_are(pieces[i], sizes[i], i));
    }
    tl_arena_free(&arena);
    ck_assert_ptr_null(arena.pages);
}

TEST(copies_of_text_end_in_a_nul)
{
    tl_arena arena = {0};
    char *copy = tl_copy_text("weir");
    ck_assert_str_eq(tl_arena_copy(&arena, copy, 2), "we");
    ck_assert_str_eq(tl_arena_copy(&arena, NULL, 0), "");
    ck_assert_str_eq(copy, "weir");
    free(copy);
    tl_arena_free(&arena);
}

static jmp_buf rescue;

static void give_up(size_t bytes)
{
    longjmp(rescue, bytes > 0 ? 1 : 2);
}

TEST(a_size_that_overflows_calls_the_handler)
{
    tl_memory_on_exhaustion(give_up);
    if (setjmp(rescue) == 0) {
        free(tl_allocate(SIZE_MAX / 8 + 2, 8));
        ck_abort_msg("the size wrapped round to 8 bytes");
    }
    if (setjmp(rescue) == 0) {
        free(tl_resize(NULL, SIZE_MAX / 8 + 2, 8));
        ck_abort_msg("the size wrapped round to 8 bytes");
    }
    tl_memory_on_exhaustion(NULL);
}
