#pragma once

#include <memory>

#include "bvsweep/learn/learner.hpp"

namespace bvsweep {

/// The learner of --resample subsample. In each trial and test fold it fits the study's model to
/// one set of rows, or to two disjoint ones. docs/method.md has the estimator.
std::unique_ptr<Learner> learn_from_subsamples(const Problem& problem, const VectorPath& path);

}  // namespace bvsweep
