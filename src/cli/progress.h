/* How far a run has come: a bar on a terminal, a line now and then in a log. Times are seconds of
 * wall time since the run began. */
#ifndef TALUS_CLI_PROGRESS_H
#define TALUS_CLI_PROGRESS_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

typedef struct tl_progress {
    FILE *stream;     /* NULL to show nothing */
    int columns;      /* of the terminal; 0 for a log */
    const char *name; /* begins each line of a log */
    int64_t step_count;
    double step;   /* s */
    double shown;  /* when something was last shown */
    bool standing; /* the bar is on the screen */
    int64_t first_step;
    const char *amount; /* stands in place of the simulated time: "3 of 8 cases". May be NULL */
} tl_progress;

/* The columns for a bar on standard error: 0 unless that is a terminal, and ours to draw on. */
int tl_progress_columns(void);

/* Seconds on a clock that never jumps. */
double tl_progress_clock(void);

/* Call it after every step; it decides when to show. */
void tl_progress_update(tl_progress *progress, int64_t steps, double elapsed);

/* Makes way for a message. */
void tl_progress_erase(tl_progress *progress);

/* Leaves the full bar, with the time taken, on a terminal. */
void tl_progress_finish(tl_progress *progress, double elapsed);

#endif
