#pragma once

#include <memory>
#include <vector>

#include "bvsweep/learn/learner.hpp"
#include "bvsweep/learn/linear/ridge/tile.hpp"

namespace bvsweep {

/// Ridge on fixed features, one trial to a vector lane. `tuner` gives the tuned cells, if any.
///
/// The matrices are too small to vectorise inside. Every intercept mode is reduced to plain ridge,
/// and each σ is one more right-hand side. The study's shape alone chooses the solver:
/// - With fewer features than samples, the rows are streamed into the R of a QR factorisation. One
///   Cholesky factor for each λ then serves every K through its leading blocks. A λ that is not
///   safe takes the QR of [R; √λ I].
/// - With more, the QR of [√λ I; Xᵀ] solves the dual system, and is updated as K grows.
/// - With many λ for each K, either takes one tridiagonal form for each K instead.
std::unique_ptr<Learner> learn_in_lanes(const Problem& problem, const VectorPath& path,
                                        std::vector<Tile> tiles, std::unique_ptr<Learner> tuner);

}  // namespace bvsweep
