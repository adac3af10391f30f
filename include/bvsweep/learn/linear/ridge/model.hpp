#pragma once

#include <memory>

#include "bvsweep/learn/model.hpp"
#include "bvsweep/study/learner_kind.hpp"

namespace bvsweep {

class Problem;
struct VectorPath;

/// Ridge for one training set at a time, with the closed-form scores of --tune.
///
/// Under `loo`, the copies of a row leave together. A row of leverage 1 takes the limit as λ → 0,
/// which is the error of the minimum-norm fit to the other rows. A score with no limit is infinite.
std::unique_ptr<Model> make_ridge_model(const Problem& problem, const VectorPath& path);

LearnerKind ridge_kind();

}  // namespace bvsweep
