/* How a case ended, and that as one line of text: what a worker sends, and a shard's log keeps. */
#ifndef TALUS_CLI_SWEEP_RESULT_H
#define TALUS_CLI_SWEEP_RESULT_H

#include "cli/sweep/sweep.h"

/* From the least grave. */
typedef enum tl_case_state {
    TL_CASE_COMPLETE,
    TL_CASE_MISSED, /* an item of `expect` */
    TL_CASE_FAILED,
    TL_CASE_INVALID, /* this and the rest may end otherwise another time */
    TL_CASE_PENDING,
    TL_CASE_ABORTED, /* by the system, or by a crash */
    TL_CASE_STATES
} tl_case_state;

typedef struct tl_case_result {
    uint64_t index;
    tl_case_state state;
    uint64_t seed, hash;
    uint64_t assets;     /* tl_sweep_assets_hash of its scene */
    uint64_t columns;    /* a hash of the header that `cells` belong under */
    const char *cells;   /* what was collected, as CSV; "" if nothing was */
    const char *message; /* why it is not complete */
} tl_case_result;

const char *tl_case_state_name(tl_case_state state);
tl_status tl_case_state_status(tl_case_state state);
tl_case_state tl_case_state_of(tl_status status);

/* Whether the simulation ran to an end, and so has a hash and would end so again. */
static inline bool tl_case_is_finished(tl_case_state state)
{
    return state <= TL_CASE_FAILED;
}

static inline bool tl_case_is_kept(const tl_sweep *sweep, tl_case_state state)
{
    const int keep = sweep->given->keep;
    return keep == TL_KEEP_ALL || (keep == TL_KEEP_FAILED && state != TL_CASE_COMPLETE);
}

/* Appends the line, which ends in a checksum that starts from `key`. */
void tl_case_result_write(const tl_case_result *result, uint64_t key, tl_buffer *out);

/* False for a line that is torn, damaged or of another key. The result's texts lie in `line`. */
bool tl_case_result_read(char *line, uint64_t key, tl_case_result *result);

#endif
