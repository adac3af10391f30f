#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "bvsweep/vector/path.hpp"

namespace bvsweep {

/// Minimise ‖A w − y‖² + λ‖w‖², for one trial and several y.
struct RidgeProblem {
    std::size_t rows = 0;
    std::vector<double> matrix;  ///< column by column
    std::vector<double> targets;
    /// The size against which each column's rounding errors are measured; 0 for a zero column.
    std::vector<double> column_scales;
    std::size_t samples = 0;  ///< the rows behind a matrix that has been reduced already
    /// Without rounding. It is asked only if the columns seem dependent.
    std::function<std::size_t()> least_rank;
};

/// A design that is singular or nearly so, as A = Q L Zᵀ with Q and Z orthonormal and L a lower
/// triangle of A's rank. For every λ, w = Z z where z is the ridge fit of L z ≈ Qᵀy.
/// At λ = 0 that is the minimum-norm fit.
///
/// Columns count as dependent when what is left of them is rounding error.
struct PivotedFactors {
    std::size_t columns = 0;
    std::size_t rank = 0;
    /// `rank` stretches of length `columns`. Stretch j holds row j of L, and then the vector v of
    /// the reflection I − τ (1, v)(1, v)ᵀ. Z is the product of these, from the first to the last.
    std::vector<double> factors;
    std::vector<double> taus;
    std::vector<std::size_t> order;   ///< the column of A that each row of Z belongs to
    std::vector<double> targets;      ///< Qᵀy, for each y
    std::vector<double> unreachable;  ///< the squares of each y outside the span of Q

    /// Whether the independent columns are clearly so, and clearly apart from the dependent ones.
    bool is_clear = true;
    /// A larger penalty is far above the rounding errors, and settles the fit whatever the rank.
    double settling_penalty = 0;
};

PivotedFactors factor_with_pivoting(const RidgeProblem& problem);

/// The fits for each λ, and within that for each y.
struct PivotedFits {
    std::vector<double> weights;  ///< one fit after another
    std::vector<double> residual_squares;
    std::vector<bool> ill_conditioned;
};

/// One λ to a lane.
BVSWEEP_ON_EVERY_PATH(PivotedFits solve_pivoted(const PivotedFactors& design,
                                                std::span<const double> penalties))
using SolvePivoted = PivotedFits (*)(const PivotedFactors&, std::span<const double>);

}  // namespace bvsweep
