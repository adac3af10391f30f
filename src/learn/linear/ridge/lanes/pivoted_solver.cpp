#include <algorithm>
#include <cmath>

#include "bvsweep/learn/linear/ridge/lanes/triangle.hpp"
#include "bvsweep/learn/linear/ridge/pivoted.hpp"

namespace bvsweep::BVSWEEP_PATH {
namespace {

class PivotedSolver {
public:
    explicit PivotedSolver(const PivotedFactors& design)
        : design_(design), weights_(design.columns) {}

    /// Indexed like the rows of Z.
    [[nodiscard]] const LaneVector& weights() const { return weights_; }

    /// The QR factorisation of [√λ I; L], whose columns fall in size already.
    void factor_penalised(Lanes penalties) {
        const std::size_t rank = design_.rank;
        if (xsimd::all(penalties == Lanes(0.0))) {
            return;
        }
        factor_.assign_diagonal(rank, design_.unreachable.size(), 0);
        rows_.assign(factor_.width() * rank, Lanes(0.0));
        for (std::size_t row = 0; row < rank; ++row) {
            factor_.row(row)[row] = xsimd::sqrt(penalties);
            for (std::size_t column = 0; column <= row; ++column) {
                rows_[column * rank + row] = Lanes(design_.factors[row * design_.columns + column]);
            }
        }
        for (std::size_t i = 0; i < design_.targets.size(); ++i) {
            rows_[rank * rank + i] = Lanes(design_.targets[i]);
        }
        absorb(factor_, {rows_.data(), rank, rank});
        invert_diagonal(factor_, inverses_);
    }

    /// Leaves z in `weights_`, and returns its RSS. The residuals r come from Lᵀr = λz, since
    /// L z − Qᵀy cancels in a close fit.
    Lanes solve_triangle(std::size_t side, Lanes penalties) {
        const std::size_t rank = design_.rank;
        const auto is_zero = penalties == Lanes(0.0);
        std::fill(weights_.begin(), weights_.end(), Lanes(0.0));
        Lanes squares(0.0);
        if (!xsimd::all(is_zero)) {
            back_substitute<1>(factor_, inverses_, rank,
                               [&](std::size_t j, auto...) { return factor_.row(j)[rank + side]; },
                               {weights_.data()});
            for (std::size_t j = 0; j < rank; ++j) {
                rows_[j] = penalties * weights_[j];
            }
            for (std::size_t row = rank; row-- > 0;) {
                const double* const entries = &design_.factors[row * design_.columns];
                const Lanes residual = rows_[row] / entries[row];
                squares = xsimd::fma(residual, residual, squares);
                for (std::size_t j = 0; j < row; ++j) {
                    rows_[j] = minus_product(Lanes(entries[j]), residual, rows_[j]);
                }
            }
        }
        for (std::size_t row = 0; xsimd::any(is_zero) && row < rank; ++row) {
            const double* const entries = &design_.factors[row * design_.columns];
            Lanes rest(design_.targets[side * rank + row]);
            for (std::size_t j = 0; j < row; ++j) {
                rest = minus_product(Lanes(entries[j]), weights_[j], rest);
            }
            weights_[row] = xsimd::select(is_zero, rest / entries[row], weights_[row]);
        }
        return xsimd::select(is_zero, Lanes(0.0), squares);
    }

    /// Multiplies `weights_` by Z.
    void rotate_back() {
        for (std::size_t j = design_.rank; j-- > 0;) {
            const double* const v = &design_.factors[j * design_.columns];
            Lanes product = weights_[j];
            for (std::size_t i = j + 1; i < design_.columns; ++i) {
                product = xsimd::fma(Lanes(v[i]), weights_[i], product);
            }
            product *= design_.taus[j];
            weights_[j] -= product;
            for (std::size_t i = j + 1; i < design_.columns; ++i) {
                weights_[i] = minus_product(Lanes(v[i]), product, weights_[i]);
            }
        }
    }

private:
    const PivotedFactors& design_;
    Triangle factor_;
    LaneVector inverses_;
    LaneVector rows_;
    LaneVector weights_;
};

}  // namespace

PivotedFits solve_pivoted(const PivotedFactors& design, std::span<const double> penalties) {
    const std::size_t sides = design.unreachable.size();
    const std::size_t count = penalties.size() * sides;
    PivotedFits fits{std::vector<double>(count * design.columns), std::vector<double>(count),
                     std::vector<bool>(count)};
    PivotedSolver solver(design);
    for (std::size_t first = 0; first < penalties.size(); first += lane_count) {
        const std::size_t used = std::min(lane_count, penalties.size() - first);
        Lanes lambdas(penalties[first]);
        std::copy_n(&penalties[first], used, doubles(&lambdas));
        solver.factor_penalised(lambdas);
        for (std::size_t side = 0; side < sides; ++side) {
            const Lanes residuals = solver.solve_triangle(side, lambdas);
            solver.rotate_back();
            for (std::size_t lane = 0; lane < used; ++lane) {
                const std::size_t fit = (first + lane) * sides + side;
                bool holds = design.is_clear || penalties[first + lane] > design.settling_penalty;
                for (std::size_t j = 0; j < design.order.size(); ++j) {
                    const double weight = doubles(&solver.weights()[j])[lane];
                    fits.weights[fit * design.columns + design.order[j]] = weight;
                    holds = holds && std::isfinite(weight);
                }
                fits.residual_squares[fit] = doubles(&residuals)[lane] + design.unreachable[side];
                fits.ill_conditioned[fit] = !holds;
            }
        }
    }
    return fits;
}

}  // namespace bvsweep::BVSWEEP_PATH
