#include "bvsweep/learn/trial/fold_sums.hpp"

#include <numeric>

namespace bvsweep {
namespace {

void add_squares(const TestFold& fold, const double* left, const double* right, double factor,
                 Groups& sums) {
    for (std::size_t i = 0; i < fold.size(); ++i) {
        sums[fold.groups[i]] += factor * (left[i] - right[i]) * (left[i] - right[i]);
    }
}

/// Turns `sums` into their deviations.
TestedValue mean_over_rows(Groups& sums, const Groups& sizes) {
    const double rows = std::accumulate(sizes.begin(), sizes.end(), 0.0);
    const double mean = std::accumulate(sums.begin(), sums.end(), 0.0) / rows;
    sums = group_deviations(sums, sizes, rows);
    return {mean, sums};
}

}  // namespace

void FoldSums::add(const TestFold& fold, std::span<const FoldFit> fits) {
    const double share = 1 / as_double(fits.size());
    const double weight = share * fold.weight;
    for (const FoldFit& fit : fits) {
        add_squares(fold, fit.predictions, fold.rows.targets.data(), share, losses_);
        train_loss_ += weight * fit.train_loss;
        has_failed_ = has_failed_ || fit.has_failed;
        for (std::size_t i = 0; i < tallies_.size(); ++i) {
            tallies_[i] += weight * fit.tallies[i];
        }
        if (!choices_.empty()) {
            choices_[fit.choice] += weight;
        }
        for (std::size_t i = 0; i < points_.size(); ++i) {
            points_[i].prediction.mean += weight * fit.predictions[fold.size() + i];
        }
    }
    if (fits.size() == 2) {
        const double* const first = fits[0].predictions;
        const double* const second = fits[1].predictions;
        add_squares(fold, first, second, 0.5, gaps_);
        for (std::size_t i = 0; i < points_.size(); ++i) {
            const double gap = first[fold.size() + i] - second[fold.size() + i];
            points_[i].error.mean += fold.weight * gap * gap / 2;
        }
    }
}

void FoldSums::add_refit(const TestFold& fold, const FoldFit& first, const FoldFit& second) {
    add_squares(fold, first.predictions, second.predictions, 0.5, learner_gaps_);
}

BlockSummary FoldSums::finish(std::size_t trial, const Groups& sizes) {
    const TestedValue loss = mean_over_rows(losses_, sizes);
    loss_ = loss.mean;
    BlockSummary block;
    block.first_trial = trial;
    block.errors = {&loss_, 1};
    block.error.mean = loss_;
    block.train_loss = train_loss_;
    block.failed_fits = has_failed_ ? 1 : 0;
    block.points = points_;
    block.test_deviations = loss.deviations;
    block.tested = 1;
    block.tallies = tallies_;
    block.choices = choices_;
    block.variance = mean_over_rows(gaps_, sizes);
    block.learner_variance = mean_over_rows(learner_gaps_, sizes);
    return block;
}

}  // namespace bvsweep
