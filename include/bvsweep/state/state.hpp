#pragma once

#include <vector>

#include "bvsweep/measure/test_measure.hpp"
#include "bvsweep/state/coverage.hpp"
#include "bvsweep/stats/estimates.hpp"
#include "bvsweep/study/study.hpp"
#include "bvsweep/study/warning.hpp"

namespace bvsweep {

/// Everything that results are derived from, and all that resuming or merging needs.
/// During a run each rank holds a part of the sums; they are whole on rank 0 after a reduction.
struct State {
    Blocking blocking;
    /// Of the sums that the study calls for, those that all of its trials have gone into.
    SumSet kept = SumSet::all();
    Coverage coverage;
    /// One for each substudy; none if a run was stopped during its set-up.
    std::vector<TestMeasure> measures;
    /// For each cell of the fitted grid and then each tuned row; empty without a measure.
    std::vector<CellSums> body;
    std::vector<CellSums> remainder;
    /// What was raised in the trials of each; the body also has what belongs to no one fit.
    Warnings body_warnings;
    Warnings remainder_warnings;

    State() = default;
    State(const Study& study, Blocking chosen);

    [[nodiscard]] bool has_measure() const { return !measures.empty(); }
    /// Takes the measures, and starts with sums of no trials.
    void lay_out(const Study& study, std::vector<TestMeasure> built);
    [[nodiscard]] std::vector<CellSums> empty_sums(const Study& study) const;

    /// The sums that any cell has.
    [[nodiscard]] SumSet held() const;

    /// Gets ready to go on to the trials of `study`: takes on any shards that it asks for, and
    /// drops a short last block that is no longer the last.
    void aim_at(const Study& study);

    /// Takes the sums of other shards. Throws `InputError` if they overlap or do not match.
    void take(const Study& study, State& other);
};

/// The sums that the study calls for in a cell of the fitted grid.
CellShape cell_shape(const Study& study, const Blocking& blocking, const Cell& cell,
                     std::size_t terms, bool is_sampled);

/// Finds a cell's sums, and what its fits are compared with.
class StateReader {
public:
    StateReader(const Study& study, const State& state);

    [[nodiscard]] CellTotals totals(const Cell& cell) const {
        return numbered(study_.fitted_grid.index(cell));
    }
    [[nodiscard]] CellTotals tuned_totals(std::size_t row) const {
        return numbered(study_.fitted_grid.size() + row);
    }
    [[nodiscard]] const TestMeasure& measure(const Cell& cell) const {
        return state_.measures[study_.substudy_of(cell)];
    }
    [[nodiscard]] Reference reference(const Cell& cell) const;

private:
    [[nodiscard]] CellTotals numbered(std::size_t cell) const;

    const Study& study_;
    const State& state_;
    std::size_t blocks_;
    Groups group_trials_;
};

}  // namespace bvsweep
