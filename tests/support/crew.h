/* Ranks that are threads of one process. Unlike MPI, they notice at once when two of them are not
 * in the same collective call, and abort. */
#ifndef TALUS_TESTS_SUPPORT_CREW_H
#define TALUS_TESTS_SUPPORT_CREW_H

#include "base/ranks.h"

enum {
    MOST_IN_A_CREW = 8
};

/* Runs `work` as each of so many ranks, and returns when all are done. One alone gets NULL. */
void crew_run(int count, void (*work)(tl_ranks *ranks, void *context), void *context);

#endif
