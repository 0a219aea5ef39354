#include "cli/launch.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const tl_launch alone = {.count = 1};

/* -1 if the variable holds no whole number from 0 up. */
static int number_in(const char *variable)
{
    const char *text = getenv(variable);
    char *end = NULL;
    const long number = text != NULL ? strtol(text, &end, 10) : -1;
    return number >= 0 && number <= INT_MAX && end != text && *end == '\0' ? (int)number : -1;
}

static bool read_place(const char *task, const char *count, tl_launch *launch)
{
    launch->task = number_in(task);
    launch->count = number_in(count);
    return launch->task >= 0 && launch->task < launch->count;
}

/* `srun --pty -n 4 bash` gives a shell that is task 0 of 4, and leads its session. What is typed
 * there runs once. */
static bool is_typed_in_a_task(void)
{
    return getenv("SLURM_PTY_PORT") != NULL && number_in("SLURM_PROCID") == 0 &&
           getsid(0) != getpid();
}

/* The innermost launcher comes first: an mpirun starts its own daemons with srun, and its tasks
 * inherit their variables. SLURM_NTASKS says nothing, since a batch script has it too. */
static tl_launch find_launcher(void)
{
    tl_launch launch = {.ends_job = true};
    if (read_place("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", &launch) ||
        read_place("MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE", &launch) ||
        (getenv("MPI_LOCALNRANKS") != NULL && read_place("PMI_RANK", "PMI_SIZE", &launch))) {
        return launch;
    }
    if (is_typed_in_a_task()) {
        return alone;
    }
    tl_launch step = {.by_srun = true};
    const bool in_step = read_place("SLURM_PROCID", "SLURM_STEP_NUM_TASKS", &step);
    launch.ends_job = false;
    if (read_place("PMI_RANK", "PMI_SIZE", &launch)) {
        launch.by_srun = in_step && step.count == launch.count;
        return launch;
    }
    if (in_step) {
        return step;
    }
    static const char *const uncounted[] = {"PMIX_RANK", "PMI_RANK", "PMI_ID"};
    for (size_t i = 0; i < sizeof uncounted / sizeof *uncounted; i++) {
        if (number_in(uncounted[i]) >= 0) {
            return (tl_launch){.task = number_in(uncounted[i])};
        }
    }
    return alone;
}

tl_launch tl_launch_find(void)
{
    const char *separate = getenv(TL_SEPARATE_TASKS);
    if (separate != NULL && separate[0] != '\0' && strcmp(separate, "0") != 0) {
        return alone;
    }
    tl_launch launch = find_launcher();
    launch.with_pmix = getenv("PMIX_RANK") != NULL;
    return launch;
}
