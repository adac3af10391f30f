#pragma once

#include <filesystem>

#include "bvsweep/results/results.hpp"

namespace bvsweep {

/// docs/file-format.md specifies the file. Every later release must read each earlier version.
constexpr int format_version = 2;

void write_result(const std::filesystem::path& path, const Results& results, const State& state);

struct StoredResult {
    Results results;
    State state;
};

/// Reads and verifies all of a file. Throws `InputError` if it is foreign, damaged or too new.
StoredResult read_result(const std::filesystem::path& path);

}  // namespace bvsweep
