#pragma once

#include "bvsweep/results/results.hpp"

namespace bvsweep {

/// Fills in all that follows from one cell's own sums, for every cell; NaN without trials.
/// `caution` then tells of the tails alone.
void derive_surfaces(const Study& study, const State& state, Datasets& datasets);

}  // namespace bvsweep
