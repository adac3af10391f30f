#include "bvsweep/parallel/memory_limit.hpp"

#include "catch.hpp"
#include "scratch_folder.hpp"

using namespace bvsweep;

TEST_CASE("the memory limit is the least of the machine's, the job's and the cgroups'") {
    for (const char* name : {"SLURM_MEM_PER_NODE", "SLURM_MEM_PER_CPU", "SLURM_CPUS_ON_NODE"}) {
        unsetenv(name);
    }
    const ScratchFolder root;
    CHECK(memory_limit(1, root.path()).holder == "this machine");

    SECTION("version 2 of cgroups, with the limit on an ancestor") {
        root.write("proc/self/cgroup", "0::/job/step/task\n");
        root.write("sys/fs/cgroup/job/memory.max", "5000000\n");
        root.write("sys/fs/cgroup/job/step/memory.max", "7000000\n");
        root.write("sys/fs/cgroup/job/step/task/memory.max", "max\n");
        root.write("sys/fs/cgroup/other/memory.max", "1\n");
        CHECK(memory_limit(4, root.path()).bytes == 5e6);
    }
    SECTION("version 1, in a container that sees only its own group") {
        root.write("proc/self/cgroup", "5:cpu,cpuacct:/\n4:memory:/docker/a1\n0::/\n");
        root.write("sys/fs/cgroup/memory/memory.limit_in_bytes", "6000000\n");
        CHECK(memory_limit(1, root.path()).bytes == 6e6);
    }
    SECTION("a job") {
        setenv("SLURM_MEM_PER_NODE", "0", 1);
        CHECK(memory_limit(1, root.path()).holder == "this machine");
        setenv("SLURM_MEM_PER_NODE", "100", 1);
        CHECK(memory_limit(2, root.path()).bytes == 104857600);
        unsetenv("SLURM_MEM_PER_NODE");
        setenv("SLURM_MEM_PER_CPU", "10", 1);
        setenv("SLURM_CPUS_ON_NODE", "8", 1);
        CHECK(memory_limit(2, root.path()).bytes == 83886080);
        unsetenv("SLURM_MEM_PER_CPU");
    }
}
