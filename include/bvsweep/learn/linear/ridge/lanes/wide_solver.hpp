#pragma once

#include "bvsweep/learn/linear/ridge/lanes/hard_fits.hpp"
#include "bvsweep/learn/linear/ridge/lanes/tridiagonal.hpp"
#include "bvsweep/learn/linear/ridge/lanes/wide_system.hpp"

namespace bvsweep::BVSWEEP_PATH {

/// Fits tiles with at least as many features as samples, through the dual system
/// (A Aᵀ + λI) α = y, w = Aᵀα. As K grows, the new features update either the QR factor of
/// [√λ I; Aᵀ], or A Aᵀ, which is then tridiagonalised for all safe λ at once.
class WideSolver {
public:
    void solve(const Job& job, DesignReader& reader, FitBuffer& buffer);

private:
    struct Batch {
        WideSystem system;
        Triangle matrix;  ///< the QR factor, or A Aᵀ
        LaneVector row_squares;
        Tridiagonal tridiagonal;
    };

    void solve_by_updating(const Job& job, FitBuffer& buffer, std::size_t intercept,
                           std::size_t lambda, bool is_safe);
    void solve_spectral(const Job& job, FitBuffer& buffer, std::size_t intercept,
                        IndexRange lambdas);
    void absorb_unknowns(const Job& job, Batch& batch, IndexRange unknowns);
    void verify(const FitAddress& address, Fit fit);

    std::vector<Batch> batches_;
    HardFits hard_fits_;
    LaneVector inverses_;
    LaneVector conditions_;
    LaneVector rows_;
    LaneVector duals_;
};

}  // namespace bvsweep::BVSWEEP_PATH
