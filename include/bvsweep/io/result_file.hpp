#pragma once

#include <filesystem>
#include <span>
#include <vector>

#include "bvsweep/results/results.hpp"
#include "bvsweep/state/packing.hpp"

namespace bvsweep {

/// What a file holds of one model.
struct StoredResult {
    Results results;
    State state;
    bool has_state = true;  ///< false after --drop-state
};

/// The same, to be written.
struct ResultView {
    const Results* results;
    const State* state;
    const PackedSums* sums;  ///< null to leave out the whole state
};

/// A single model is the file's root, and each of several a group `models/NAME`.
void write_results(const std::filesystem::path& path, std::span<const ResultView> models);

/// Reads and verifies all of a file. Throws `InputError` if it is foreign, damaged or too new.
std::vector<StoredResult> read_results(const std::filesystem::path& path);

/// The same, but for the states, which can be far larger than the rest.
std::vector<StoredResult> read_without_state(const std::filesystem::path& path);

std::vector<const Results*> results_in(const std::vector<StoredResult>& models);

}  // namespace bvsweep
