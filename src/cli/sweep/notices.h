/* What a sweep says on standard error while it runs: progress, and the errors and warnings of its
 * cases. Ten thousand cases may have one fault, so repeats and long lists are cut. */
#ifndef TALUS_CLI_SWEEP_NOTICES_H
#define TALUS_CLI_SWEEP_NOTICES_H

#include "cli/progress.h"
#include "cli/sweep/result.h"

enum {
    TL_MOST_CASE_WARNINGS = 20
};

/* Zeroed but for `sweep`, it has said nothing. */
typedef struct tl_notices {
    const tl_sweep *sweep;
    tl_progress progress;
    uint64_t failures;
    uint64_t warnings[TL_MOST_CASE_WARNINGS]; /* hashes of those given */
    size_t warning_count;
} tl_notices;

/* For a case that is not complete. */
void tl_notices_failure(tl_notices *notices, const tl_case_result *result);

/* `place` is as in a tl_error. */
void tl_notices_warning(tl_notices *notices, uint64_t index, const char *place, const char *text);

#endif
