#pragma once

#include "bvsweep/learn/dense/tridiagonal.hpp"
#include "bvsweep/learn/linear/ridge/solvers.hpp"

namespace bvsweep {

/// The tridiagonal form of AᵀA or A Aᵀ, whichever is smaller. It costs about as much as six
/// Cholesky factors, and makes every λ cheap.
class RidgeSpectrum {
public:
    /// All references must outlive this.
    RidgeSpectrum(const PlainForm& form, const VectorPath& path, const Poll& poll)
        : form_(form), path_(path), pacer_(poll), gram_(path) {}

    /// For position `k` of the K axis.
    void reduce(std::size_t k);

    /// The degrees of freedom for each penalty. They are NaN where the features are so nearly
    /// dependent that their Gram matrix cannot tell.
    void trace_hats(std::span<const double> penalties, double* out);
    /// As `NormalEquations::solve`, for positive penalties and without scores.
    void solve(const RidgeTask& task);

private:
    [[nodiscard]] bool is_wide() const { return design_.count > design_.rows; }

    const PlainForm& form_;
    std::size_t k_ = 0;
    const VectorPath& path_;
    Pacer pacer_;
    MatrixView design_;
    Columns products_;  ///< AᵀA, as far as any K has fewer unknowns than rows
    TridiagonalForm gram_;
};

}  // namespace bvsweep
