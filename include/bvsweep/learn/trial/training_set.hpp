#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "bvsweep/learn/model.hpp"
#include "bvsweep/problem/training_source.hpp"

namespace bvsweep {

/// Rows with their targets, in the form that a `Model` takes.
struct TrainingSet {
    std::size_t dimension = 0;
    std::vector<double> columns;  ///< one input after another
    std::vector<double> targets;
    std::vector<std::uint32_t> first_copy;  ///< see `FitTask`; empty if no row can be drawn twice

    [[nodiscard]] Inputs inputs() const { return {columns.data(), targets.size(), dimension}; }
    /// Becomes some rows of `whole`, in rising order, with all of their copies.
    void select(const TrainingSet& whole, const std::vector<std::uint32_t>& rows);
};

/// Draws whole training sets, one trial at a time.
class TrainingSets {
public:
    TrainingSets(const Problem& problem, const ArrayMath& math);

    /// Valid until the next call. Each `repeat` has the same inputs, and noise of its own.
    const TrainingSet& draw(std::size_t trial, std::size_t samples, double sigma,
                            std::size_t repeat, const Poll& poll);

private:
    void find_copies();

    std::unique_ptr<TrainingSource> source_;
    TrainingSet set_;
    std::vector<std::size_t> table_rows_;
    std::vector<std::uint32_t> first_draw_;  ///< of each row of a bootstrapped table
};

}  // namespace bvsweep
