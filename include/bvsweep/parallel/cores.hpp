#pragma once

#include <cstddef>
#include <filesystem>

namespace bvsweep {

/// The processors that this process may keep busy: the least of those that it may run on, its SLURM
/// job's on this node, and the quota of every cgroup above it. `root` is as in `memory_limit`.
std::size_t usable_cores(const std::filesystem::path& root = "/");

}  // namespace bvsweep
