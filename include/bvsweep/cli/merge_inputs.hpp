#pragma once

#include <filesystem>
#include <vector>

#include "bvsweep/cli/arguments.hpp"

namespace bvsweep {

/// The files that `merge` was given: by name, as the `.h5` files of a folder, or one to a line in
/// `--files-from`. A command line has no room for the names of 100,000 shards.
std::vector<std::filesystem::path> merge_inputs(const Arguments& arguments);

}  // namespace bvsweep
