#pragma once

#include "bvsweep/stats/histogram.hpp"

namespace bvsweep {

/// Fewer trials than this say nothing about a tail.
constexpr std::size_t fewest_trials_for_tail = 100;

/// The Pareto shape ξ of a distribution's upper tail. Above 1/2 it has no variance, and a mean
/// converges uselessly slowly above 0.7 (Vehtari and others, 2024).
struct Tail {
    double shape = 0;
    double margin = 0;  ///< how far chance may carry the estimate of a light tail past 1/2

    [[nodiscard]] bool spoils_error_bar() const { return shape > 0.5 + margin; }
    [[nodiscard]] bool spoils_mean() const { return shape > 0.7 + margin; }
};

/// From the largest min(3√T, T/5) of the T values. A shape below `least` may be given as 0.
Tail estimate_tail(const Histogram& values, double least = 0);

}  // namespace bvsweep
