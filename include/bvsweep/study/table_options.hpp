#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "bvsweep/study/options.hpp"
#include "bvsweep/study/settings.hpp"

namespace bvsweep {

/// Which table to read, and how.
struct TableRequest {
    std::filesystem::path file;
    std::filesystem::path test_file;  ///< empty if the test rows come from `file`
    std::string target;
    std::vector<std::string> features;  ///< empty for all other columns
    bool drop_missing = false;
};

/// The options that fill a `TableRequest`.
std::span<const Option> table_options();

/// For settings that have `--data`. Throws `InputError`.
TableRequest resolve_table_request(const Settings& settings);

}  // namespace bvsweep
