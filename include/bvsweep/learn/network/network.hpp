#pragma once

#include <memory>

#include "bvsweep/learn/model.hpp"
#include "bvsweep/learn/network/trainer.hpp"
#include "bvsweep/study/study.hpp"

namespace bvsweep {

/// The learner's own options.
struct NetworkTraining {
    Activation activation = Activation::tanh;
    double rate = 0;
};

/// Its stages are numbers of steps, or 0 to train until the objective settles. Its diagnostics are
/// `unfinished` and `saturated`. The study must outlive it.
std::unique_ptr<Model> make_network_model(const Study& study, const NetworkTraining& training,
                                          const VectorPath& path, std::size_t inputs);

}  // namespace bvsweep
