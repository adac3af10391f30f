#include "bvsweep/learn/trial/fold_sums.hpp"

#include <algorithm>
#include <array>
#include <numeric>

namespace bvsweep {
namespace {

/// `values` may go on with those at the points of --at.
void add_by_groups(const TestFold& fold, std::span<const double> values, double factor,
                   Groups& sums) {
    for (std::size_t i = 0; i < std::min(fold.size(), values.size()); ++i) {
        sums[fold.groups[i]] += factor * values[i];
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
    std::array<Outputs, 2> coordinates;
    for (std::size_t half = 0; const FoldFit& fit : fits) {
        if (constexpr MetricKind misses = MetricKind::zero_one; metric_ != MetricKind::squared) {
            add_by_groups(
                fold, scorer_->losses(misses, scorer_->coordinates(misses, fit.predictions, half)),
                share, misses_);
        }
        coordinates.at(half) = scorer_->coordinates(metric_, fit.predictions, half);
        add_by_groups(fold, scorer_->losses(metric_, coordinates.at(half++)), share, losses_);
        train_loss_ += weight * fit.train_loss;
        has_failed_ = has_failed_ || fit.has_failed;
        for (std::size_t i = 0; i < diagnostics_.size(); ++i) {
            diagnostics_[i] += weight * fit.diagnostics[i];
        }
        if (!choices_.empty()) {
            choices_[fit.choice] += weight;
        }
        for (std::size_t i = 0; i < points_.size(); ++i) {
            points_[i].prediction.mean +=
                weight * fit.predictions[i / fold.points][fold.size() + i % fold.points];
        }
    }
    if (fits.size() == 2) {
        const std::span<const double> gaps = scorer_->gaps(metric_, coordinates[0], coordinates[1]);
        add_by_groups(fold, gaps, 1, gaps_);
        for (std::size_t i = fold.size(); !points_.empty() && i < gaps.size(); ++i) {
            points_[i - fold.size()].error.mean += fold.weight * gaps[i];
        }
    }
}

void FoldSums::add_refit(const TestFold& fold, const FoldFit& first, const FoldFit& second) {
    add_by_groups(fold, scorer_->gaps(metric_, first.predictions, second.predictions), 1,
                  learner_gaps_);
}

BlockSummary FoldSums::finish(std::size_t trial, const Groups& sizes) {
    const TestedValue loss = mean_over_rows(losses_, sizes);
    const TestedValue error_rate = mean_over_rows(misses_, sizes);
    loss_ = finite_loss(metric_, loss.mean);
    BlockSummary block;
    block.first_trial = trial;
    block.errors = {&loss_, 1};
    block.error.mean = loss_;
    block.error_rate.mean = error_rate.mean;
    block.error_rate_deviations = error_rate.deviations;
    block.train_loss = train_loss_;
    block.failed_fits = has_failed_ ? 1 : 0;
    block.points = points_;
    block.test_deviations = loss.deviations;
    block.tested = 1;
    block.diagnostics = diagnostics_;
    block.choices = choices_;
    block.variance = mean_over_rows(gaps_, sizes);
    block.learner_variance = mean_over_rows(learner_gaps_, sizes);
    return block;
}

}  // namespace bvsweep
