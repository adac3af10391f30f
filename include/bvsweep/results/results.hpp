#pragma once

#include <limits>
#include <map>
#include <string>
#include <vector>

#include "bvsweep/problem/problem.hpp"
#include "bvsweep/state/state.hpp"
#include "bvsweep/study/study.hpp"

namespace bvsweep {

constexpr double unknown = std::numeric_limits<double>::quiet_NaN();

/// Arrays by their path in the result file, each in row-major order.
using Datasets = std::map<std::string, std::vector<double>, std::less<>>;

/// docs/file-format.md specifies the file. Every later release must read each earlier version.
constexpr int format_version = 3;

/// What the trials ran on, and were made from.
struct Provenance {
    std::string instruction_set;
    std::size_t ranks = 1;
    double wall_time = 0;  ///< of all the runs that led to the result
    std::string data_checksum;
    Fingerprints fingerprints;
    int first_format_version = format_version;  ///< that of the release which began the study
};

/// Empty for a simulation, and in a file of format version 1.
struct TableRecord {
    std::size_t training_rows = 0;  ///< with folds, the smallest pool
    std::size_t test_rows = 0;
    std::vector<std::string> feature_names;
    std::vector<std::string> notes;  ///< how it was read
};

/// What a result file tells its reader.
struct Results {
    Study study;
    bool complete = false;
    std::size_t trials = 0;
    std::string test_rule;
    Warnings warnings;               ///< of numbers that may mislead
    std::vector<std::string> notes;  ///< on what the numbers mean
    Provenance provenance;
    TableRecord table;
    std::vector<std::string> class_names;
    Datasets datasets;

    /// NaN if there is no such dataset.
    [[nodiscard]] double value(std::string_view path, std::size_t index) const;
};

/// Derives the statistics, the warnings and the notes from `state`. What it does not derive, such
/// as the kept fits, is left as it is.
void derive_results(const State& state, Results& results);

/// 0, 1, 2, …
std::vector<double> counting_axis(std::size_t size);

}  // namespace bvsweep
