#pragma once

#include <cstddef>
#include <filesystem>
#include <string_view>

namespace bvsweep {

/// The memory that the ranks of one node have between them.
struct MemoryLimit {
    double bytes = 0;
    std::string_view holder;  ///< whose limit it is, as in "this job has 200 MB"
};

/// The least of the machine's memory, the SLURM job's, and that of every cgroup above this process.
/// Tests give a `root` under which they have laid out `proc` and `sys`.
MemoryLimit memory_limit(std::size_t ranks_on_node, const std::filesystem::path& root = "/");

}  // namespace bvsweep
