#include "bvsweep/parallel/memory_limit.hpp"

#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <fstream>

#include "bvsweep/parallel/cgroups.hpp"

namespace bvsweep {
namespace {

double slurm_value(const char* variable) {
    const char* const text = std::getenv(variable);
    return text == nullptr ? 0 : std::strtod(text, nullptr);
}

double job_memory(std::size_t ranks_on_node) {
    const double cpus =
        std::max(slurm_value("SLURM_CPUS_ON_NODE"), static_cast<double>(ranks_on_node));
    // A job that was submitted from another can have both variables, and one is then stale.
    const double mebibytes =
        std::max(slurm_value("SLURM_MEM_PER_NODE"), slurm_value("SLURM_MEM_PER_CPU") * cpus);
    return mebibytes > 0 ? mebibytes * 0x1p20 : HUGE_VAL;  // --mem=0 asks for the whole node
}

double cgroup_memory(const std::filesystem::path& root) {
    double least = HUGE_VAL;
    for (const std::filesystem::path& cgroup : cgroup_folders("memory", root)) {
        for (const char* const file : {"memory.max", "memory.limit_in_bytes"}) {
            if (double bytes = 0; std::ifstream(cgroup / file) >> bytes) {  // or else it says "max"
                least = std::min(least, bytes);
            }
        }
    }
    return least;
}

}  // namespace

MemoryLimit memory_limit(std::size_t ranks_on_node, const std::filesystem::path& root) {
    const double installed =
        static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGE_SIZE));
    return std::min<MemoryLimit>(
        {{installed, "this machine"},
         {job_memory(ranks_on_node), "this job"},
         {cgroup_memory(root), "this process's cgroup"}},
        [](const MemoryLimit& a, const MemoryLimit& b) { return a.bytes < b.bytes; });
}

}  // namespace bvsweep
