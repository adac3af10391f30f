#pragma once

#include <filesystem>
#include <optional>

#include "bvsweep/results/results.hpp"
#include "bvsweep/state/packing.hpp"

namespace bvsweep {

/// Without `sums`, it leaves out the whole state.
void write_result(const std::filesystem::path& path, const Results& results, const State& state,
                  const std::optional<PackedSums>& sums);

struct StoredResult {
    Results results;
    State state;
    bool has_state = true;  ///< false after --drop-state
};

/// Reads and verifies all of a file. Throws `InputError` if it is foreign, damaged or too new.
StoredResult read_result(const std::filesystem::path& path);

/// The same, but for the state, which can be far larger than the rest.
Results read_without_state(const std::filesystem::path& path);

}  // namespace bvsweep
