#pragma once

#include <cstddef>
#include <vector>

namespace bvsweep {

/// Minimise ‖A w − y‖² + λ‖w‖², for one trial.
struct RidgeProblem {
    std::size_t rows = 0;
    std::vector<double> matrix;  ///< column by column
    std::vector<double> targets;
    /// The size against which each column's rounding errors are measured; 0 for a zero column.
    std::vector<double> column_scales;
    double lambda = 0;
    std::size_t samples = 0;  ///< the rows behind a matrix that has been reduced already
};

struct RidgeSolution {
    std::vector<double> coefficients;
    double residual_squares = 0;
    bool ill_conditioned = false;
};

/// The solver of last resort, for a design that is singular or nearly so. At λ = 0 it gives the
/// minimum-norm fit.
///
/// Columns count as dependent when what is left of them is rounding error. If they are not
/// clearly apart from the independent ones, or those are nearly dependent, the fit is flagged.
RidgeSolution solve_pivoted(const RidgeProblem& problem);

}  // namespace bvsweep
