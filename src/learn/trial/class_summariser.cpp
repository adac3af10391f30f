#include "bvsweep/learn/trial/class_summariser.hpp"

#include <algorithm>

#include "bvsweep/core/vectorised.hpp"
#include "bvsweep/learn/trial/moments.hpp"
#include "bvsweep/stats/classes.hpp"

namespace bvsweep {
namespace {

BVSWEEP_VECTORISED void add_scaled(std::span<const double> values, double factor, double* sums) {
    for (std::size_t i = 0; i < values.size(); ++i) {
        sums[i] += factor * values[i];
    }
}

}  // namespace

double ClassSummariser::noise(const Cell& cell) {
    const auto [known, is_new] = noises_.try_emplace({cell.n, study_.metric_of(cell)});
    if (is_new) {
        const Projection& points = measure_.projection(cell.n, 0);
        known->second = class_noise(
            {.target = points.target, .metric = study_.metric_of(cell), .weights = points.weights});
    }
    return known->second;
}

std::span<const double> ClassSummariser::at_points(std::size_t n, const FitView& fit) {
    const Outputs all = outputs_of(n, fit.values);
    probabilities_.clear();
    for (std::size_t c = 0; c < classes_; ++c) {
        probabilities_.insert(probabilities_.end(), all[c + 1] - study_.point_count(), all[c + 1]);
    }
    return probabilities_;
}

void ClassSummariser::add_test_deviations(std::span<const double> losses) {
    Groups sums{};
    Groups sizes{};
    for (std::size_t i = 0; i < losses.size(); ++i) {
        sums[i % group_count] += losses[i];
        ++sizes[i % group_count];
    }
    add_scaled(group_deviations(sums, sizes, as_double(losses.size())), 1, deviations_.data());
}

BlockSummary ClassSummariser::summarise(const Cell& cell, std::size_t first_trial,
                                        std::span<const FitView> fits, bool /*has_points*/) {
    const MetricKind metric = study_.metric_of(cell);
    const Projection& points = measure_.projection(cell.n, 0);
    const ClassTerms terms{classes_, points.weights.size(), study_.point_count()};
    const double share = 1 / as_double(fits.size());
    const double scale = share / metric_of(metric).range;
    scorer_.set_truth(outputs_of(cell.n, points.target.data()));
    mean_.assign(terms.size(), 0);
    errors_.clear();
    error_rates_.clear();
    deviations_ = {};
    BlockSummary block;
    for (const FitView& fit : fits) {
        const Outputs probabilities = outputs_of(cell.n, fit.values);
        const Outputs coordinates = scorer_.coordinates(metric, probabilities);
        const std::span<const double> losses = scorer_.losses(metric, coordinates);
        const double loss = finite_loss(metric, weighted_sum(losses, points.weights.data()));
        add_scaled({coordinates.values, terms.first_loss()}, scale, mean_.data());
        add_scaled(losses.last(terms.chosen), scale, mean_.data() + terms.first_loss());
        add_scaled(at_points(cell.n, fit), share, mean_.data() + terms.first_probability());
        if (measure_.is_sampled() && first_trial + errors_.size() < tested_trials) {
            add_test_deviations(losses.first(terms.points - terms.chosen));
            block.test_deviations = deviations_;
            ++block.tested;
        }
        errors_.push_back(std::max(loss - noise(cell), 0.0));
        constexpr MetricKind misses = MetricKind::zero_one;
        error_rates_.push_back(
            metric_of(metric).has_votes
                ? loss
                : weighted_sum(scorer_.losses(misses, scorer_.coordinates(misses, probabilities)),
                               points.weights.data()));
        block.train_loss += share * fit.training_loss / as_double(study_.samples[cell.n]);
        block.failed_fits += fit.failed > 0 ? 1 : 0;
    }
    block.first_trial = first_trial;
    block.errors = errors_;
    block.error = moments_of(errors_);
    block.error_rate = moments_of(error_rates_);
    block.mean = mean_;
    return block;
}

}  // namespace bvsweep
