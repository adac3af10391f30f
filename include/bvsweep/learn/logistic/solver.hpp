#pragma once

#include <memory>

#include "bvsweep/learn/dense/columns.hpp"
#include "bvsweep/learn/pacer.hpp"
#include "bvsweep/vector/path.hpp"

namespace bvsweep {

/// Minimises Σ log loss + Σ penalty × weight²/2, for one design and many penalties.
class LogisticSolver {
public:
    virtual ~LogisticSolver() = default;

    /// `indicators` are as in `Softmax`. Both must last through the calls of `minimise`.
    virtual void load(MatrixView features, MatrixView indicators) = 0;

    /// Goes on from `weights`, which has a column for each score. There is a positive penalty for
    /// each feature. Returns whether it has converged.
    virtual bool minimise(const double* penalties, Columns& weights, Pacer& pacer) = 0;

    /// Those of the training rows, at the last weights.
    [[nodiscard]] virtual MatrixView scores() const = 0;
};

BVSWEEP_ON_EVERY_PATH(std::unique_ptr<LogisticSolver> make_logistic_solver())

/// The most unknowns whose Hessian is factored as one matrix.
constexpr std::size_t largest_hessian_block = 2048;

}  // namespace bvsweep
