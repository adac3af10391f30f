#pragma once

#include <memory>

#include "bvsweep/learn/learner.hpp"
#include "bvsweep/learn/model.hpp"

namespace bvsweep {

/// Which cells a learner gives.
enum class Giving { all_cells, tuned_cells };

/// The learner that hands `model` one training set at a time.
std::unique_ptr<Learner> learn_by_trial(const Problem& problem, const VectorPath& path,
                                        std::unique_ptr<Model> model,
                                        Giving giving = Giving::all_cells);

}  // namespace bvsweep
