/* All that talus asks of MPI. It is a module that is loaded only for ranks, since loading an MPI
 * library takes as long as a small run does. The module uses nothing of the program but its hooks.
 */
#ifndef TALUS_CLI_MPI_MODULE_H
#define TALUS_CLI_MPI_MODULE_H

#include "base/ranks.h"

typedef struct tl_mpi_hooks {
    void (*fail)(const char *cause); /* does not return */
    void (*watch)(void);             /* called a few times a second during a long wait */
} tl_mpi_hooks;

typedef struct tl_mpi {
    const char *talus_version; /* first, in every version */
    bool needs_pmix;           /* from srun, without which it would end the process */
    const char *(*library)(void);

    /* Fills in all but the traffic. The count may be 1. */
    void (*start)(tl_mpi_hooks hooks, tl_ranks *ranks);
    void (*finish)(void);
    void (*abort)(int status); /* ends every rank, and may return before this one has ended */
    double (*waited)(void);    /* s spent in the transport */
} tl_mpi;

/* The module's one symbol. */
extern const tl_mpi tl_mpi_module;

/* In the program. The failure, TL_BAD_INPUT, says why there is no MPI. */
tl_status tl_mpi_load(const tl_mpi **mpi, tl_error *error);

#endif
