/* What Linux control groups, version 1 or 2, allow a process: how containers and batch systems set
 * their limits. */
#ifndef TALUS_CLI_CGROUP_H
#define TALUS_CLI_CGROUP_H

/* The tightest of a group's and its ancestors'; INFINITY where there is none. */
typedef struct tl_cgroup_limits {
    double cpus;   /* CPU seconds a second */
    double memory; /* bytes */
} tl_cgroup_limits;

/* `process` is the folder with the process's `cgroup` and `mountinfo`: /proc/self. */
tl_cgroup_limits tl_cgroup_read(const char *process);

#endif
