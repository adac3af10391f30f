#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "bvsweep/study/study.hpp"

namespace bvsweep {

/// The rows that a study with `--data` trains and tests on.
struct TableRows {
    std::size_t features = 0;
    std::vector<double> training;  ///< row by row: the features, then the target
    std::vector<double> test;
    std::string checksum;
    std::string summary;  ///< the columns and row counts, for the user
    std::vector<std::string> warnings;

    [[nodiscard]] std::size_t training_rows() const { return training.size() / (features + 1); }
    [[nodiscard]] std::size_t test_rows() const { return test.size() / (features + 1); }
};

/// Reads the files and holds out the test rows. Throws `InputError`.
TableRows load_table_rows(const Resampling& request, std::uint64_t seed);

}  // namespace bvsweep
