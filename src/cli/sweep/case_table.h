/* The table of --cases: a header of paths, and a row for each case. */
#ifndef TALUS_CLI_SWEEP_CASE_TABLE_H
#define TALUS_CLI_SWEEP_CASE_TABLE_H

#include "cli/sweep/values.h"

/* `path` may be a pipe, or "-". */
tl_status tl_case_table_read(const char *path, tl_arena *arena, tl_case_axis *axis,
                             tl_error *error);

#endif
