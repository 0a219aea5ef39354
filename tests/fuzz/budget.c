/* Leaves a harness that allocates too much, by a jump out of AddressSanitizer's hook. */
#include <setjmp.h>
#include <stdlib.h>

#include "base/random.h"
#include "fuzz/harness.h"

enum {
    MOST_BYTES = 32 << 20, /* asked for in all, whether or not they were freed */
    MOST_BLOCKS = 1 << 16,
    SLOTS = 2 * MOST_BLOCKS
};

typedef struct slot {
    uintptr_t hidden; /* the address inverted, so that LeakSanitizer passes it by; 0 once freed */
    unsigned run;     /* the slot is empty in any other */
} slot;

static slot slots[SLOTS];
static unsigned run;
static size_t bytes_taken, blocks_taken;
static _Thread_local bool watching;
static jmp_buf way_out;

/* NULL without a sanitizer. */
int install_hooks(
    void (*allocated)(const volatile void *, size_t),
    void (*freed)(const volatile void *)) __asm__("__sanitizer_install_malloc_and_free_hooks")
    __attribute__((weak));

/* The block's slot, or the empty one that it would take. */
static slot *slot_of(const volatile void *block)
{
    size_t index = tl_mix_in(0, (uintptr_t)block) % SLOTS;
    while (slots[index].run == run && slots[index].hidden != ~(uintptr_t)block) {
        index = (index + 1) % SLOTS;
    }
    return &slots[index];
}

static void note_allocation(const volatile void *block, size_t size)
{
    if (!watching) {
        return;
    }
    *slot_of(block) = (slot){~(uintptr_t)block, run};
    bytes_taken += size;
    if (++blocks_taken == MOST_BLOCKS || bytes_taken > MOST_BYTES) {
        longjmp(way_out, 1);
    }
}

static void note_release(const volatile void *block)
{
    if (watching) {
        slot_of(block)->hidden = 0;
    }
}

static void release_all(void)
{
    for (size_t i = 0; i < SLOTS; i++) {
        if (slots[i].run == run && slots[i].hidden != 0) {
            free((void *)~slots[i].hidden); /* NOLINT(performance-no-int-to-ptr) */
        }
    }
}

bool fuzz_within_budget(fuzz_harness *harness, const char *bytes, size_t length)
{
    if (run++ == 0 && install_hooks != NULL) {
        install_hooks(note_allocation, note_release);
    }
    bytes_taken = blocks_taken = 0;
    if (setjmp(way_out) != 0) {
        watching = false;
        release_all();
        return false;
    }
    watching = true;
    const bool accepted = harness(bytes, length);
    watching = false;
    return accepted;
}
