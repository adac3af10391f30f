#pragma once

#include <string>
#include <vector>

#include "bvsweep/measure/test_measure.hpp"
#include "bvsweep/stats/estimates.hpp"
#include "bvsweep/sweep/coverage.hpp"
#include "bvsweep/sweep/plan.hpp"

namespace bvsweep {

/// Everything that results are derived from, and all that resuming or merging needs.
/// During a run each rank holds a part of the sums; they are whole on rank 0 after a reduction.
struct State {
    Blocking blocking;
    Coverage coverage;
    TestMeasure measure;         ///< without projections if a run was stopped during its set-up
    std::vector<CellSums> body;  ///< for each cell of the fitted grid
    std::vector<CellSums> tail;

    State() = default;
    State(const Study& study, Blocking chosen);

    [[nodiscard]] CellTotals totals(std::size_t cell) const {
        return {body[cell], coverage.blocks(), tail[cell], coverage.tail_trials()};
    }
    [[nodiscard]] Reference reference(const Study& study, const Grid& fitted,
                                      const Cell& cell) const;

    /// Gets ready to go on to the trials of `study`: takes on any shards that it asks for, and
    /// drops a short last block that is no longer the last.
    void aim_at(const Study& study);

    /// Takes the sums of other shards. Throws `InputError` if they overlap or do not match.
    void take(State& other);
};

/// Sums of no trials, for each cell of the fitted grid.
std::vector<CellSums> empty_sums(const Study& study, const Blocking& blocking);

}  // namespace bvsweep
