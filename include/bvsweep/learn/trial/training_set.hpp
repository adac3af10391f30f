#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "bvsweep/learn/model.hpp"
#include "bvsweep/problem/training_source.hpp"

namespace bvsweep {

/// Rows with their targets, in the form that a `Model` takes.
struct TrainingSet {
    std::size_t dimension = 0;
    std::vector<double> columns;  ///< one input after another
    std::vector<double> targets;
    RowList places;          ///< in their table, if they are of one
    RowList first_copy;      ///< see `FitTask`; empty if no two rows are copies
    RowList first_in_group;  ///< the same for rows that must stay together, copies included

    [[nodiscard]] Inputs inputs() const {
        return {columns.data(), targets.size(), dimension,
                places.empty() ? nullptr : places.data()};
    }
    /// Becomes some whole groups of the rows of `whole`, in rising order.
    void select(const TrainingSet& whole, const RowList& rows);
};

/// Makes whole training sets, one at a time. Each is valid until the next call.
class TrainingSets {
public:
    TrainingSets(const Problem& problem, const ArrayMath& math);

    /// From the `TrainingSource`. Each `repeat` has the same inputs, and noise of its own.
    const TrainingSet& draw(std::size_t trial, std::size_t samples, double sigma,
                            std::size_t repeat, const Poll& poll);

    /// These rows of a subsampled table.
    const TrainingSet& gather(std::span<const std::uint32_t> places);

private:
    void link_rows();
    void find_firsts(RowList& firsts, bool by_group);

    const Problem& problem_;
    std::unique_ptr<TrainingSource> source_;
    TrainingSet set_;
    RowList first_seen_;  ///< for each row or group of a table
};

}  // namespace bvsweep
