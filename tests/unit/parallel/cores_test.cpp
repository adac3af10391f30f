#include "bvsweep/parallel/cores.hpp"

#include "catch.hpp"
#include "scratch_folder.hpp"

using namespace bvsweep;

TEST_CASE("the usable cores are the least of the machine's, the job's and the cgroups'") {
    unsetenv("SLURM_CPUS_ON_NODE");
    unsetenv("SLURM_JOB_CPUS_PER_NODE");
    const ScratchFolder root;
    const std::size_t machine = usable_cores(root.path());

    SECTION("version 2 of cgroups") {
        root.write("proc/self/cgroup", "0::/job/task\n");
        root.write("sys/fs/cgroup/job/task/cpu.max", "max 100000\n");
        CHECK(usable_cores(root.path()) == machine);
        root.write("sys/fs/cgroup/job/cpu.max", "50000 100000\n");
        CHECK(usable_cores(root.path()) == 1);
    }
    SECTION("version 1") {
        root.write("proc/self/cgroup", "5:cpu,cpuacct:/\n4:cpuset:/\n");
        root.write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
        root.write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
        CHECK(usable_cores(root.path()) == machine);
        root.write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "100000\n");
        CHECK(usable_cores(root.path()) == 1);
    }
    SECTION("a job") {
        setenv("SLURM_JOB_CPUS_PER_NODE", "1(x2),8", 1);
        CHECK(usable_cores(root.path()) == 1);
        unsetenv("SLURM_JOB_CPUS_PER_NODE");
    }
}
