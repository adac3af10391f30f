#pragma once

#include <memory>

#include "bvsweep/learn/model.hpp"
#include "bvsweep/learn/network/trainer.hpp"
#include "bvsweep/study/study.hpp"

namespace bvsweep {

/// The learner's own options.
struct NetworkTraining {
    Activation activation = Activation::tanh;
    std::size_t steps = 0;  ///< 0 to train until the objective settles
    double rate = 0;
};

/// Its tallies are `unfinished` and `saturated`. The study must outlive it.
std::unique_ptr<Model> make_network_model(const Study& study, const NetworkTraining& training,
                                          const VectorPath& path, std::size_t inputs);

}  // namespace bvsweep
