#pragma once

#include <vector>

#include "bvsweep/learn/dense/columns.hpp"
#include "bvsweep/learn/pacer.hpp"
#include "bvsweep/vector/path.hpp"

namespace bvsweep {

/// A positive semi-definite matrix, but for its first row, as Q T Qᵀ, with T tridiagonal (Golub and
/// Van Loan, section 8.3). After that, a system with any λ added to the diagonal takes linear time.
/// Q leaves the first axis alone.
class TridiagonalForm {
public:
    /// `path` must outlive this.
    explicit TridiagonalForm(const VectorPath& path) : path_(path) {}

    /// A matrix of zeros, whose lower triangle the caller fills.
    MatrixRef open(std::size_t size);
    void reduce(Pacer& pacer);

    /// Each row r of `rows` becomes Qᵀr, or Q r.
    void to_basis(MatrixRef rows, Pacer& pacer);
    void from_basis(MatrixRef rows, Pacer& pacer);

    [[nodiscard]] double trace(std::size_t first) const;

    /// Factors T + λ = L D Lᵀ from row `first` on, and returns the trace of T (T + λ)⁻¹ there.
    double shift(std::size_t first, double penalty);
    /// After that: D, and the entry of L to the left of each row's 1.
    [[nodiscard]] const std::vector<double>& pivots() const { return pivots_; }
    [[nodiscard]] const std::vector<double>& multipliers() const { return multipliers_; }
    /// x = (T + λ)⁻¹ x, with zeros before `first`.
    void solve(std::span<double> x) const;

private:
    void reflect(std::size_t step, MatrixRef rows, Pacer& pacer);

    const VectorPath& path_;
    Columns matrix_;  ///< ends with the reflectors
    Columns products_;
    std::vector<double> diagonal_, below_, pivots_, multipliers_;
    std::size_t reflectors_ = 0;
    std::size_t first_ = 0;
};

/// Column k becomes u, of the reflector I − u uᵀ. The matrix has whole lines of columns, and its
/// blocks on the diagonal, of `line_size` rows, are full. `below[k]` is T's entry left of row k.
/// It stops once only rounding is left, which for a smooth kernel is soon, and returns its steps.
BVSWEEP_ON_EVERY_PATH(std::size_t tridiagonalise(MatrixRef matrix, double* diagonal, double* below,
                                                 Pacer& pacer))

}  // namespace bvsweep
