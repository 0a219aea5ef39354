#define _GNU_SOURCE
#include "fuzz/harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/memory.h"

typedef struct target {
    const char *name;
    fuzz_harness *harness;
    fuzz_mutator *mutate; /* or NULL */
} target;

static const target targets[] = {
    {"scene", fuzz_scene, fuzz_mutate_scene},
    {"override", fuzz_override, fuzz_mutate_text},
    {"expression", fuzz_expression, fuzz_mutate_text},
    {"csv", fuzz_csv, NULL},
    {"table", fuzz_table, fuzz_mutate_text},
    {"obj", fuzz_obj, fuzz_mutate_text},
    {"stl", fuzz_stl, fuzz_mutate_text},
    {"ply", fuzz_ply, fuzz_mutate_text},
    {"shape", fuzz_shape, fuzz_mutate_text},
    {"pc2", fuzz_pc2, NULL},
    {"grid", fuzz_grid, fuzz_mutate_text},
    {"png", fuzz_png, NULL},
    {"hash_list", fuzz_hash_list, NULL},
    {"series", fuzz_series, NULL},
    {"journal", fuzz_journal, fuzz_mutate_journal},
    {"snapshot", fuzz_snapshot, fuzz_mutate_patches},
    {"import", fuzz_import, fuzz_mutate_patches},
};

static const target *chosen_target(void)
{
    static const target *chosen;
    const char *name = chosen == NULL ? getenv("TALUS_FUZZ") : NULL;
    for (size_t i = 0; name != NULL && i < TL_COUNT(targets); i++) {
        chosen = strcmp(targets[i].name, name) == 0 ? &targets[i] : chosen;
    }
    if (chosen == NULL) {
        fputs("TALUS_FUZZ must name a harness\n", stderr);
        exit(TL_BAD_INPUT);
    }
    return chosen;
}

bool fuzz_accepts(const char *bytes, size_t length)
{
    return chosen_target()->harness(bytes, length);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    fuzz_accepts((const char *)bytes, length);
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t length, size_t most, unsigned seed)
{
    uint64_t dice = seed;
    fuzz_mutator *mutate = chosen_target()->mutate;
    return mutate != NULL && length > 0 && fuzz_roll(&dice, 4) > 0
               ? mutate((char *)bytes, length, most, &dice)
               : LLVMFuzzerMutate(bytes, length, most);
}

_Noreturn void fuzz_fail(const char *fact, const char *file, int line)
{
    fprintf(stderr, "%s:%d: it is not so that %s\n", file, line, fact);
    abort();
}

bool fuzz_tells(void)
{
    return getenv("TALUS_FUZZ_TELL") != NULL;
}

void fuzz_touch(const void *bytes, size_t length)
{
    char copy[4096];
    for (size_t at = 0; at < length; at += sizeof copy) {
        memcpy(copy, (const char *)bytes + at,
               length - at < sizeof copy ? length - at : sizeof copy);
        __asm__ volatile("" : : "r"(copy) : "memory");
    }
}

void fuzz_touch_text(const char *text)
{
    fuzz_touch(text, strlen(text));
}

const char *fuzz_file(const char *bytes, size_t length)
{
    static int file = -1;
    static char path[32];
    if (file < 0) {
        file = memfd_create("input", 0);
        snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    }
    FUZZ_REQUIRE(ftruncate(file, (off_t)length) == 0);
    FUZZ_REQUIRE(pwrite(file, bytes, length, 0) == (ssize_t)length);
    return path;
}
