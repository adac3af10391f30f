#pragma once

#include <optional>
#include <vector>

#include "bvsweep/results/results.hpp"

namespace bvsweep {

/// Compares the cells of a result, which are named by their numbers in the grid. Cells that see
/// different data are no rivals, and only an unreliable mean or a failed fit is passed over.
class Ranking {
public:
    /// Needs the loss and the cautions.
    explicit Ranking(const Results& results);

    /// The cells of the same problem.
    [[nodiscard]] std::vector<std::size_t> rivals(std::size_t cell) const {
        return grid_.around(cell, is_model_axis);
    }

    /// The lowest loss; of equal ones, the simplest model. One that `competes`, if any does.
    [[nodiscard]] std::size_t best_of(const std::vector<std::size_t>& cells) const;
    /// The best cell of each problem that has one which competes.
    [[nodiscard]] std::vector<std::size_t> winners() const;
    /// Whether these are a table's two sizes: halves that give the split, and one that has none.
    [[nodiscard]] bool has_two_sizes() const;
    /// The `winners`, but of two sizes only that of the larger, which is the one to train on.
    [[nodiscard]] std::vector<std::size_t> headline_winners() const;
    /// The same model at the largest n up to its own that has a split; itself if none has.
    [[nodiscard]] std::size_t split_cell(std::size_t index) const;
    /// The competing rivals whose excess loss lies within two standard errors of zero, but for
    /// `best`.
    [[nodiscard]] std::vector<std::size_t> tied_with(std::size_t best) const;

private:
    const Results& results_;
    const Grid& grid_;
    const std::vector<double>& loss_;
    const std::vector<double>& caution_;
};

/// A fixed cell, or with the group "tuned/" a tuned one.
struct Contender {
    const Results* results;
    std::string group;
    std::size_t row;

    /// For a tuned row, one of its candidates.
    [[nodiscard]] std::size_t cell() const {
        return group.empty() ? row : results->study.last_candidate(row);
    }
    [[nodiscard]] double value(const std::string& name) const {
        return results->value(group + name, row);
    }
};

/// The standard error of the difference of two losses that come from the same draws.
double paired_error(const Contender& a, const Contender& b);

/// Adds the ranks, and the excess losses and the regrets with their paired errors.
void derive_differences(Results& results);

/// The standard error of a loss, from the trials and the test sample together. `group` is empty
/// for a cell of the grid, or "tuned/".
double total_error(const Results& results, std::size_t row, const std::string& group = "");

}  // namespace bvsweep
