/* The threads, instruction set and memory that this process may use. */
#ifndef TALUS_CLI_MACHINE_H
#define TALUS_CLI_MACHINE_H

#include "cli/command.h"
#include "world/world.h"

/* A row of an option table; its field is an int, 0 when not given. */
/* clang-format off */
#define TL_THREADS_OPTION(offset)                                                                  \
    {"threads", 'j', TL_OPTION_INTEGER, (offset), "N", .least = 1, .most = TL_MOST_THREADS,        \
     .help = "Threads to use. Default: OMP_NUM_THREADS, else SLURM_CPUS_PER_TASK, else the CPUs "  \
             "that this process is allowed"}
/* clang-format on */

/* `threads` is 0 for the default. Fails if TALUS_SIMD names no path that this machine has. Close
 * the machine either way. */
tl_status tl_machine_open(int threads, tl_machine *machine, tl_error *error);
void tl_machine_close(tl_machine *machine);

/* How many ranks, this one included, have its node, and just the CPUs that it has. */
typedef struct tl_sharing {
    int node, cpus;
    bool quiet; /* another gives the warnings */
} tl_sharing;

/* As tl_machine_open, with a rank's share of the CPUs and the memory. */
tl_status tl_machine_open_share(int threads, tl_sharing sharing, tl_machine *machine,
                                tl_error *error);

/* A hash of which CPUs this process may use. */
uint64_t tl_machine_cpu_set(void);

/* The bytes that this process may use; 0 if nothing says. */
double tl_machine_memory(void);

/* The bytes that may still be written to the file system that holds `path`; infinite if unknown. */
double tl_machine_free_disk(const char *path);

#endif
