#include "bvsweep/parallel/cores.hpp"

#include <sched.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <fstream>

#include "bvsweep/parallel/cgroups.hpp"

namespace bvsweep {
namespace {

double allowed_processors() {
    std::array<cpu_set_t, 8> allowed{};  // one set holds 1,024
    sched_getaffinity(0, sizeof allowed, allowed.data());
    return CPU_COUNT_S(sizeof allowed, allowed.data());
}

double job_processors() {
    // The shell of `salloc` has only the second, which is like "16(x2),8".
    for (const char* const variable : {"SLURM_CPUS_ON_NODE", "SLURM_JOB_CPUS_PER_NODE"}) {
        if (const char* const text = std::getenv(variable)) {
            return std::strtod(text, nullptr);
        }
    }
    return HUGE_VAL;
}

/// Without a quota, version 2 of cgroups says "max" and version 1 says -1.
double processor_quota(const std::filesystem::path& cgroup) {
    double quota = 0;
    double period = 0;
    if (!(std::ifstream(cgroup / "cpu.max") >> quota >> period)) {
        std::ifstream(cgroup / "cpu.cfs_quota_us") >> quota;
        std::ifstream(cgroup / "cpu.cfs_period_us") >> period;
    }
    return quota > 0 && period > 0 ? std::ceil(quota / period) : HUGE_VAL;
}

}  // namespace

std::size_t usable_cores(const std::filesystem::path& root) {
    double cores = std::min(allowed_processors(), job_processors());
    for (const std::filesystem::path& cgroup : cgroup_folders("cpu", root)) {
        cores = std::min(cores, processor_quota(cgroup));
    }
    return static_cast<std::size_t>(std::max(cores, 1.0));
}

}  // namespace bvsweep
