#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "bvsweep/core/errors.hpp"
#include "bvsweep/core/ranges.hpp"
#include "bvsweep/study/study.hpp"

namespace bvsweep {

/// Places of rows in a table.
using RowList = std::vector<std::uint32_t>;

/// The rows that a study with `--data` trains and tests on, as the first trial splits them.
/// Copies of this share their vectors.
struct TableRows {
    template <class Value>
    using Shared = std::shared_ptr<std::vector<Value>>;

    std::size_t features = 0;
    /// Row by row in the file's order: the features, then the target. --test-data comes last.
    Shared<double> values = std::make_shared<std::vector<double>>();
    /// As `LoadedTables::groups`; none for the rows of --test-data.
    Shared<std::uint32_t> groups = std::make_shared<RowList>();
    bool groups_are_copies = false;
    /// If there are any, a target is a position among them, and splits are stratified.
    std::vector<std::string> class_names;
    /// The rows part by part: each fold in turn, or the training rows and then the test rows.
    Shared<std::uint32_t> order = std::make_shared<RowList>();
    Shared<std::uint32_t> part_starts = std::make_shared<RowList>();  ///< and the last one's end
    std::size_t folds = 1;
    std::size_t test_part = 0;  ///< all other parts are for training

    [[nodiscard]] std::size_t rows() const { return values->size() / (features + 1); }
    [[nodiscard]] const double* row(std::size_t place) const {
        return values->data() + place * (features + 1);
    }
    [[nodiscard]] double target(std::size_t place) const { return row(place)[features]; }
    /// Rows with the same number stay on one side of every split.
    [[nodiscard]] std::size_t group(std::size_t place) const {
        return place < groups->size() ? (*groups)[place] : place;
    }

    [[nodiscard]] std::span<const std::uint32_t> part(std::size_t index) const {
        return {order->data() + (*part_starts)[index], order->data() + (*part_starts)[index + 1]};
    }
    [[nodiscard]] std::span<const std::uint32_t> test() const { return part(test_part); }
    [[nodiscard]] std::size_t training_rows() const { return rows() - test().size(); }
    /// The place of a training row.
    [[nodiscard]] std::size_t training_place(std::size_t index) const {
        return (*order)[index < (*part_starts)[test_part] ? index : index + test().size()];
    }
    /// Of any fold.
    [[nodiscard]] std::size_t most_test_rows() const;
    [[nodiscard]] std::size_t fold() const { return folds > 1 ? test_part : 0; }
    /// The same rows, with this fold as the test rows.
    [[nodiscard]] TableRows testing_on(std::size_t test_fold) const;

    /// Takes each row's part: its fold, or without folds 1 for a test row and 0 for the others.
    void split(const RowList& parts);
    [[nodiscard]] TableShape shape() const;
    /// The features in an order that follows from their values alone, whatever their units.
    [[nodiscard]] std::vector<std::size_t> canonical_order() const;
};

/// What the user and the result file are told of a table.
struct TableFacts {
    std::vector<std::string> feature_names;
    /// The test rows' places among the file's data rows, from 0; none if they have their own file.
    std::vector<double> test_row_numbers;
    std::vector<double> test_row_folds;    ///< only with folds
    std::vector<std::size_t> row_numbers;  ///< these three are as in `LoadedTables`
    std::vector<std::string> target_words;
    bool needs_classes = false;
    std::string checksum;
    std::string summary;  ///< the columns and row counts
    std::vector<std::string> notes;
    std::vector<std::string> warnings;
    std::vector<std::string> estimator_table;  ///< as in `LoadedTables`
};

/// Reads the files, and holds out the test rows or deals the folds. Throws `InputError`.
std::pair<TableRows, TableFacts> load_table_rows(
    const Resampling& request, std::uint64_t seed, const Poll& poll = [] {});

/// For a regression: says so if the target's values look like the codes of classes.
void remark_on_codes(const TableRows& table, TableFacts& facts);

/// Makes each value of the target a class, and splits the rows again. Throws `InputError`.
void use_classes(const Resampling& request, std::uint64_t seed, TableRows& table,
                 TableFacts& facts);

}  // namespace bvsweep
