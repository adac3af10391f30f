#pragma once

#include <array>
#include <cstddef>

namespace bvsweep {

/// Paired errors without pairs. Each cell sums its errors by groups of trials (t mod 64) and of
/// test points. The groups are independent and the same in every cell and run, so the spread of
/// their differences gives the standard error of any difference.
constexpr std::size_t group_count = 64;

/// The first trials alone are summed by groups of test points, since that needs predictions.
constexpr std::size_t tested_trials = 32;

using Groups = std::array<double, group_count>;

/// Each group's distance from the mean, scaled so that the norm of all is the standard error of a
/// mean of `population` values. `sizes` counts the values in each sum. NaN with only one group.
Groups group_deviations(const Groups& sums, const Groups& sizes, double population);

/// The standard error of a − b, from their deviations. Leave out b for that of a alone.
double paired_error(const Groups& a, const Groups& b = {});

}  // namespace bvsweep
