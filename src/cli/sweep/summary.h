/* The end of a sweep: its table and reports, what it prints, and its exit status. */
#ifndef TALUS_CLI_SWEEP_SUMMARY_H
#define TALUS_CLI_SWEEP_SUMMARY_H

#include "cli/sweep/crew.h"

/* Gives the gravest status among the cases, with no message, unless a file cannot be written. */
tl_status tl_sweep_conclude(tl_ledger *ledger, tl_notices *notices, const tl_crew_account *account,
                            tl_error *error);

#endif
