#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

namespace bvsweep {

/// The folders of this process's cgroup and all above it, for one controller such as "memory", in
/// either version of cgroups. A container sees only the top ones. `root` holds `proc` and `sys`.
std::vector<std::filesystem::path> cgroup_folders(std::string_view controller,
                                                  const std::filesystem::path& root);

}  // namespace bvsweep
