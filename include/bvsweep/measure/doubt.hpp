#pragma once

#include "bvsweep/core/errors.hpp"
#include "bvsweep/problem/problem.hpp"

namespace bvsweep {

/// A fault of the test average that refining it cannot mend. Result files keep these numbers.
enum class Doubt {
    none = 0,
    divergent = 1,       ///< the quadrature's tails do not die out
    rare_values = 2,     ///< a few rare inputs decide the average
    too_few_points = 3,  ///< a denser sample finds what the fixed points miss
    undefined = 4,       ///< a denser sample finds inputs where a formula fails
    coarse_inputs = 5    ///< double precision has too few numbers in the inputs' interval
};

/// Whether the simulated inputs vary only in their last digits.
bool has_coarse_inputs(const Study& study);

/// Compares `size` fixed test points with a denser sample of the same inputs.
Doubt check_fixed_points(const Problem& problem, std::size_t size, const Poll& poll);

}  // namespace bvsweep
