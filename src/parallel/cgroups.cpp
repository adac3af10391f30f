#include "bvsweep/parallel/cgroups.hpp"

#include <algorithm>
#include <fstream>
#include <string>

#include "bvsweep/core/text.hpp"

namespace bvsweep {

std::vector<std::filesystem::path> cgroup_folders(std::string_view controller,
                                                  const std::filesystem::path& root) {
    std::vector<std::filesystem::path> folders;
    std::ifstream groups(root / "proc/self/cgroup");
    // Each line is "number:controllers:group". Version 2 of cgroups names no controllers.
    for (std::string number, controllers, group; std::getline(groups, number, ':') &&
                                                 std::getline(groups, controllers, ':') &&
                                                 std::getline(groups, group);) {
        if (controllers.empty() || std::ranges::count(split(controllers, ','), controller) > 0) {
            std::filesystem::path folder = root / "sys/fs/cgroup" / controllers;
            for (const auto& step : "." / std::filesystem::path(group).relative_path()) {
                folders.push_back(folder /= step);
            }
        }
    }
    return folders;
}

}  // namespace bvsweep
