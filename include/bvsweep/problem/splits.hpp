#pragma once

#include <array>
#include <cstdint>

#include "bvsweep/problem/table_rows.hpp"

/// The random splits of a table. None of them parts the rows of a group.
namespace bvsweep {

/// These throw `InputError`, with the remedy.
void require_enough_for_folds(const TableRows& table, std::size_t rows_a_fold);
void require_enough_for_halves(const TableRows& table);

/// 1 for a test row and 0 for the others. Throws `InputError` if either side would be empty.
RowList hold_out(const TableRows& table, double fraction, std::uint64_t seed);

/// Each row's fold in a trial. The folds are as even as the groups allow.
RowList deal_folds(const TableRows& table, std::uint64_t seed, std::size_t trial);

/// Draws the test rows and the training sets of --resample subsample.
class Subsampler {
public:
    /// `study` must outlive this.
    Subsampler(const Study& study, TableRows table) : study_(study), table_(std::move(table)) {}

    /// Deals the folds afresh, if there are any.
    void start(std::size_t trial);

    [[nodiscard]] std::span<const std::uint32_t> test_rows(std::size_t fold) const {
        return view(fold).test();
    }

    /// The training rows for a position of the n axis, each set in the file's order. The second is
    /// disjoint from the first, and empty unless `Study::has_halves`.
    [[nodiscard]] std::array<RowList, 2> training_rows(std::size_t fold, std::size_t n) const;

private:
    [[nodiscard]] TableRows view(std::size_t fold) const {
        return table_.folds > 1 ? table_.testing_on(fold) : table_;
    }

    const Study& study_;
    TableRows table_;
    std::size_t trial_ = 0;
};

}  // namespace bvsweep
