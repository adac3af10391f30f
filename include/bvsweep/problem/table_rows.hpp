#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "bvsweep/core/errors.hpp"
#include "bvsweep/core/ranges.hpp"
#include "bvsweep/study/study.hpp"

namespace bvsweep {

/// The rows that a study with `--data` trains and tests on. Copies share their values.
struct TableRows {
    std::size_t features = 0;
    /// Row by row: the features, then the target. The rows of a fold lie together.
    std::shared_ptr<std::vector<double>> values = std::make_shared<std::vector<double>>();
    IndexRange test;  ///< all other rows are for training
    std::size_t fold = 0;
    std::size_t folds = 1;

    [[nodiscard]] std::size_t rows() const { return values->size() / (features + 1); }
    [[nodiscard]] std::size_t training_rows() const { return rows() - test.size(); }
    [[nodiscard]] std::size_t test_rows() const { return test.size(); }
    /// Of any fold.
    [[nodiscard]] std::size_t most_test_rows() const {
        return folds > 1 ? divide_up(rows(), folds) : test.size();
    }
    [[nodiscard]] const double* training_row(std::size_t index) const {
        return values->data() + (index < test.begin ? index : index + test.size()) * (features + 1);
    }
    [[nodiscard]] const double* test_row(std::size_t index) const {
        return values->data() + (test.begin + index) * (features + 1);
    }
    /// The same rows, with this fold as the test rows. Fold 0 is among the largest.
    [[nodiscard]] TableRows testing_on(std::size_t test_fold) const;
};

/// What the user and the result file are told of a table.
struct TableFacts {
    std::vector<std::string> feature_names;
    /// The test rows' places among the file's data rows, from 0; none if they have their own file.
    std::vector<double> test_row_numbers;
    std::vector<double> test_row_folds;  ///< only with folds
    std::string checksum;
    std::string summary;  ///< the columns and row counts
    std::vector<std::string> notes;
    std::vector<std::string> warnings;
};

/// Reads the files, and holds out the test rows or deals the folds. Throws `InputError`.
std::pair<TableRows, TableFacts> load_table_rows(
    const Resampling& request, std::uint64_t seed, const Poll& poll = [] {});

}  // namespace bvsweep
