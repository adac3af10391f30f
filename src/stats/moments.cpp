#include "bvsweep/stats/moments.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace bvsweep {
namespace {

constexpr double unknown = std::numeric_limits<double>::quiet_NaN();
constexpr double infinite = std::numeric_limits<double>::infinity();

Moments moments_of(const CellSums& sums, const MomentRows& rows, std::size_t block_count,
                   std::size_t block_trials) {
    const auto blocks = static_cast<double>(block_count);
    const auto size = static_cast<double>(block_trials);
    Moments result;
    result.trials = blocks * size;
    result.mean.assign(rows.mean.width, unknown);
    if (result.trials == 0) {
        return result;
    }
    DoubleDouble squared_mean;
    for (std::size_t j = 0; j < rows.mean.width; ++j) {
        const DoubleDouble sum = sums.sum(rows.mean, j);
        const DoubleDouble mean = sum / blocks;
        result.mean[j] = std::isinf(sum.high) ? infinite : mean.rounded();
        squared_mean = squared_mean + mean * sum;
    }
    const double between = (sums.sum(rows.mean_squares) - squared_mean).rounded();
    const bool is_rounding = between <= 0x1p-88 * squared_mean.high;
    result.block_squares = sums.sum(rows.squares).high;
    result.block_fourths = sums.sum(rows.fourths).high;
    result.squares =
        std::isnan(between) ? infinite : result.block_squares + (is_rounding ? 0 : size * between);

    const double shrink = (size - 1) / size;
    result.first_weight = result.trials * shrink;
    result.second_weight = result.trials * shrink * shrink;
    result.cumulant_weight = result.trials * (std::pow(shrink, 4) + (size - 1) / std::pow(size, 4));
    return result;
}

}  // namespace

Moments gather_moments(const CellTotals& totals, const MomentRows& rows) {
    Moments all =
        moments_of(totals.body, rows, totals.blocks, totals.layout().shape.blocking.block_trials);
    if (totals.remainder_trials == 0) {
        return all;
    }
    Moments remainder = moments_of(totals.remainder, rows, 1, totals.remainder_trials);
    if (totals.blocks == 0) {
        return remainder;
    }
    // Chan, Golub and LeVeque's update.
    const double share = remainder.trials / (all.trials + remainder.trials);
    for (std::size_t j = 0; j < all.mean.size(); ++j) {
        const double gap = remainder.mean[j] - all.mean[j];
        const double between = std::isnan(gap) ? infinite : gap * gap * all.trials * share;
        all.squares += between;
        all.mean[j] = std::isfinite(gap) ? all.mean[j] + gap * share : infinite;
    }
    for (const auto member :
         {&Moments::trials, &Moments::squares, &Moments::block_squares, &Moments::block_fourths,
          &Moments::first_weight, &Moments::second_weight, &Moments::cumulant_weight}) {
        all.*member += remainder.*member;
    }
    return all;
}

double mean_error(const Moments& moments) {
    return moments.trials < 2 ? unknown : std::sqrt(moments.variance() / (moments.trials - 1));
}

// With V = tr C, τ the concentration and κ the fourth cumulant, E‖x − m‖⁴ = κ + (1 + 2τ) V².
// The blocks' Σd⁴ and the square of their pooled variance W are both linear in κ and V²:
//     E Σd⁴ = cumulant_weight κ + second_weight (1 + 2τ) V²
//     E W²  = second_weight κ / ν² + (1 + 2τ/ν) V²,   ν = first_weight.
// Solving the pair gives estimates of both without bias.
double variance_error(const Moments& moments, const Anisotropy& anisotropy) {
    const double trials = moments.trials;
    if (trials < 4) {
        return unknown;
    }
    if (moments.block_squares == 0) {
        return 0;
    }
    const double tau = anisotropy.concentration;
    const double nu = moments.first_weight;
    const double pooled = moments.block_squares / nu;
    const double fourths = moments.block_fourths / pooled / pooled;  // all in units of W²
    const double a = moments.cumulant_weight;
    const double b = moments.second_weight * (1 + 2 * tau);
    const double c = moments.second_weight / (nu * nu);
    const double d = 1 + 2 * tau / nu;
    const double cumulant = (fourths * d - b) / (a * d - b * c);
    const double normal_part = 2 * tau * (a - fourths * c) / (a * d - b * c);
    // For a vector, τ is itself an estimate, and in small blocks its error can cancel all of the
    // spread of d² that was seen. The truth is that spread for normal fits, and more for wilder
    // ones.
    const double seen = (fourths / moments.second_weight - 1) / trials;
    const double of_two_values = 2 * tau / (trials * (trials - 1));
    const double least =
        moments.mean.size() > 1 ? std::max(of_two_values, seen / 2) : of_two_values;
    const double relative = std::max(cumulant / trials + normal_part / (trials - 1), least);
    return pooled * (trials - 1) / trials * std::sqrt(relative);
}

// Var ‖b̂‖² = 4 bᵀCb/T + 2 tr C²/T². Putting b̂ for b adds tr C²/T² to the first term's bᵀCb/T,
// and subtracting that again can go negative; the smooth form below has the same two limits.
// Its lower bound keeps it within a factor of 2 where the bias is near 0, and right on average.
double bias2_error(const Moments& moments, const Anisotropy& anisotropy, double bias2) {
    if (moments.trials < 4) {
        return unknown;
    }
    const double floor = moments.variance() / (moments.trials - 1);
    if (floor == 0) {
        return 0;
    }
    const double linear = bias2 * anisotropy.along_bias / floor;
    const double quadratic = anisotropy.concentration;
    return floor * std::sqrt(std::max(4 * linear / (1 + quadratic / linear), 0.9 * quadratic));
}

}  // namespace bvsweep
