#pragma once

#include <cstddef>
#include <span>

namespace bvsweep {

/// Of one quantity over the trials of a block; d is a trial's distance from the block's mean.
struct BlockMoments {
    double mean = 0;     ///< of a scalar; the coordinates have theirs apart
    double squares = 0;  ///< Σ d²
    double fourths = 0;  ///< Σ d⁴
};

struct PointSummary {
    BlockMoments prediction;
    BlockMoments error;  ///< (prediction − f)²
};

/// What one block of trials says about one cell. It points into the solver's memory.
struct BlockSummary {
    std::size_t first_trial = 0;
    std::span<const double> errors;  ///< each trial's ⟨(prediction − f)²⟩
    BlockMoments error;
    std::span<const double> mean;       ///< of the fits' coordinates; see `Projection`
    BlockMoments spread;                ///< of the coordinates
    std::span<const double> distances;  ///< each trial's d², of which `spread` has the sums
    double train_loss = 0;              ///< the mean
    std::size_t failed_fits = 0;
    std::span<const PointSummary> points;
    /// Summed over the trials below `tested_trials`; see `TestSample`. Empty if there are none.
    std::span<const double> test_deviations;
    /// For the variance split, half of each trial's squared distance from a second fit: one with
    /// other draws of the learner, and one with other noise as well. Empty for a linear smoother.
    std::span<const double> learner_gaps;
    std::span<const double> noise_gaps;
    std::span<const double> tallies;  ///< summed over the trials
    std::span<const double> choices;  ///< how often a tuned cell picked each candidate

    /// A batch is `lanes` trials, stored `[term][lane]`. Needed only of the sampled trials.
    const double* coordinates = nullptr;
    std::size_t lanes = 1;
    std::size_t batch_stride = 0;

    [[nodiscard]] double coordinate(std::size_t trial, std::size_t term) const {
        return coordinates[trial / lanes * batch_stride + term * lanes + trial % lanes];
    }
};

}  // namespace bvsweep
