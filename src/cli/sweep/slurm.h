/* A sweep as a Slurm job array, a shard to a job. */
#ifndef TALUS_CLI_SWEEP_SLURM_H
#define TALUS_CLI_SWEEP_SLURM_H

#include "cli/sweep/sweep.h"

enum {
    TL_MOST_ARRAY_JOBS = 1000 /* within Slurm's default MaxArraySize */
};

/* Prints the script on standard output, and writes nothing. */
tl_status tl_sweep_print_script(const tl_sweep *sweep, tl_error *error);

#endif
