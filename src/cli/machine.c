#define _GNU_SOURCE
#include "cli/machine.h"

#include <math.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/random.h"
#include "cli/cgroup.h"
#include "cli/console.h"

enum {
    MOST_CPUS = 1 << 14 /* that an affinity mask can name */
};

/* 0 if the variable is not set. OpenMP allows a list, whose first item is the outermost count. */
static long threads_from(const char *variable, bool quiet)
{
    const char *text = getenv(variable);
    if (text == NULL || text[0] == '\0') {
        return 0;
    }
    char *end = NULL;
    const long count = strtol(text, &end, 10);
    end += strspn(end, " ");
    if (count < 1 || (*end != '\0' && *end != ',')) {
        if (!quiet) {
            tl_console_message((tl_place){0}, "warning", "ignoring %s=%s: not a number of threads",
                               variable, text);
        }
        return 0;
    }
    return count;
}

static long cpus_by_affinity(void)
{
    cpu_set_t sets[MOST_CPUS / CPU_SETSIZE];
    if (sched_getaffinity(0, sizeof sets, sets) != 0) {
        return sysconf(_SC_NPROCESSORS_ONLN);
    }
    return CPU_COUNT_S(sizeof sets, sets);
}

uint64_t tl_machine_cpu_set(void)
{
    uint64_t words[MOST_CPUS / 64] = {0};
    uint64_t hash = 0;
    sched_getaffinity(0, sizeof words, (cpu_set_t *)words);
    for (size_t i = 0; i < TL_COUNT(words); i++) {
        hash = tl_mix_in(hash, words[i]);
    }
    return hash;
}

/* An mpirun in a Slurm job may start more ranks than the job has tasks, so SLURM_CPUS_PER_TASK is
 * only a limit for ranks that share a node. */
static int default_threads(double cpu_quota, tl_sharing sharing)
{
    long count = threads_from("OMP_NUM_THREADS", sharing.quiet);
    if (count == 0) {
        const long share =
            (long)fmin((double)cpus_by_affinity() / sharing.cpus, ceil(cpu_quota) / sharing.node);
        count = threads_from("SLURM_CPUS_PER_TASK", sharing.quiet);
        count = count == 0 || (sharing.node > 1 && count > share) ? share : count;
    }
    return count < 1 ? 1 : count > TL_MOST_THREADS ? TL_MOST_THREADS : (int)count;
}

static double memory_by_ulimit(void)
{
    struct rlimit space = {.rlim_cur = RLIM_INFINITY};
    struct rlimit data = space;
    getrlimit(RLIMIT_AS, &space);
    getrlimit(RLIMIT_DATA, &data);
    const rlim_t least = space.rlim_cur < data.rlim_cur ? space.rlim_cur : data.rlim_cur;
    return least != RLIM_INFINITY ? (double)least : HUGE_VAL;
}

/* Read once: that is a tenth of a small case of a sweep. */
static tl_cgroup_limits cgroup_limits(void)
{
    static tl_cgroup_limits limits;
    static bool known;
    limits = known ? limits : tl_cgroup_read("/proc/self");
    known = true;
    return limits;
}

static double usable_memory(int ranks)
{
    const long pages = sysconf(_SC_PHYS_PAGES);
    const double installed = pages > 0 ? (double)pages * (double)sysconf(_SC_PAGESIZE) : HUGE_VAL;
    const double bytes = fmin(fmin(installed, cgroup_limits().memory) / ranks, memory_by_ulimit());
    return isfinite(bytes) ? bytes : 0;
}

double tl_machine_memory(void)
{
    return usable_memory(1);
}

tl_status tl_machine_open(int threads, tl_machine *machine, tl_error *error)
{
    return tl_machine_open_share(threads, (tl_sharing){1, 1, false}, machine, error);
}

tl_status tl_machine_open_share(int threads, tl_sharing sharing, tl_machine *machine,
                                tl_error *error)
{
    *machine = (tl_machine){0};
    TL_TRY(tl_simd_choose(getenv("TALUS_SIMD"), &machine->simd, error));
    machine->memory = usable_memory(sharing.node);
    machine->pool =
        tl_pool_create(threads > 0 ? threads : default_threads(cgroup_limits().cpus, sharing));
    return TL_OK;
}

void tl_machine_close(tl_machine *machine)
{
    if (machine->pool != NULL) {
        tl_pool_destroy(machine->pool);
    }
    machine->pool = NULL;
}

double tl_machine_free_disk(const char *path)
{
    struct statvfs disk;
    const bool known = statvfs(path, &disk) == 0 && disk.f_blocks > 0;
    return known ? (double)disk.f_bavail * (double)disk.f_frsize : HUGE_VAL;
}
