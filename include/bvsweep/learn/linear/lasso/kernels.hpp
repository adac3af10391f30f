#pragma once

#include <cstddef>
#include <span>

#include "bvsweep/vector/path.hpp"

namespace bvsweep {

/// Aligned columns of one length. They, and the vectors that go with them, have room for
/// `padded(length)` entries, and the columns' padding is zero or else is ignored by the caller.
struct ColumnList {
    std::span<const double* const> columns;
    std::size_t length;
};

constexpr std::size_t padded(std::size_t length) {
    return (length + 7) / 8 * 8;
}

/// The unknowns that are zero, along one straight piece of the path. When the time left is τ, the
/// correlation of unknown j is `correlations[j] − (time − τ) slopes[j]`, and its bound is
/// `final_bound + τ bound_slope`.
struct EntryRace {
    const double* correlations;
    const double* slopes;
    const double* margins;  ///< an excess over the final bound that is below this does not count
    std::size_t count;
    double time;
    double final_bound;
    double bound_slope;
};

/// A claim that `weights` minimise RSS + 2 bound ‖w‖₁ + ridge ‖w‖².
struct OptimalityClaim {
    const double* gradients;  ///< Aᵀ(y − A w)
    const double* weights;
    const double* lengths;  ///< of the columns
    std::size_t count;
    double bound;
    double ridge;
    double tolerance;  ///< for a column of length 1
};

/// The lasso's inner loops.
struct LassoKernels {
    /// out[j] = column j · vector.
    void (*dots)(ColumnList list, const double* vector, double* out);
    /// outs[v][j] = column j · vectors[v], for `cross_width` vectors.
    void (*cross)(ColumnList list, const double* const* vectors, double* const* outs);
    /// out = Σ weights[j] × column j.
    void (*combine)(ColumnList list, const double* weights, double* out);
    /// Writes the time left when each correlation meets its bound, or 0, and returns the largest.
    double (*entry_times)(const EntryRace& race, double* times);
    /// The number of unknowns that miss their condition.
    double (*count_misses)(const OptimalityClaim& claim);

    static constexpr std::size_t cross_width = 3;
};

BVSWEEP_ON_EVERY_PATH(LassoKernels lasso_kernels())

}  // namespace bvsweep
