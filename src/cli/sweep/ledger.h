/* The results of a shard's cases. Each is appended to the shard's own log as it comes, after the
 * case's file has its name, so a kill at any moment loses only a line that is then made again. The
 * logs of runs that were sharded otherwise are read too. Memory holds only where each line is.
 *
 * The lock on its log is a shard's hold on its cases. */
#ifndef TALUS_CLI_SWEEP_LEDGER_H
#define TALUS_CLI_SWEEP_LEDGER_H

#include "cli/sweep/result.h"

typedef struct tl_ledger_entry {
    uint64_t offset;
    uint32_t log;
    uint8_t state; /* a tl_case_state */
    bool fresh;    /* this process has handed the case out */
} tl_ledger_entry;

typedef struct tl_ledger {
    const tl_sweep *sweep;
    uint64_t key;             /* of the lines */
    uint64_t columns;         /* as in a result */
    tl_ledger_entry *entries; /* [count] by position in the shard */
    uint64_t count;
    struct tl_ledger_log *logs; /* the shard's own is the last */
    size_t log_count;
    int file; /* that one, locked; -1 when merging */
    uint64_t size;
    double synced_at; /* s */
    bool resumed;     /* what earlier runs left is used */
    tl_buffer line;
} tl_ledger;

/* Takes hold of the folder, which must exist, as --resume and --force say, and reads what is
 * finished. With --merge it only reads. Close the ledger either way. */
tl_status tl_ledger_open(tl_ledger *ledger, const tl_sweep *sweep, tl_error *error);
void tl_ledger_close(tl_ledger *ledger);

tl_status tl_ledger_add(tl_ledger *ledger, const tl_case_result *result, tl_error *error);

/* Makes what was added last through a power cut. Adding does so every few seconds. */
tl_status tl_ledger_sync(tl_ledger *ledger, tl_error *error);

/* The result's texts last until the next call. */
tl_status tl_ledger_get(tl_ledger *ledger, uint64_t position, tl_case_result *result,
                        tl_error *error);

#endif
