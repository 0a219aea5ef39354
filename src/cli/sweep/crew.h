/* Hands a shard's unfinished cases to workers, and enters their results in the ledger. */
#ifndef TALUS_CLI_SWEEP_CREW_H
#define TALUS_CLI_SWEEP_CREW_H

#include "cli/simulate.h"
#include "cli/sweep/ledger.h"
#include "cli/sweep/notices.h"

/* What the workers did, together. */
typedef struct tl_crew_account {
    int parallel;         /* cases at once */
    uint64_t ended;       /* cases that got a result */
    bool stopped;         /* a signal or the budget left some without one */
    tl_tally tally;       /* without `first_step` and the watch's `since` */
    double cpu_time;      /* s */
    uint64_t peak_memory; /* bytes, of the largest */
} tl_crew_account;

/* Returns when all workers have ended. Fails only if results cannot be kept or no worker can be
 * started, and then stops the others as a signal would. */
tl_status tl_crew_run(tl_ledger *ledger, tl_notices *notices, tl_crew_account *account,
                      tl_error *error);

#endif
