#include <algorithm>
#include <cmath>
#include <numeric>

#include "bvsweep/learn/linear/accuracy.hpp"
#include "bvsweep/learn/linear/ridge/pivoted_qr.hpp"

namespace bvsweep {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

/// Factorises the transpose of a matrix of full row rank.
void factor_rows(const MatrixXd& matrix, const MatrixXd& targets, PivotedFactors& design) {
    const SortedQr sorted(matrix.transpose());
    const auto& qr = sorted.qr;
    const MatrixXd permuted = qr.colsPermutation().transpose() * targets;
    design.factors.assign(qr.matrixQR().data(), qr.matrixQR().data() + matrix.size());
    design.taus.assign(qr.hCoeffs().begin(), qr.hCoeffs().end());
    design.order = sorted.order;
    design.targets.assign(permuted.data(), permuted.data() + permuted.size());
}

/// A wide fit leans on its largest columns, where weights are cheap. Those may be nearly dependent
/// although some other choice of columns is not, as the highest powers of x are.
double least_share_of_largest_columns(const PivotedFactors& design, const VectorXd& scales) {
    double least = 1;
    for (std::size_t j = 0; j < design.rank; ++j) {
        const double left = std::abs(design.factors[j * design.columns + j]);
        least = std::min(least, left / scales[static_cast<Index>(design.order[j])]);
    }
    return least;
}

}  // namespace

SortedQr::SortedQr(const MatrixXd& matrix) : order(static_cast<std::size_t>(matrix.rows())) {
    const VectorXd sizes = matrix.cwiseAbs().rowwise().maxCoeff();
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater(),
                             [&](std::size_t row) { return sizes.data()[row]; });
    MatrixXd sorted(matrix.rows(), matrix.cols());
    for (Index row = 0; const std::size_t source : order) {
        sorted.row(row++) = matrix.row(static_cast<Index>(source));
    }
    qr.compute(sorted);
}

PivotedQr::PivotedQr(const RidgeProblem& problem) {
    const auto rows = static_cast<Index>(problem.rows);
    const auto columns = static_cast<Index>(problem.column_scales.size());
    const VectorXd scales =
        VectorXd::Map(problem.column_scales.data(), columns).unaryExpr([](double scale) {
            return scale > 0 ? scale : 1.0;
        });
    qr.compute(MatrixXd(MatrixXd::Map(problem.matrix.data(), rows, columns) *
                        scales.cwiseInverse().asDiagonal()));
    const VectorXd pivots = qr.matrixQR().diagonal().cwiseAbs();
    const double rounding = rounding_share(problem.column_scales.size(), problem.samples);
    while (rank < pivots.size() && pivots[rank] > rounding) {
        ++rank;
    }
    rotated = MatrixXd::Map(problem.targets.data(), rows, std::ssize(problem.targets) / rows);
    rotated.applyOnTheLeft(qr.householderQ().transpose());
    reduced = qr.matrixQR().topRows(rank).triangularView<Eigen::Upper>();
    reduced = (reduced * qr.colsPermutation().transpose() * scales.asDiagonal()).eval();

    factors.columns = problem.column_scales.size();
    factors.rank = static_cast<std::size_t>(rank);
    factors.settling_penalty = 1e4 * rounding * scales.cwiseAbs2().maxCoeff();
    for (Index side = 0; side < rotated.cols(); ++side) {
        factors.unreachable.push_back(rotated.col(side).tail(rows - rank).squaredNorm());
    }
    const bool is_full = rank == pivots.size();
    if (rank > 0) {
        factor_rows(reduced, rotated.topRows(rank), factors);
        // Pivots that decay steadily cannot fall from 1e-7 to rounding error in one step.
        factors.is_clear =
            pivots[rank - 1] >= (is_full ? 1e5 * std::numeric_limits<double>::epsilon() : 1e-7) &&
            (rank == columns || least_share_of_largest_columns(factors, scales) >= 1e-8);
    }
    factors.is_clear = factors.is_clear && (is_full || factors.rank >= problem.least_rank());
}

PivotedFactors factor_with_pivoting(const RidgeProblem& problem) {
    return PivotedQr(problem).factors;
}

}  // namespace bvsweep
