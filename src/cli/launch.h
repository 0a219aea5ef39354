/* Whether a launcher has started this process as one of several tasks, as its environment says. */
#ifndef TALUS_CLI_LAUNCH_H
#define TALUS_CLI_LAUNCH_H

#include <stdbool.h>

/* Set to anything but 0, it makes each task a process of its own. */
#define TL_SEPARATE_TASKS "TALUS_SEPARATE_TASKS"

typedef struct tl_launch {
    int task;       /* from 0 */
    int count;      /* 1 for a process that is alone; 0 if the launcher does not say */
    bool by_srun;   /* directly, and not through an mpirun */
    bool with_pmix; /* it offers MPI that way to find the other tasks */
    bool ends_job;  /* it is known to end the others when a task exits without them */
} tl_launch;

tl_launch tl_launch_find(void);

#endif
