#include "base/memory.h"

#include <stdalign.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* For fuzzing, each allocation has its own page, so that AddressSanitizer sees where it ends. */
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
#define ARENA_PAGE_BYTES 0
#else
#define ARENA_PAGE_BYTES (1 << 16)
#endif

struct tl_arena_page {
    struct tl_arena_page *next;
    size_t used;
    size_t size;
    alignas(max_align_t) unsigned char bytes[];
};

static void (*exhaustion_handler)(size_t bytes);

void tl_memory_on_exhaustion(void (*handler)(size_t bytes))
{
    exhaustion_handler = handler;
}

_Noreturn void tl_memory_exhausted(size_t bytes)
{
    if (exhaustion_handler != NULL) {
        exhaustion_handler(bytes);
    }
    abort();
}

/* At least 1, so that NULL always means failure. */
static size_t byte_count(size_t count, size_t size)
{
    size_t bytes = 0;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > PTRDIFF_MAX / 2) {
        tl_memory_exhausted(SIZE_MAX);
    }
    return bytes > 0 ? bytes : 1;
}

void *tl_allocate(size_t count, size_t size)
{
    const size_t bytes = byte_count(count, size);
    void *items = calloc(1, bytes);
    if (items == NULL) {
        tl_memory_exhausted(bytes);
    }
    return items;
}

void *tl_resize(void *items, size_t count, size_t size)
{
    const size_t bytes = byte_count(count, size);
    void *resized = realloc(items, bytes);
    if (resized == NULL) {
        tl_memory_exhausted(bytes);
    }
    return resized;
}

void *tl_reserve(void *items, size_t *capacity, size_t count, size_t size)
{
    if (items != NULL && count <= *capacity) {
        return items;
    }
    const size_t doubled = *capacity < 4 ? 8 : 2 * *capacity;
    *capacity = count > doubled ? count : doubled;
    return tl_resize(items, *capacity, size);
}

char *tl_copy_text(const char *text)
{
    const size_t size = strlen(text) + 1;
    return memcpy(tl_resize(NULL, size, 1), text, size);
}

void *tl_arena_allocate(tl_arena *arena, size_t count, size_t size)
{
    const size_t unit = alignof(max_align_t);
    const size_t bytes = (byte_count(count, size) + unit - 1) / unit * unit;
    struct tl_arena_page *page = arena->pages;
    if (page == NULL || page->size - page->used < bytes) {
        const size_t page_bytes = bytes > ARENA_PAGE_BYTES ? bytes : ARENA_PAGE_BYTES;
        page = tl_allocate(1, sizeof *page + page_bytes);
        page->size = page_bytes;
        page->next = arena->pages;
        arena->pages = page;
    }
    page->used += bytes;
    return page->bytes + page->used - bytes;
}

char *tl_arena_copy(tl_arena *arena, const void *bytes, size_t length)
{
    char *copy = tl_arena_allocate(arena, length + 1, 1);
    if (length > 0) {
        memcpy(copy, bytes, length);
    }
    return copy;
}

void tl_arena_free(tl_arena *arena)
{
    while (arena->pages != NULL) {
        struct tl_arena_page *next = arena->pages->next;
        free(arena->pages);
        arena->pages = next;
    }
}
