#pragma once

#include "bvsweep/learn/dense/columns.hpp"
#include "bvsweep/learn/pacer.hpp"
#include "bvsweep/vector/path.hpp"

// Dense linear algebra on every vector path. Eigen's templates cannot serve, since the linker would
// keep one path's copy of each for all.
namespace bvsweep {

/// A matrix in any layout, which is read one number at a time.
struct Scalars {
    const double* values;
    std::size_t row_step;
    std::size_t column_step;

    static Scalars of(MatrixView matrix) { return {matrix.values, 1, matrix.stride}; }
};

/// out = a b.
BVSWEEP_ON_EVERY_PATH(void multiply(MatrixView a, Scalars b, MatrixRef out))

/// out −= a b.
BVSWEEP_ON_EVERY_PATH(void subtract_product(MatrixView a, Scalars b, MatrixRef out))

/// out += aᵀ b, where `out` need not be aligned.
BVSWEEP_ON_EVERY_PATH(void add_cross(MatrixView a, MatrixView b, MatrixRef out))

/// out += aᵀ a, of which only the lower triangle is of use.
BVSWEEP_ON_EVERY_PATH(void add_gram(MatrixView a, MatrixRef out, Pacer& pacer))
/// out −= a bᵀ, likewise.
BVSWEEP_ON_EVERY_PATH(void subtract_outer(MatrixView a, MatrixView b, MatrixRef out, Pacer& pacer))
/// `add_cross` with a weight for each row. If `a` is `b`, only the lower triangle is of use.
BVSWEEP_ON_EVERY_PATH(void add_weighted_cross(MatrixView a, const double* weights, MatrixView b,
                                              MatrixRef out, Pacer& pacer))

/// Turns the lower triangle of a positive matrix into its Cholesky factor, whose diagonal is stored
/// inverted. A pivot that rounding has swallowed is raised.
BVSWEEP_ON_EVERY_PATH(void factor_cholesky(MatrixRef matrix, Pacer& pacer))

/// x = (L Lᵀ)⁻¹ x, for a padded x.
BVSWEEP_ON_EVERY_PATH(void solve_cholesky(MatrixView factor, double* x))

}  // namespace bvsweep
