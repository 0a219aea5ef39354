#define _GNU_SOURCE
#include "cli/machine.h"

#include <math.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "cli/cgroup.h"
#include "cli/console.h"

enum {
    MOST_CPUS = 1 << 14 /* that an affinity mask can name */
};

/* 0 if the variable is not set. OpenMP allows a list, whose first item is the outermost count. */
static long threads_from(const char *variable)
{
    const char *text = getenv(variable);
    if (text == NULL || text[0] == '\0') {
        return 0;
    }
    char *end = NULL;
    const long count = strtol(text, &end, 10);
    end += strspn(end, " ");
    if (count < 1 || (*end != '\0' && *end != ',')) {
        tl_console_message((tl_place){0}, "warning", "ignoring %s=%s: not a number of threads",
                           variable, text);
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

static int default_threads(double cpu_quota)
{
    long count = threads_from("OMP_NUM_THREADS");
    if (count == 0) {
        count = threads_from("SLURM_CPUS_PER_TASK");
    }
    if (count == 0) {
        count = (long)fmin((double)cpus_by_affinity(), ceil(cpu_quota));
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

double tl_machine_memory(void)
{
    const long pages = sysconf(_SC_PHYS_PAGES);
    const double installed = pages > 0 ? (double)pages * (double)sysconf(_SC_PAGESIZE) : HUGE_VAL;
    const double bytes = fmin(fmin(installed, cgroup_limits().memory), memory_by_ulimit());
    return isfinite(bytes) ? bytes : 0;
}

tl_status tl_machine_open(int threads, tl_machine *machine, tl_error *error)
{
    *machine = (tl_machine){0};
    TL_TRY(tl_simd_choose(getenv("TALUS_SIMD"), &machine->simd, error));
    machine->memory = tl_machine_memory();
    machine->pool = tl_pool_create(threads > 0 ? threads : default_threads(cgroup_limits().cpus));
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
