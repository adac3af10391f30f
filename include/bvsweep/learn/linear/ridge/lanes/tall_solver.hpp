#pragma once

#include "bvsweep/learn/linear/ridge/lanes/hard_fits.hpp"
#include "bvsweep/learn/linear/ridge/lanes/tall_system.hpp"
#include "bvsweep/learn/linear/ridge/lanes/tridiagonal.hpp"

namespace bvsweep::BVSWEEP_PATH {

/// Fits tiles with fewer features than samples. Where λ makes the normal equations safe it solves
/// them, by Cholesky or by tridiagonalisation; elsewhere it uses the QR factors of [R; √λ I].
class TallSolver {
public:
    void solve(const Job& job, DesignReader& reader, FitBuffer& buffer);

private:
    struct Batch {
        TallSystem system;
        Triangle gram;
        LaneVector moments;  ///< the sides of `gram`, one after another
        Tridiagonal tridiagonal;

        void form_normal_equations();
    };

    /// Fits that are solved side by side, each padded with zeros to the largest count.
    template <std::size_t Columns>
    struct Group {
        std::array<Fit, Columns> fits;
        std::array<Lanes*, Columns> unknowns;
        std::array<std::size_t, Columns> counts;
        std::array<double, Columns> lambdas;
        std::size_t side;
    };

    template <class Finish>
    void solve_every_k(const Job& job, FitBuffer& buffer, std::size_t batch, std::size_t lambda,
                       const Triangle& factor, Finish finish);
    void solve_by_qr(const Job& job, FitBuffer& buffer, std::size_t batch, std::size_t lambda);
    void solve_by_cholesky(const Job& job, FitBuffer& buffer, std::size_t batch,
                           std::size_t lambda);
    void solve_spectral(const Job& job, FitBuffer& buffer, std::size_t intercept,
                        IndexRange lambdas);

    const Triangle& penalised_factor(const Job& job, const TallSystem& system, double lambda);
    void verify(const FitAddress& address, Fit fit);
    template <std::size_t Columns>
    static void finish_normal_equations(const Batch& batch, const Group<Columns>& group);

    std::vector<Batch> batches_;
    std::vector<std::size_t> counts_;  ///< of the unknowns, for each K of the tile
    HardFits hard_fits_;
    Triangle factor_;
    LaneVector inverses_;
    LaneVector conditions_;
    LaneVector rows_;
};

}  // namespace bvsweep::BVSWEEP_PATH
