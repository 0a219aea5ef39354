#include "cli/sweep/cases.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/random.h"
#include "base/text.h"
#include "cli/sweep/case_table.h"
#include "cli/value.h"
#include "scene/node.h"
#include "scene/tables.h"

#define NO_SEED "a seed is a whole number from 0 to 2^64 - 1, not \"%.80s\""

/* Digits alone are read exactly, as the scene's seed is. */
static bool read_seed(const char *text, uint64_t *seed)
{
    if (text[0] != '\0' && text[strspn(text, "0123456789")] == '\0') {
        errno = 0;
        *seed = strtoull(text, NULL, 10);
        return errno == 0;
    }
    double value = 0;
    const bool valid =
        tl_value_number(text, &value) && value >= 0 && value <= 0x1p53 && value == floor(value);
    *seed = valid ? (uint64_t)value : 0;
    return valid;
}

static tl_status check_seeds(const tl_case_column *column, tl_error *error)
{
    const tl_case_axis *axis = column->axis;
    for (size_t row = 0; row < axis->count; row++) {
        const tl_case_value *value = tl_case_value_of(column, row * column->stride);
        if (value->yaml != NULL && !read_seed(value->text, &(uint64_t){0})) {
            const tl_place place = {axis->file, axis->file != NULL ? axis->lines[row] : 0, 0};
            return tl_fail_at(error, TL_BAD_INPUT, place, NO_SEED, value->text);
        }
    }
    return TL_OK;
}

/* A parameter's bare name is the likeliest slip, and one that the loader would not guess. */
static tl_status check_path(const tl_case_column *column, tl_error *error)
{
    const char *path = column->path;
    if (strpbrk(path, ".[\"'") != NULL || tl_name_is_private(path) ||
        tl_key_child(&tl_scene_key, path) != NULL) {
        return TL_OK;
    }
    const char *file = column->axis->file;
    return tl_fail_at(error, TL_BAD_INPUT, (tl_place){.file = file},
                      "%s \"%.80s\" is no key of a scene; give a whole path, such as "
                      "parameters.%.80s%s",
                      file != NULL ? "the column" : "--vary:", path, path,
                      file != NULL ? ", or start a label's name with x-" : "");
}

static tl_status add_column(tl_cases *cases, tl_case_column column, tl_error *error)
{
    const tl_place place = {.file = column.axis->file};
    TL_TRY(check_path(&column, error));
    bool twice = tl_path_is_seed(column.path) && cases->seed.axis != NULL;
    for (size_t i = 0; i < cases->column_count; i++) {
        twice = twice || strcmp(cases->columns[i].path, column.path) == 0;
    }
    if (twice) {
        return tl_fail_at(error, TL_BAD_INPUT, place, "%.200s is varied twice", column.path);
    }
    if (cases->scenes->options.duration != NULL && strcasecmp(column.path, "duration") == 0) {
        return tl_fail_at(error, TL_BAD_INPUT, place,
                          "duration is varied, and --duration would undo that");
    }
    if (tl_path_is_seed(column.path)) {
        cases->seed = column;
        return check_seeds(&column, error);
    }
    cases->columns[cases->column_count++] = column;
    return TL_OK;
}

static tl_status lay_out(tl_cases *cases, tl_arena *arena, tl_error *error)
{
    double count = fmax((double)cases->seeds, 1);
    size_t width = 0;
    for (size_t i = 0; i < cases->axis_count; i++) {
        count *= (double)cases->axes[i].count;
        width += cases->axes[i].width;
    }
    if (count > TL_MOST_CASES) {
        return tl_fail(error, TL_BAD_INPUT, "that makes %.15g cases, and a sweep may have %d",
                       count, TL_MOST_CASES);
    }
    cases->count = (uint64_t)count;
    cases->columns = tl_arena_allocate(arena, width, sizeof *cases->columns);
    uint64_t stride = cases->count;
    for (const tl_case_axis *axis = cases->axes; axis < cases->axes + cases->axis_count; axis++) {
        stride /= axis->count;
        for (size_t i = 0; i < axis->width; i++) {
            TL_TRY(add_column(cases, (tl_case_column){axis->paths[i], axis, i, stride}, error));
        }
    }
    return TL_OK;
}

tl_status tl_cases_make(tl_cases *cases, const tl_case_options *options, tl_sweep_scenes *scenes,
                        tl_arena *arena, tl_error *error)
{
    *cases = (tl_cases){.seeds = (uint64_t)options->seeds, .scenes = scenes};
    const char *seed = scenes->options.seed;
    if (seed != NULL && !read_seed(seed, &(uint64_t){0})) {
        return tl_fail(error, TL_BAD_INPUT, "--seed: " NO_SEED, seed);
    }
    cases->axes = tl_arena_allocate(arena, options->varies.count + 1, sizeof *cases->axes);
    if (options->table != NULL) {
        TL_TRY(tl_case_table_read(options->table, arena, &cases->axes[cases->axis_count++], error));
    }
    for (size_t i = 0; i < options->varies.count; i++) {
        TL_TRY(tl_case_axis_vary(options->varies.items[i], scenes, arena,
                                 &cases->axes[cases->axis_count++], error));
    }
    return lay_out(cases, arena, error);
}

static size_t row_of(const tl_case_column *column, uint64_t index)
{
    return (size_t)(index / column->stride % column->axis->count);
}

const tl_case_value *tl_case_value_of(const tl_case_column *column, uint64_t index)
{
    return &column->axis->values[row_of(column, index) * column->axis->width + column->offset];
}

static bool has_listed_seed(const tl_cases *cases, uint64_t index)
{
    return cases->seed.axis != NULL && tl_case_value_of(&cases->seed, index)->yaml != NULL;
}

uint64_t tl_case_seed(const tl_cases *cases, uint64_t index)
{
    uint64_t first = cases->scenes->seed;
    if (has_listed_seed(cases, index)) {
        read_seed(tl_case_value_of(&cases->seed, index)->text, &first);
    }
    return first + (cases->seeds > 0 ? index % cases->seeds : 0);
}

static bool sets_seed(const tl_cases *cases, uint64_t index)
{
    return cases->seeds > 0 || has_listed_seed(cases, index);
}

tl_status tl_case_load(const tl_cases *cases, uint64_t index, tl_scene *scene)
{
    tl_words sets = {tl_allocate(cases->column_count, sizeof *sets.items), 0};
    for (size_t i = 0; i < cases->column_count; i++) {
        const tl_case_value *value = tl_case_value_of(&cases->columns[i], index);
        if (value->yaml != NULL) {
            tl_buffer set = {0};
            tl_buffer_print(&set, "%s=%s", cases->columns[i].path, value->yaml);
            sets.items[sets.count++] = set.bytes;
        }
    }
    char seed[24];
    snprintf(seed, sizeof seed, "%" PRIu64, tl_case_seed(cases, index));
    const tl_status status =
        tl_sweep_scenes_load(cases->scenes, sets, sets_seed(cases, index) ? seed : NULL, scene);
    for (size_t i = 0; i < sets.count; i++) {
        free((void *)sets.items[i]);
    }
    free(sets.items);
    return status;
}

void tl_case_describe(const tl_cases *cases, uint64_t index, tl_buffer *out)
{
    tl_buffer values = {0};
    const tl_case_axis *table = &cases->axes[0];
    if (table->file != NULL) {
        const uint64_t row = index / (cases->count / table->count);
        tl_buffer_print(&values, ", %s:%d", table->file, table->lines[row]);
    }
    for (size_t i = 0; i < cases->column_count; i++) {
        const tl_case_value *value = tl_case_value_of(&cases->columns[i], index);
        if (value->yaml != NULL) {
            tl_buffer_print(&values, ", %s=%.80s", cases->columns[i].path, value->yaml);
        }
    }
    if (sets_seed(cases, index)) {
        tl_buffer_print(&values, ", seed=%" PRIu64, tl_case_seed(cases, index));
    }
    tl_buffer_print(out, "case %" PRIu64, index);
    if (values.length > 0) {
        tl_buffer_print(out, " (%.600s)", values.bytes + strlen(", "));
    }
    tl_buffer_free(&values);
}

static void identify_column(const tl_case_column *column, tl_buffer *out)
{
    uint64_t hash = column->stride;
    for (size_t row = 0; row < column->axis->count; row++) {
        const tl_case_value *value = tl_case_value_of(column, row * column->stride);
        hash = tl_mix_in_text(hash, value->yaml != NULL ? value->yaml : "");
    }
    tl_buffer_append_text(out, "the list of values of ");
    tl_text_printable(out, column->path);
    tl_buffer_print(out, ": %016" PRIx64 "\n", hash);
}

void tl_cases_identify(const tl_cases *cases, tl_buffer *out)
{
    tl_buffer_print(out, "the number of seeds: %" PRIu64 "\nthe number of cases: %" PRIu64 "\n",
                    cases->seeds, cases->count);
    for (size_t i = 0; i < cases->column_count; i++) {
        identify_column(&cases->columns[i], out);
    }
    if (cases->seed.axis != NULL) {
        identify_column(&cases->seed, out);
    }
}
