/* The files that list a sweep's cases. They are written from the ledger a row at a time, and depend
 * on nothing else: not on when, where or in what order the cases ran. */
#ifndef TALUS_CLI_SWEEP_TABLES_H
#define TALUS_CLI_SWEEP_TABLES_H

#include "cli/sweep/ledger.h"

tl_status tl_sweep_write_table(tl_ledger *ledger, const char *path, tl_error *error);

/* A test case for each. `counts` is by tl_case_state. */
tl_status tl_sweep_write_junit(tl_ledger *ledger, const uint64_t *counts, const char *path,
                               tl_error *error);

#endif
