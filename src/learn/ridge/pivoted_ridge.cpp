#include "bvsweep/learn/ridge/pivoted_ridge.hpp"

#include <Eigen/Core>
#include <Eigen/QR>
#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace bvsweep {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;
using PivotedQr = Eigen::ColPivHouseholderQR<MatrixXd>;

constexpr double epsilon = std::numeric_limits<double>::epsilon();

struct FullRankFit {
    VectorXd coefficients;
    double residual_squares = 0;  ///< from the factors, since A w − y cancels in a close fit
};

/// The ridge fit for a matrix of full row rank. With matrixᵀ = Z T, the fit lies in the span of Z.
/// Sorting the columns by size and pivoting keep the small ones accurate (Cox and Higham, 1998).
FullRankFit solve_full_row_rank(const MatrixXd& matrix, const VectorXd& targets, double lambda) {
    const Index rank = matrix.rows();
    const VectorXd sizes = matrix.cwiseAbs().colwise().maxCoeff();
    Eigen::PermutationMatrix<Eigen::Dynamic> order(matrix.cols());
    order.setIdentity();
    std::stable_sort(order.indices().begin(), order.indices().end(),
                     [&](int a, int b) { return sizes[a] > sizes[b]; });
    const PivotedQr qr(MatrixXd((matrix * order).transpose()));
    const MatrixXd lower = qr.matrixQR().topRows(rank).triangularView<Eigen::Upper>().transpose();

    double residual_squares = 0;
    VectorXd reduced = qr.colsPermutation().transpose() * targets;
    if (lambda == 0) {
        lower.triangularView<Eigen::Lower>().solveInPlace(reduced);
    } else {
        MatrixXd stacked = MatrixXd::Zero(2 * rank, rank);
        stacked.topRows(rank) = lower;
        stacked.bottomRows(rank).diagonal().setConstant(std::sqrt(lambda));
        reduced.conservativeResizeLike(VectorXd::Zero(2 * rank));
        const PivotedQr ridge(stacked);
        reduced.applyOnTheLeft(ridge.householderQ().transpose());
        VectorXd residuals = reduced;
        residuals.head(rank).setZero();
        residuals.applyOnTheLeft(ridge.householderQ());
        residual_squares = residuals.head(rank).squaredNorm();
        reduced.conservativeResize(rank);
        ridge.matrixQR().topRows(rank).triangularView<Eigen::Upper>().solveInPlace(reduced);
        reduced = ridge.colsPermutation() * reduced;
    }
    reduced.conservativeResizeLike(VectorXd::Zero(matrix.cols()));
    reduced.applyOnTheLeft(qr.householderQ());
    return {order * reduced, residual_squares};
}

}  // namespace

RidgeSolution solve_pivoted(const RidgeProblem& problem) {
    const auto rows = static_cast<Index>(problem.rows);
    const auto columns = static_cast<Index>(problem.column_scales.size());
    const Eigen::Map<const MatrixXd> matrix(problem.matrix.data(), rows, columns);
    const Eigen::Map<const VectorXd> targets(problem.targets.data(), rows);
    const VectorXd scales = Eigen::Map<const VectorXd>(problem.column_scales.data(), columns)
                                .unaryExpr([](double scale) { return scale > 0 ? scale : 1.0; });

    const PivotedQr qr(MatrixXd(matrix * scales.cwiseInverse().asDiagonal()));
    const VectorXd pivots = qr.matrixQR().diagonal().cwiseAbs();
    const double rounding = epsilon * (100 + static_cast<double>(columns) +
                                       4 * std::sqrt(static_cast<double>(problem.samples)));
    Index rank = 0;
    while (rank < pivots.size() && pivots[rank] > rounding) {
        ++rank;
    }

    RidgeSolution solution;
    VectorXd rotated = targets;
    rotated.applyOnTheLeft(qr.householderQ().transpose());
    FullRankFit fit{VectorXd::Zero(columns)};
    if (rank > 0) {
        const MatrixXd kept = qr.matrixQR().topRows(rank).triangularView<Eigen::Upper>();
        fit = solve_full_row_rank(kept * qr.colsPermutation().transpose() * scales.asDiagonal(),
                                  rotated.head(rank), problem.lambda);
        // Pivots that decay steadily cannot fall from 1e-7 to rounding error in one step.
        const double least_trusted = rank < pivots.size() ? 1e-7 : 1e5 * epsilon;
        // A penalty far above the rounding error settles the fit, whatever the rank.
        const bool is_settled = problem.lambda > 1e4 * rounding * scales.cwiseAbs2().maxCoeff();
        solution.ill_conditioned = pivots[rank - 1] < least_trusted && !is_settled;
    }
    solution.ill_conditioned = solution.ill_conditioned || !fit.coefficients.allFinite();
    solution.coefficients.assign(fit.coefficients.begin(), fit.coefficients.end());
    solution.residual_squares = fit.residual_squares + rotated.tail(rows - rank).squaredNorm();
    return solution;
}

}  // namespace bvsweep
