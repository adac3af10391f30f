#include "bvsweep/stats/estimates.hpp"

#include <cmath>
#include <limits>
#include <numeric>

#include "bvsweep/stats/halves.hpp"

namespace bvsweep {
namespace {

double squared_norm(std::span<const double> values) {
    return std::inner_product(values.begin(), values.end(), values.begin(), 0.0);
}

Histogram joined(Histogram body, const Histogram& remainder) {
    body.add(remainder);
    return body;
}

/// Of the fits' distances from their mean, which the bias does not shift. Without those, of the
/// errors.
Tail tail_of(const CellTotals& totals, const Histogram& errors, const Reference& reference) {
    if (totals.trials() >= fewest_trials_for_tail && totals.layout().has(Sum::class_means)) {
        return reference.metric == MetricKind::log ? estimate_tail(errors) : Tail{};  // bounded
    }
    // A table's trial is already a mean over many fits, and its spread is in the error bar.
    if (totals.trials() < fewest_trials_for_tail || !totals.layout().has(Sum::coordinates)) {
        return {std::numeric_limits<double>::quiet_NaN()};
    }
    const CellLayout& layout = totals.layout();
    const double spread =
        totals.sum(layout.coordinates.squares) / static_cast<double>(totals.trials());
    if (is_rounding_error(spread, reference)) {
        return {};
    }
    if (!layout.has(Sum::distances)) {
        return estimate_tail(errors);
    }
    // One wild fit drags its block's mean along. The many equal distances from that mean then pass
    // for a light tail, but the errors show the heavy one.
    const Tail own = estimate_tail(joined(totals.body.distances(), totals.remainder.distances()));
    const double to_beat = std::max(own.shape, 0.5);
    const Tail other = estimate_tail(errors, to_beat);
    return other.shape > to_beat ? other : own;
}

void fill_loss(Decomposition& result, const Moments& errors, const Reference& reference) {
    result.loss = errors.mean[0] + reference.noise;
    result.loss_se = mean_error(errors);
}

/// Returns the anisotropy that it used.
template <class Directions>
Anisotropy fill_split(Decomposition& result, const Moments& fits, const Reference& reference,
                      Directions anisotropy_of) {
    std::vector<double> bias = fits.mean;
    for (std::size_t j = 0; j < bias.size(); ++j) {
        bias[j] -= reference.target[j];
    }
    const Anisotropy anisotropy = anisotropy_of(bias);
    result.bias2 = squared_norm(bias) + reference.unexplained;
    result.bias2_se = bias2_error(fits, anisotropy, squared_norm(bias));
    result.variance = fits.variance();
    result.variance_se = variance_error(fits, anisotropy);
    result.bias2_unbiased = fits.trials < 2 ? std::numeric_limits<double>::quiet_NaN()
                                            : result.bias2 - result.variance / (fits.trials - 1);
    return anisotropy;
}

}  // namespace

bool is_rounding_error(double error, const Reference& reference) {
    return error <= 1e-26 * squared_norm(reference.target);
}

CellEstimates estimate_loss(const CellTotals& totals, const Reference& reference) {
    CellEstimates result;
    const Moments errors = gather_moments(totals, totals.layout().error.moments);
    fill_loss(result, errors, reference);
    result.noise = reference.noise;
    const Histogram histogram = joined(totals.body.errors(), totals.remainder.errors());
    result.tail = tail_of(totals, histogram, reference);
    for (std::size_t i = 0; i < loss_probabilities.size(); ++i) {
        const double error =
            errors.squares == 0 ? errors.mean[0] : histogram.quantile(loss_probabilities.at(i));
        result.loss_quantiles.at(i) = error + reference.noise;
    }
    return result;
}

CellEstimates estimate_cell(const CellTotals& totals, const Reference& reference) {
    CellEstimates result = estimate_loss(totals, reference);
    if (totals.layout().has(Sum::coordinates)) {
        result.concentration =
            fill_split(
                result, gather_moments(totals, totals.layout().coordinates), reference,
                [&](const std::vector<double>& bias) { return estimate_anisotropy(totals, bias); })
                .concentration;
    } else if (!totals.layout().has(Sum::class_means)) {
        split_by_halves(totals, result);
    }
    const auto trials = static_cast<double>(totals.trials());
    result.train_loss =
        totals.body.sum(totals.layout().train_loss).high *
            (static_cast<double>(totals.layout().shape.blocking.block_trials) / trials) +
        totals.remainder.sum(totals.layout().train_loss).high *
            (static_cast<double>(totals.remainder_trials) / trials);
    result.failed_fits =
        static_cast<double>(totals.body.failed_fits() + totals.remainder.failed_fits());
    return result;
}

Groups trial_deviations(const CellTotals& totals, const TestedRows& rows) {
    Groups sums{};
    for (std::size_t group = 0; group < group_count; ++group) {
        sums[group] = totals.group_trials[group] > 0 ? totals.sum(rows.by_trials, group) : 0;
    }
    return group_deviations(sums, totals.group_trials, static_cast<double>(totals.trials()));
}

Groups test_deviations(const CellTotals& totals, const TestedRows& rows) {
    Groups deviations{};
    if (totals.layout().has(Sum::error_by_points)) {
        const double trials = totals.sum(totals.layout().tested);
        for (std::size_t group = 0; group < group_count; ++group) {
            deviations[group] = totals.sum(rows.by_points, group) / trials;
        }
    }
    return deviations;
}

PointEstimates estimate_point(const CellTotals& totals, std::size_t point,
                              const Reference& reference) {
    PointEstimates result;
    const Moments predictions = gather_moments(totals, totals.layout().points[point].prediction);
    result.mean_prediction = predictions.mean[0];
    fill_split(result, predictions, reference,
               [](const std::vector<double>& /*bias*/) { return Anisotropy{}; });
    fill_loss(result, gather_moments(totals, totals.layout().points[point].error), reference);
    return result;
}

}  // namespace bvsweep
