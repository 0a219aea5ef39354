/* Harnesses for libFuzzer, all in one program: $TALUS_FUZZ picks one. They run in the folder that
 * seeds.py has filled, and open no file that an input names. */
#ifndef TALUS_TESTS_FUZZ_HARNESS_H
#define TALUS_TESTS_FUZZ_HARNESS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"
#include "model/model.h"
#include "world/world.h"

/* Gives the bytes, which no NUL follows, to a reader. Returns whether that accepted them. */
typedef bool fuzz_harness(const char *bytes, size_t length);

fuzz_harness fuzz_csv, fuzz_obj, fuzz_stl, fuzz_ply, fuzz_grid, fuzz_png, fuzz_hash_list;
fuzz_harness fuzz_scene, fuzz_override, fuzz_expression, fuzz_pc2, fuzz_table, fuzz_shape;
fuzz_harness fuzz_journal, fuzz_series, fuzz_snapshot, fuzz_import;

/* Changes an input in a way that suits its format, and gives the new length, up to `most`. */
typedef size_t fuzz_mutator(char *bytes, size_t length, size_t most, uint64_t *dice);

fuzz_mutator fuzz_mutate_text, fuzz_mutate_scene, fuzz_mutate_journal, fuzz_mutate_patches;

/* A number below `count`. */
size_t fuzz_roll(uint64_t *dice, size_t count);

/* Overwrites an item with a value at an edge of its type, or with one near its own. */
void fuzz_distort(void *item, tl_scalar_type type, uint64_t *dice);

/* Ends the program if a reader has broken what its header promises. */
#define FUZZ_REQUIRE(fact) ((fact) ? (void)0 : fuzz_fail(#fact, __FILE__, __LINE__))
_Noreturn void fuzz_fail(const char *fact, const char *file, int line);

/* Whether $TALUS_FUZZ_TELL asks for a scene's errors, and for what patches do to a state. */
bool fuzz_tells(void);

/* Reads each byte, so that AddressSanitizer checks them. */
void fuzz_touch(const void *bytes, size_t length);
void fuzz_touch_text(const char *text);

/* The path of a file in memory with these bytes, until the next call. */
const char *fuzz_file(const char *bytes, size_t length);

/* A few words of a scene may rightly ask for gigabytes and minutes. This runs `harness`, but under
 * AddressSanitizer gives up once that has allocated much, and frees what it held. So `harness` may
 * keep nothing for later, and hold no file open. */
bool fuzz_within_budget(fuzz_harness *harness, const char *bytes, size_t length);

/* Loads a scene of one second, whose files named input.* are `input`, and starts and steps it if it
 * is small. */
bool fuzz_run_scene(const char *text, const char *input, size_t length);

/* One thread and little memory. */
tl_machine fuzz_machine(void);

/* Reads what a recorder would, and takes a step. */
void fuzz_step(tl_world *world);

/* libFuzzer's interface, which replay.c stands in for. */
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t length, size_t most, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *bytes, size_t length, size_t most);

/* What the chosen harness gives. */
bool fuzz_accepts(const char *bytes, size_t length);

#endif
