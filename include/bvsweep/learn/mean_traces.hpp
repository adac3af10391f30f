#pragma once

#include <vector>

#include "bvsweep/problem/problem.hpp"
#include "bvsweep/vector/path.hpp"

namespace bvsweep {

/// The degrees of freedom of each cell of a substudy whose learner `traces_apart`. They vary little
/// between training sets, so the mean is over the first trials: as many as take a few milliseconds.
/// There are none if even one would take much time or memory, beside the `nanoseconds` and `bytes`
/// of the study itself.
std::vector<double> mean_hat_traces(const Problem& problem, const VectorPath& path,
                                    double nanoseconds, double bytes, const Poll& poll);

}  // namespace bvsweep
