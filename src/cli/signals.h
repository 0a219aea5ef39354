/* Signals that ask a job to end: SIGTERM, SIGUSR1, SIGHUP, SIGXCPU and SIGINT. */
#ifndef TALUS_CLI_SIGNALS_H
#define TALUS_CLI_SIGNALS_H

#include <signal.h>
#include <stdbool.h>

enum {
    TL_GRACE_SECONDS = 10
};

/* What such a signal does. To end is to exit with TL_STOPPED, or to die of SIGINT. A second SIGINT
 * ends the process at once; the others may come twice, from a scheduler and from a wrapper. */
typedef enum tl_signal_manner {
    TL_SIGNAL_ENDS,  /* there is nothing to save yet */
    TL_SIGNAL_WAITS, /* it is noted, and ends the process if the grace runs out in this manner */
    TL_SIGNAL_NOTED  /* a checkpoint or a result is being written */
} tl_signal_manner;

/* From the first call on, a closed pipe is only a failed write. A signal that was ignored, as under
 * nohup, stays so. */
void tl_signals_handle(tl_signal_manner manner);

void tl_signals_endings(sigset_t *set);

/* For one of several ranks, which no SIGINT may kill while the others live: from now on it is like
 * the other signals. */
void tl_signals_in_company(void);

/* While this holds, a signal is only noted, whatever the manner. */
void tl_signals_defer(bool defer);

/* Acts as if that one had come. */
void tl_signals_take(int number);

/* The first that came, or 0. */
int tl_signals_caught(void);

/* Dies of SIGINT if that came, so that a shell's loop stops too. */
void tl_signals_pass_on(void);

#endif
