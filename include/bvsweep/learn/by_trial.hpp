#pragma once

#include <memory>
#include <stdexcept>
#include <string>

#include "bvsweep/learn/learner.hpp"
#include "bvsweep/learn/model.hpp"

namespace bvsweep {

/// Which cells a learner gives.
enum class Giving { all_cells, tuned_cells };

class Models;

/// The learner that hands its models one training set at a time. Several may share `models`.
std::unique_ptr<Learner> learn_by_trial(const Problem& problem, const VectorPath& path,
                                        Giving giving = Giving::all_cells,
                                        std::shared_ptr<Models> models = {});

}  // namespace bvsweep
