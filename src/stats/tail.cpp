#include "bvsweep/stats/tail.hpp"

#include <algorithm>
#include <cmath>

namespace bvsweep {
namespace {

using TopBins = std::vector<Histogram::Bin>;

/// The mean of `function` over the values, each at the middle of its bin.
template <class Function>
double mean_over(const TopBins& bins, Function function) {
    double sum = 0;
    double count = 0;
    for (const Histogram::Bin& bin : bins) {
        sum += bin.count * function(bin.span.middle());
        count += bin.count;
    }
    return sum / count;
}

/// Zhang and Stephens's (2009) fit of a generalised Pareto distribution to the excesses over the
/// threshold: the mean of θ = ξ/scale over a grid, weighted by the profile likelihood.
double generalised_pareto_shape(const TopBins& bins, double threshold, double count) {
    const auto shape_at = [&](double theta) {
        return mean_over(bins, [&](double x) { return std::log1p(theta * (x - threshold)); });
    };
    auto quartile = bins.rbegin();
    for (double below = quartile->count; below < count / 4;) {
        below += (++quartile)->count;
    }
    const double largest = bins.front().span.middle() - threshold;
    const double lower_quartile = quartile->span.middle() - threshold;
    std::vector<double> thetas(20 + static_cast<std::size_t>(std::sqrt(count)));
    std::vector<double> likelihoods;
    for (std::size_t j = 0; j < thetas.size(); ++j) {
        const double rank = static_cast<double>(thetas.size()) / (static_cast<double>(j) + 0.5);
        const double theta = thetas[j] = (std::sqrt(rank) - 1) / (3 * lower_quartile) - 1 / largest;
        const double shape = shape_at(theta);
        likelihoods.push_back(theta == 0 ? -HUGE_VAL : count * (std::log(theta / shape) - shape));
    }
    const double best = *std::max_element(likelihoods.begin(), likelihoods.end());
    double sum = 0;
    double weights = 0;
    for (std::size_t j = 0; j < thetas.size(); ++j) {
        const double weight = std::exp(likelihoods[j] - best);
        sum += weight * thetas[j];
        weights += weight;
    }
    return shape_at(sum / weights);
}

}  // namespace

// Hill's estimate is precise, but far too high for a light tail in a small sample. The generalised
// Pareto fit has no such bias, but scatters more. A tail counts as heavy only as far as both agree.
Tail estimate_tail(const Histogram& values, double least) {
    const auto total = static_cast<double>(values.total());
    const double wanted = std::max(1.0, std::min(total / 5, 3 * std::sqrt(total)));
    const TopBins bins = values.top_bins(static_cast<std::size_t>(wanted));
    if (bins.empty()) {
        return {};
    }
    if (std::isinf(bins.front().span.high)) {
        return {HUGE_VAL, 0};
    }
    double count = 0;
    for (const Histogram::Bin& bin : bins) {
        count += bin.count;
    }
    const double threshold = bins.back().span.low;
    const double hill = mean_over(bins, [&](double x) { return std::log(x / threshold); });
    if (hill < least) {
        return {};
    }
    const double shape = std::fmin(hill, generalised_pareto_shape(bins, threshold, count));
    return {std::max(0.0, shape), std::max(0.0, 2.5 / std::sqrt(std::min(count, wanted)) - 0.4)};
}

}  // namespace bvsweep
