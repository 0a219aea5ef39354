/* The cases of a sweep: the table's rows, times each --vary, times the seeds. They are numbered
 * from 0 with the seeds changing fastest, and a case's values are worked out from its number. */
#ifndef TALUS_CLI_SWEEP_CASES_H
#define TALUS_CLI_SWEEP_CASES_H

#include "cli/sweep/values.h"

enum {
    TL_MOST_CASES = 100000000
};

typedef struct tl_case_options {
    const char *table;
    tl_words varies;
    int seeds; /* 0 if not given */
} tl_case_options;

/* A path with its values. */
typedef struct tl_case_column {
    const char *path;
    const tl_case_axis *axis;
    size_t offset;   /* in a row of that */
    uint64_t stride; /* cases from one row to the next */
} tl_case_column;

typedef struct tl_cases {
    uint64_t count;
    tl_case_column *columns; /* without the seed's */
    size_t column_count;
    tl_case_column seed; /* its axis is NULL if there is none */
    uint64_t seeds;      /* 0 if not given */
    tl_case_axis *axes;
    size_t axis_count;
    tl_sweep_scenes *scenes;
} tl_cases;

/* All of it lies in the arena. */
tl_status tl_cases_make(tl_cases *cases, const tl_case_options *options, tl_sweep_scenes *scenes,
                        tl_arena *arena, tl_error *error);

const tl_case_value *tl_case_value_of(const tl_case_column *column, uint64_t index);

uint64_t tl_case_seed(const tl_cases *cases, uint64_t index);

/* Prints nothing. Free the scene either way. */
tl_status tl_case_load(const tl_cases *cases, uint64_t index, tl_scene *scene);

/* Appends "case 17 (parameters.depth=0.6, seed=2)". */
void tl_case_describe(const tl_cases *cases, uint64_t index, tl_buffer *out);

/* Appends lines of "what: value" that differ if any case does. */
void tl_cases_identify(const tl_cases *cases, tl_buffer *out);

#endif
