#pragma once

#include <cstddef>
#include <cstdint>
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
    BlockMoments error;  ///< (prediction − f)²; for two halves of a table, ½(g₁ − g₂)²
};

/// A mean over the test rows in a single trial.
struct TestedValue {
    double mean = 0;
    std::span<const double> deviations;  ///< of the groups of rows; see `group_deviations`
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
    std::uint64_t failed_trials = 0;  ///< a bit for each of the first 64, to join folds by
    std::span<const PointSummary> points;
    /// Summed over the block's first `tested` trials; see `TestSample`. Empty if there are none.
    std::span<const double> test_deviations;
    std::size_t tested = 0;
    /// For the variance split, half of each trial's squared distance from a second fit: one with
    /// other draws of the learner, and one with other noise as well. Empty for a linear smoother.
    std::span<const double> learner_gaps;
    std::span<const double> noise_gaps;
    std::span<const double> diagnostics;  ///< summed over the trials
    std::span<const double> choices;      ///< how often a tuned cell picked each candidate
    /// Of a subsampled table, whose blocks are single trials: half the squared distance between the
    /// fits to two halves, and between two fits to one half with other draws of the learner.
    TestedValue variance = {};
    TestedValue learner_variance = {};

    /// Of classes: the 0-1 loss, and on a subsampled table its deviations by groups of rows.
    BlockMoments error_rate = {};
    std::span<const double> error_rate_deviations = {};

    /// A batch is `lanes` trials, stored `[term][lane]`. Needed only of the sampled trials.
    const double* coordinates = nullptr;
    std::size_t lanes = 1;
    std::size_t batch_stride = 0;

    [[nodiscard]] double coordinate(std::size_t trial, std::size_t term) const {
        return coordinates[trial / lanes * batch_stride + term * lanes + trial % lanes];
    }
};

}  // namespace bvsweep
