#pragma once

#include "bvsweep/results/dataset_rows.hpp"
#include "bvsweep/stats/classes.hpp"

namespace bvsweep {

/// Derives the group `pointwise/`, at the points of --at.
class Pointwise {
public:
    /// Stores what is the same for all cells. The arguments must outlive this.
    Pointwise(const Study& study, const State& state, Datasets& datasets);

    /// `classes` has the cell's estimates if it classifies and has a main prediction.
    void derive(std::size_t index, const ClassEstimates& classes);

private:
    void record_truth(const TestMeasure& measure, Datasets& datasets) const;
    [[nodiscard]] PointEstimates estimate(const Cell& cell, std::size_t point) const;

    const Study& study_;
    StateReader reader_;
    bool has_trials_;
    DatasetRows by_point_;
    DatasetRows by_cell_;
};

}  // namespace bvsweep
