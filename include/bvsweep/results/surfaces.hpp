#pragma once

#include "bvsweep/results/results.hpp"

namespace bvsweep {

/// All that follows from one cell's own sums, for `cells` of the grid; NaN for the others, and
/// without trials. The tuned cells go with cell 0. `caution` tells of the tails alone.
Datasets derive_surfaces(const Study& study, const State& state,
                         const std::vector<std::size_t>& cells);

/// The steps of `derive_results` before and after that.
void forget_derived(Results& results);
void derive_from_surfaces(const State& state, Datasets&& surfaces, Results& results);

}  // namespace bvsweep
