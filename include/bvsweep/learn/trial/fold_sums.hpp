#pragma once

#include <span>
#include <vector>

#include "bvsweep/learn/trial/scorer.hpp"
#include "bvsweep/learn/trial/training_set.hpp"
#include "bvsweep/stats/block_summary.hpp"
#include "bvsweep/stats/groups.hpp"

namespace bvsweep {

/// The test rows of one fold.
struct TestFold {
    TrainingSet rows;  ///< its columns go on with the points of --at
    std::size_t points = 0;
    std::vector<std::uint8_t> groups;  ///< each row's, of the `group_count` for paired errors
    double weight = 0;                 ///< the fold's share of all test rows

    [[nodiscard]] std::size_t size() const { return groups.size(); }
    [[nodiscard]] Inputs inputs() const {
        return {rows.columns.data(), size() + points, rows.dimension, rows.places.data(), points};
    }
};

/// One cell's fit to one training set.
struct FoldFit {
    Outputs predictions;  ///< at the fold's `inputs`
    double train_loss = 0;
    bool has_failed = false;
    std::span<const double> diagnostics;
    std::size_t choice = 0;  ///< which candidate a tuned cell picked
};

/// One cell in one trial of a subsampled table, as its folds come in.
class FoldSums {
public:
    /// `scorer` has each fold's targets in turn. `points` counts the values at those of --at.
    FoldSums(Scorer& scorer, MetricKind metric, std::size_t points, std::size_t diagnostics,
             std::size_t choices)
        : scorer_(&scorer),
          metric_(metric),
          points_(points),
          diagnostics_(diagnostics),
          choices_(choices) {}

    /// Takes the fit to the fold's training set, or those to its two halves.
    void add(const TestFold& fold, std::span<const FoldFit> fits);
    /// Takes two fits to the same rows, with different draws of the learner.
    void add_refit(const TestFold& fold, const FoldFit& first, const FoldFit& second);

    /// `sizes` counts the test rows of all folds in each group. The summary points into this.
    BlockSummary finish(std::size_t trial, const Groups& sizes);

private:
    Scorer* scorer_;
    MetricKind metric_;
    Groups losses_{};
    Groups misses_{};
    Groups gaps_{};
    Groups learner_gaps_{};
    std::vector<PointSummary> points_;
    std::vector<double> diagnostics_;
    std::vector<double> choices_;
    double train_loss_ = 0;
    double loss_ = 0;
    bool has_failed_ = false;
};

}  // namespace bvsweep
