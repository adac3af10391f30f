#pragma once

#include <memory>

#include "bvsweep/learn/model.hpp"

namespace bvsweep {

struct Study;
struct VectorPath;

/// Logistic regression, binary or multinomial, from the largest λ down. Both arguments outlive it.
std::unique_ptr<Model> make_logistic_model(const Study& study, std::size_t classes,
                                           const VectorPath& path);

}  // namespace bvsweep
