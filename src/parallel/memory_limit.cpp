#include "bvsweep/parallel/memory_limit.hpp"

#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <string>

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

/// The least limit from the top of a hierarchy down to `group`. A container sees only the top.
double least_limit_along(std::filesystem::path folder, const std::filesystem::path& group,
                         const char* file) {
    double least = HUGE_VAL;
    for (const std::filesystem::path& step : "." / group.relative_path()) {
        folder /= step;
        if (double bytes = 0; std::ifstream(folder / file) >> bytes) {  // or else it says "max"
            least = std::min(least, bytes);
        }
    }
    return least;
}

double cgroup_memory(const std::filesystem::path& root) {
    const std::filesystem::path top = root / "sys/fs/cgroup";
    double least = HUGE_VAL;
    std::ifstream groups(root / "proc/self/cgroup");
    // Each line is "number:controllers:group". Version 2 of cgroups names no controllers.
    for (std::string number, controllers, group; std::getline(groups, number, ':') &&
                                                 std::getline(groups, controllers, ':') &&
                                                 std::getline(groups, group);) {
        if (controllers.empty()) {
            least = std::min(least, least_limit_along(top, group, "memory.max"));
        } else if (controllers.find("memory") != std::string::npos) {
            least = std::min(least,
                             least_limit_along(top / controllers, group, "memory.limit_in_bytes"));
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
