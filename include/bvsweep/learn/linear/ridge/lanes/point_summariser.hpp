#pragma once

#include <span>
#include <vector>

#include "bvsweep/learn/linear/ridge/lanes/block_lanes.hpp"

namespace bvsweep::BVSWEEP_PATH {

/// The moments of a block's predictions, and of their squared errors, at the study's chosen points.
/// A prediction is linear in the coefficients, so those are centred once for all the points.
class PointSummariser {
public:
    /// A batch's coefficients lie `stride` from the next one's. `features` is `[feature][point]`.
    /// The result is valid until the next call.
    std::span<const PointSummary> summarise(const BlockLanes& block, const Lanes* coefficients,
                                            std::size_t terms, std::size_t stride,
                                            const double* features, std::span<const double> truths);

private:
    template <std::size_t Height>
    void predict(std::size_t batches, const double* features);
    template <std::size_t Height>
    void take_moments(const BlockLanes& block, std::size_t first, const double* truths);

    std::vector<double> mean_fit_;
    std::vector<double> mean_predictions_;
    LaneVector centred_;     ///< the coefficients less their mean, `[batch][term]`
    LaneVector deviations_;  ///< of the predictions at a few points, `[batch][point]`
    std::vector<PointSummary> points_;
};

}  // namespace bvsweep::BVSWEEP_PATH
