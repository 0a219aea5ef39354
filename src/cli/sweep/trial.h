/* Tries some cases without running them, so that a mistake is refused once and not in every case.
 */
#ifndef TALUS_CLI_SWEEP_TRIAL_H
#define TALUS_CLI_SWEEP_TRIAL_H

#include "cli/sweep/sweep.h"

/* Fits the collection, alike on every machine, and sets `case_memory`. Prints why, if no case that
 * it tries can start. */
tl_status tl_sweep_try(tl_sweep *sweep, tl_error *error);

#endif
