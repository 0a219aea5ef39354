/* What the tests of recording share: a folder to work in, and runs of small scenes. */
#ifndef TALUS_TESTS_RECORD_WORKSHOP_H
#define TALUS_TESTS_RECORD_WORKSHOP_H

#include <stdbool.h>
#include <string.h>

#include "base/buffer.h"
#include "record/recorder.h"
#include "support/suite.h"

/* Asserts that a call succeeds. It is given `&error`. */
#define SUCCEEDS(call)                                                                             \
    do {                                                                                           \
        tl_error error = {0};                                                                      \
        const tl_status succeeds_status = (call);                                                  \
        ck_assert_msg(succeeds_status == TL_OK, "%s: %s", #call, error.message);                   \
    } while (0)

/* Asserts that a call fails with `expected` and a message that holds `words`. */
#define FAILS(call, expected, words)                                                               \
    do {                                                                                           \
        tl_error error = {0};                                                                      \
        const tl_status fails_status = (call);                                                     \
        ck_assert_int_eq(fails_status, expected);                                                  \
        ck_assert_msg(strstr(error.message, words) != NULL, "said: %s", error.message);            \
    } while (0)

/* Makes a new, empty folder the current one; and removes it with its files. */
void workshop_enter(void);
void workshop_leave(void);

int workshop_file_count(void);
tl_buffer workshop_read(const char *path);
void workshop_write(const char *path, const void *bytes, size_t length);
bool workshop_same_bytes(const char *a, const char *b);

/* A run in progress, at a step that has been recorded. */
typedef struct workshop_run {
    tl_scene scene;
    tl_world *world;
    tl_recorder *recorder;
} workshop_run;

void workshop_load(const char *yaml, tl_scene *scene);
void workshop_start(workshop_run *run, const char *yaml, const char *path, bool force);
void workshop_advance(workshop_run *run, int64_t steps);

/* Takes the steps that are left, and finishes. */
void workshop_complete(workshop_run *run);
void workshop_stop(workshop_run *run);

/* Runs a scene from start to end, and opens its recording. */
tl_recording *workshop_record(const char *yaml, const char *path);

#endif
