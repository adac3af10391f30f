#pragma once

#include <memory>

#include "bvsweep/learn/learner.hpp"

namespace bvsweep {

/// The learner of --test-folds with --resample bootstrap. Each trial fits once for each fold, and
/// its coordinates are those of the folds side by side, so that every row counts once.
std::unique_ptr<Learner> learn_in_folds(const Problem& problem, const VectorPath& path);

}  // namespace bvsweep
