#pragma once

#include <span>

#include "bvsweep/stats/block_summary.hpp"

namespace bvsweep {

/// Of one value from each trial of a block.
BlockMoments moments_of(std::span<const double> values);

/// From each trial's squared distance to the block's mean.
BlockMoments spread_of(std::span<const double> distances);

double squared_distance(std::span<const double> a, const double* b);
double weighted_sum(std::span<const double> values, const double* weights);

/// The mean of `count` vectors that lie one after another. Equal vectors give exactly themselves.
void mean_of_rows(const double* rows, std::size_t count, std::span<double> mean);

}  // namespace bvsweep
