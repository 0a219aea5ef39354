/* A process that runs cases one after another, as `talus run` would. Processes, since HDF5 is for
 * one thread at a time, and since a case that crashes or is killed must take no other with it.
 *
 * It reads a case's number, as a uint64_t, from its socket, and answers with lines there. The
 * socket is its standard error too, so a line without one of these marks is what it said as it
 * died. */
#ifndef TALUS_CLI_SWEEP_WORKER_H
#define TALUS_CLI_SWEEP_WORKER_H

#include <stdatomic.h>
#include <sys/types.h>

#include "cli/simulate.h"
#include "cli/sweep/sweep.h"

enum {
    TL_MARK_RESULT = '\1',  /* then a tl_case_result, with the key 0 */
    TL_MARK_WARNING = '\2', /* then a place, a tab and the message */
    TL_MARK_SYNCING = '\3', /* its case needs no more CPU, and waits for the disk */
    TL_CASE_PARTS = 1000
};

/* Memory that a worker shares with the sweep. */
typedef struct tl_worker_board {
    atomic_int threads; /* that its case may have; they grow when no other case is waiting */
    atomic_int parts;   /* of its case that are done, in TL_CASE_PARTS */
    tl_tally tally;     /* of all its cases; to be read once it has ended */
} tl_worker_board;

/* For a new child of `parent`, with which it dies. SIGUSR1 stops its case, and closing the socket's
 * other end ends it. */
_Noreturn void tl_worker_serve(const tl_sweep *sweep, bool resume, pid_t parent, int socket,
                               tl_worker_board *board);

#endif
