/* The values that a sweep gives to keys, and the lists and ranges of --vary. */
#ifndef TALUS_CLI_SWEEP_VALUES_H
#define TALUS_CLI_SWEEP_VALUES_H

#include <strings.h>

#include "cli/sweep/scenes.h"

typedef struct tl_case_value {
    const char *yaml; /* for --set; NULL leaves the scene's own */
    const char *text; /* for the table: without YAML's quotes */
} tl_case_value;

/* One side of the grid: a --vary, or the case table. */
typedef struct tl_case_axis {
    const char **paths; /* [width] */
    size_t width;
    tl_case_value *values; /* [count, width] */
    size_t count;
    const char *file; /* a table's; else NULL */
    const int *lines; /* [count] in that */
} tl_case_axis;

static inline bool tl_path_is_seed(const char *path)
{
    return strcasecmp(path, "seed") == 0;
}

/* The length of `text` up to its first `mark` that is in no quoted name. */
size_t tl_path_length(const char *text, char mark);

/* A word that YAML would refuse or cut short (@home, a #1) is text as it stands. In a table's
 * `cell`, so is a list or map without brackets. The message gives the cause alone. */
tl_status tl_case_value_read(const char *written, bool cell, tl_arena *arena, tl_case_value *value,
                             tl_error *error);

/* Reads the PATH=VALUES of a --vary. The scene tells whether a range must be of whole numbers. */
tl_status tl_case_axis_vary(const char *option, tl_sweep_scenes *scenes, tl_arena *arena,
                            tl_case_axis *axis, tl_error *error);

#endif
