#include "bvsweep/learn/trial/regression_summariser.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "bvsweep/learn/trial/moments.hpp"

namespace bvsweep {

RegressionSummariser::RegressionSummariser(const Problem& problem, const TestMeasure& measure,
                                           std::vector<std::vector<double>> roots, const Poll& poll)
    : problem_(problem),
      study_(problem.study()),
      measure_(measure),
      roots_(std::move(roots)),
      cancellation_(problem, measure) {
    if (measure.is_sampled()) {
        test_sample_.emplace(problem, measure, poll);
    }
}

void RegressionSummariser::to_coordinates(const Cell& cell, const FitView& fit,
                                          std::span<double> out) const {
    if (roots_.empty()) {
        const std::size_t terms = study_.features(fit.k) + 1;
        measure_.projection(cell.n, cell.k).to_coordinates({fit.values, terms}, out);
    } else {
        std::transform(roots(cell.n).begin(), roots(cell.n).end(), fit.values, out.begin(),
                       std::multiplies<>());
    }
}

double RegressionSummariser::gap(const Cell& cell, const double* first, const double* second) {
    const std::size_t terms = measure_.goal(study_, cell.n, cell.k).target.size();
    scratch_.resize(2 * terms);
    const std::span both(scratch_);
    to_coordinates(cell, {first, cell.k}, both.first(terms));
    to_coordinates(cell, {second, cell.k}, both.last(terms));
    return squared_distance(both.first(terms), &both[terms]) / 2;
}

std::span<const double> RegressionSummariser::at_points(std::size_t n, const FitView& fit) {
    const std::size_t count = study_.points.size();
    if (!roots_.empty()) {
        return {fit.values + roots(n).size(), count};
    }
    std::vector<double>& features = point_features_[fit.k];
    if (features.size() != count * study_.features(fit.k)) {
        features.resize(count * study_.features(fit.k));
        problem_.make_basis(fit.k)->evaluate(study_.points.data(), count, features.data(),
                                             scalar_math());
    }
    predictions_.assign(count, fit.values[0]);
    for (std::size_t feature = 0; feature < study_.features(fit.k); ++feature) {
        for (std::size_t point = 0; point < count; ++point) {
            predictions_[point] += fit.values[1 + feature] * features[feature * count + point];
        }
    }
    return predictions_;
}

void RegressionSummariser::summarise_points(std::size_t n, std::span<const FitView> fits) {
    const std::size_t trials = fits.size();
    scratch_.resize(points_.size() * trials);
    for (std::size_t trial = 0; trial < trials; ++trial) {
        const std::span<const double> predictions = at_points(n, fits[trial]);
        for (std::size_t point = 0; point < points_.size(); ++point) {
            scratch_[point * trials + trial] = predictions[point];
        }
    }
    for (std::size_t point = 0; point < points_.size(); ++point) {
        const std::span values = std::span(scratch_).subspan(point * trials, trials);
        points_[point].prediction = moments_of(values);
        for (double& value : values) {
            value = (value - measure_.point_truths[point]) * (value - measure_.point_truths[point]);
        }
        points_[point].error = moments_of(values);
    }
}

void RegressionSummariser::sum_test_deviations(const Cell& cell, std::span<const FitView> fits) {
    const double sigma = study_.sigmas[cell.sigma];
    deviations_.assign(group_count, 0);
    if (!roots_.empty()) {
        for (const FitView& fit : fits) {
            test_sample_->add_predicted(fit.values, sigma, deviations_.data());
        }
        return;
    }
    const std::size_t terms = study_.features(cell.k) + 1;
    scratch_.assign(fits.size() * terms, 0);
    for (std::size_t trial = 0; trial < fits.size(); ++trial) {
        std::copy_n(fits[trial].values, study_.features(fits[trial].k) + 1,
                    &scratch_[trial * terms]);
    }
    test_sample_->add_linear(cell.k, scratch_, sigma, deviations_.data(), 0);
}

void RegressionSummariser::mark_failures(const Cell& cell, std::span<const FitView> fits,
                                         BlockSummary& block) {
    const auto test = roots_.empty() ? cancellation_.test(cell.n, cell.k, study_.sigmas[cell.sigma])
                                     : std::nullopt;
    const auto cancels = [&](std::size_t trial) {
        double rounding = 0;
        for (std::size_t j = 0; j <= study_.features(fits[trial].k); ++j) {
            const double part = test->weights[j] * fits[trial].values[j];
            rounding += part * part;
        }
        const bool has_variance = test->is_noisy && fits.size() > 1;
        return !(rounding <= std::min(errors_[trial], has_variance ? distances_[trial] : HUGE_VAL) +
                                 test->floor);
    };
    for (std::size_t trial = 0; trial < fits.size(); ++trial) {
        if (fits[trial].failed > 0 || (test && cancels(trial))) {
            ++block.failed_fits;
            block.failed_trials |= trial < 64 ? std::uint64_t{1} << trial : 0;
        }
    }
}

BlockSummary RegressionSummariser::summarise(const Cell& cell, std::size_t first_trial,
                                             std::span<const FitView> fits, bool has_points) {
    const Goal goal = measure_.goal(study_, cell.n, cell.k);
    const std::size_t terms = goal.target.size();
    const std::size_t trials = fits.size();
    BlockSummary block;
    coordinates_.resize(trials * terms);
    errors_.resize(trials);
    for (std::size_t trial = 0; trial < trials; ++trial) {
        const std::span own = std::span(coordinates_).subspan(trial * terms, terms);
        to_coordinates(cell, fits[trial], own);
        errors_[trial] = squared_distance(goal.target, own.data()) + goal.unexplained;
        block.train_loss += fits[trial].training_loss;
    }
    mean_.resize(terms);
    mean_of_rows(coordinates_.data(), trials, mean_);
    distances_.resize(trials);
    for (std::size_t trial = 0; trial < trials; ++trial) {
        distances_[trial] = squared_distance(mean_, &coordinates_[trial * terms]);
    }
    mark_failures(cell, fits, block);
    points_.resize(has_points ? study_.points.size() : 0);
    if (!points_.empty()) {
        summarise_points(cell.n, fits);
    }
    if (test_sample_ && first_trial < tested_trials) {
        block.tested = std::min(trials, tested_trials - first_trial);
        sum_test_deviations(cell, fits.first(block.tested));
        block.test_deviations = deviations_;
    }
    block.first_trial = first_trial;
    block.errors = errors_;
    block.error = moments_of(errors_);
    block.mean = mean_;
    block.spread = spread_of(distances_);
    block.distances = distances_;
    block.train_loss /= static_cast<double>(trials * study_.samples[cell.n]);
    block.points = points_;
    block.coordinates = coordinates_.data();
    block.batch_stride = terms;
    return block;
}

}  // namespace bvsweep
