#pragma once

#include <memory>

#include "bvsweep/learn/model.hpp"

namespace bvsweep {

class Problem;
struct VectorPath;

/// Minimises RSS + λ (2R‖w‖₁ + (1 − R)‖w‖²), where R is `l1_ratio`; λ = 0 is the limit as λ → 0.
///
/// Its diagnostics are the weights that are not zero and, if the study has three, those of them
/// whose true slope is not zero, and is zero.
std::unique_ptr<Model> make_lasso_model(const Problem& problem, const VectorPath& path,
                                        double l1_ratio);

}  // namespace bvsweep
