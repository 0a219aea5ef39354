/* Saved states. An input is the name of a recording in states/, a newline, and patches to its
 * snapshot, so it needs no checksum and stays short. */
#include <glob.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/assets.h"
#include "cli/rerun.h"
#include "fuzz/harness.h"
#include "scene/bundle.h"
#include "world/restore.h"

enum {
    MOST_PATCHES = 4,
    MOST_SUBSTEPS = 4
};

typedef struct patch {
    uint16_t array, item;
    uint32_t seed;
} patch;

/* What is read once of a recording. */
typedef struct subject {
    bool read;
    tl_scene scene;
    tl_state_table state;
    tl_buffer bundle;
} subject;

static void read_subject(const char *path, subject *out)
{
    tl_rerun rerun;
    tl_error error;
    int64_t step = 0;
    FUZZ_REQUIRE(tl_rerun_open(path, NULL, (tl_words){0}, &rerun, &error) == TL_OK);
    FUZZ_REQUIRE(tl_rerun_scene(&rerun, NULL, &out->scene, &error) == TL_OK);
    const int64_t before_end = out->scene.model.step_count - 1;
    FUZZ_REQUIRE(tl_recording_last_snapshot(rerun.recording, before_end, &step, &error) == TL_OK);
    FUZZ_REQUIRE(tl_recording_snapshot(rerun.recording, step, NULL, &out->state, &error) == TL_OK);
    FUZZ_REQUIRE(tl_assets_bundle(path, HUGE_VAL, &out->bundle, &error) == TL_OK);
    tl_rerun_close(&rerun);
    out->read = true;
}

/* NULL if the first line names none. */
static subject *find_subject(const char *bytes, size_t length)
{
    static glob_t paths;
    static subject *subjects;
    if (subjects == NULL) {
        FUZZ_REQUIRE(glob("states/*.h5", 0, NULL, &paths) == 0);
        subjects = tl_allocate(paths.gl_pathc, sizeof *subjects);
    }
    for (size_t i = 0; i < paths.gl_pathc; i++) {
        const char *name = paths.gl_pathv[i] + strlen("states/");
        const size_t size = strlen(name);
        if (length > size && bytes[size] == '\n' && memcmp(bytes, name, size) == 0) {
            if (!subjects[i].read) {
                read_subject(paths.gl_pathv[i], &subjects[i]);
            }
            return &subjects[i];
        }
    }
    return NULL;
}

/* Gives the array values of its own, of just that size. More items repeat the old ones. */
static char *reshape(tl_state_array *array, size_t count, tl_arena *arena)
{
    const size_t size = tl_scalar_size(array->type);
    char *values = tl_arena_allocate(arena, count, size);
    for (size_t at = 0; array->count > 0 && at < count; at += array->count) {
        memcpy(values + at * size, array->values, tl_least(array->count, count - at) * size);
    }
    array->count = count;
    return array->values = values;
}

/* All arrays of the same group and length grow or shrink together, as the columns of a table. */
static void resize_table(tl_state_table *state, tl_state_array like, size_t count)
{
    const size_t group = strcspn(like.name, "/") + 1;
    for (size_t i = 0; i < state->count; i++) {
        tl_state_array *array = &state->arrays[i];
        if (array->count % tl_most(like.count, 1) == 0 && (like.count > 0 || array->count == 0) &&
            strncmp(array->name, like.name, group) == 0) {
            reshape(array, count * (like.count > 0 ? array->count / like.count : 1), &state->arena);
        }
    }
}

static void apply(patch change, tl_state_table *state)
{
    FUZZ_REQUIRE(state->count > 0);
    tl_state_array *array = &state->arrays[change.array % state->count];
    uint64_t dice = change.seed;
    const size_t counts[] = {0, array->count + 1, array->count - (array->count > 0)};
    const size_t size = tl_scalar_size(array->type);
    const size_t way = fuzz_roll(&dice, array->count > 0 ? 16 : 3);
    const size_t item = change.item % tl_most(array->count, 1);
    char *values = reshape(array, array->count, &state->arena);
    if (way == 0) {
        reshape(array, counts[fuzz_roll(&dice, TL_COUNT(counts))], &state->arena);
    } else if (way == 1) {
        resize_table(state, *array, counts[fuzz_roll(&dice, TL_COUNT(counts))]);
    } else if (way == 2) {
        array->name = "lost/";
    } else if (way <= 4) {
        memmove(values + item * size, values + fuzz_roll(&dice, array->count) * size, size);
    } else {
        fuzz_distort(values + item * size, array->type, &dice);
        for (size_t i = 0; way == 5 && i < array->count; i++) {
            memmove(values + i * size, values + item * size, size);
        }
    }
    if (fuzz_tells()) {
        fprintf(stderr, "change %zu: %s has %zu items; item %zu is %.17g\n", way, array->name,
                array->count, item,
                item < array->count ? tl_scalar_value(array->type, array->values, item) : NAN);
    }
}

static void apply_all(const char *bytes, size_t length, tl_state_table *state)
{
    patch change;
    size_t at = (size_t)((const char *)memchr(bytes, '\n', length) + 1 - bytes);
    for (int i = 0; i < MOST_PATCHES && at + sizeof change <= length; i++, at += sizeof change) {
        memcpy(&change, bytes + at, sizeof change);
        apply(change, state);
    }
}

bool fuzz_snapshot(const char *bytes, size_t length)
{
    const subject *found = find_subject(bytes, length);
    if (found == NULL) {
        return false;
    }
    tl_state_table state = {0};
    for (size_t i = 0; i < found->state.count; i++) {
        tl_state_add(&state, found->state.arrays[i]);
    }
    apply_all(bytes, length, &state);
    tl_model model = found->scene.model;
    tl_world *world = NULL;
    tl_error error;
    const bool restored = tl_world_restore(&model, fuzz_machine(), &state, &world, &error) == TL_OK;
    tl_state_free(&state);
    if (restored) {
        model.max_substeps = MOST_SUBSTEPS;
        if (length % 2 == 0 || tl_world_begin_recording(world, &error) == TL_OK) {
            fuzz_step(world);
        }
        tl_world_destroy(world);
    }
    return restored;
}

bool fuzz_import(const char *bytes, size_t length)
{
    const subject *found = find_subject(bytes, length);
    if (found == NULL) {
        return false;
    }
    tl_state_table state = {0};
    tl_buffer bundle = {0};
    FUZZ_REQUIRE(tl_bundle_open(found->bundle.bytes, found->bundle.length, &state));
    apply_all(bytes, length, &state);
    for (size_t i = 0; i < state.count; i++) {
        const tl_state_array *array = &state.arrays[i];
        tl_bundle_add(&bundle, array->name, array->type, array->count, array->values);
    }
    tl_state_free(&state);
    char scene[64];
    snprintf(scene, sizeof scene, "dimensions: %d\nimports: {a: {file: input.h5}}",
             found->scene.model.dimensions);
    const bool loaded = fuzz_run_scene(scene, bundle.bytes, bundle.length);
    tl_buffer_free(&bundle);
    return loaded;
}

/* Keeps some of the patches, and adds one. */
size_t fuzz_mutate_patches(char *bytes, size_t length, size_t most, uint64_t *dice)
{
    const char *newline = memchr(bytes, '\n', length);
    const size_t first = newline != NULL ? (size_t)(newline + 1 - bytes) : length;
    const size_t count = tl_least((length - first) / sizeof(patch), MOST_PATCHES - 1);
    const size_t at = first + fuzz_roll(dice, count + 1) * sizeof(patch);
    const patch change = {(uint16_t)fuzz_roll(dice, UINT16_MAX),
                          (uint16_t)fuzz_roll(dice, UINT16_MAX),
                          (uint32_t)fuzz_roll(dice, UINT32_MAX)};
    if (at + sizeof change >= most) {
        return first;
    }
    memcpy(bytes + at, &change, sizeof change);
    bytes[at + sizeof change] = '\0';
    return at + sizeof change + fuzz_roll(dice, 2);
}
