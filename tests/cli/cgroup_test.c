/* Limits read from made-up /proc and /sys trees. */
#include "cli/cgroup.h"

#include <math.h>

#include "support/scratch.h"
#include "support/suite.h"

TEST(version_2_takes_the_tightest_of_a_group_and_its_ancestors)
{
    scratch_enter();
    scratch_write("self/cgroup", "0::/job/step\n");
    scratch_write("self/mountinfo", "20 1 8:1 / / rw - ext4 /dev/sda1 rw\n"
                                    "30 20 0:26 / sys rw shared:4 - cgroup2 cgroup2 rw\n");
    scratch_write("sys/job/cpu.max", "250000 100000\n");
    scratch_write("sys/job/memory.max", "8000000\n");
    scratch_write("sys/job/step/cpu.max", "max 100000\n");
    scratch_write("sys/job/step/memory.max", "5000000\n");
    const tl_cgroup_limits limits = tl_cgroup_read("self");
    ck_assert_double_eq(limits.cpus, 2.5);
    ck_assert_double_eq(limits.memory, 5e6);
    scratch_leave();
}

TEST(version_1_in_a_container_finds_its_group_at_the_mount_point)
{
    scratch_enter();
    scratch_write("self/cgroup", "5:cpuset:/other\n4:cpu,cpuacct:/docker/abc\n"
                                 "3:memory:/docker/abc/inner\n");
    scratch_write("self/mountinfo", "31 20 0:27 /docker/abc cpu rw - cgroup cgroup rw,cpu,cpuacct\n"
                                    "32 20 0:28 /docker/abc mem rw - cgroup cgroup rw,memory\n");
    scratch_write("cpu/cpu.cfs_quota_us", "150000\n");
    scratch_write("cpu/cpu.cfs_period_us", "50000\n");
    scratch_write("mem/memory.limit_in_bytes", "9223372036854771712\n");
    scratch_write("mem/inner/memory.limit_in_bytes", "7000000\n");
    const tl_cgroup_limits limits = tl_cgroup_read("self");
    ck_assert_double_eq(limits.cpus, 3);
    ck_assert_double_eq(limits.memory, 7e6);

    scratch_write("cpu/cpu.cfs_quota_us", "-1\n");
    ck_assert_double_infinite(tl_cgroup_read("self").cpus);
    ck_assert_double_infinite(tl_cgroup_read("absent").memory);
    scratch_leave();
}
