#include "bvsweep/learn/ridge/pivoted_ridge.hpp"

#include <Eigen/Core>
#include <Eigen/QR>
#include <algorithm>
#include <cmath>
#include <limits>

namespace bvsweep {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;
using PivotedQr = Eigen::ColPivHouseholderQR<MatrixXd>;

constexpr double epsilon = std::numeric_limits<double>::epsilon();

/// Factorises the transpose of a matrix of full row rank.
/// Sorting the columns by size and pivoting keep the small ones accurate (Cox and Higham, 1998).
void factor_rows(const MatrixXd& matrix, const MatrixXd& targets, PivotedFactors& design) {
    const VectorXd sizes = matrix.cwiseAbs().colwise().maxCoeff();
    Eigen::PermutationMatrix<Eigen::Dynamic> order(matrix.cols());
    order.setIdentity();
    std::stable_sort(order.indices().begin(), order.indices().end(),
                     [&](int a, int b) { return sizes[a] > sizes[b]; });
    const PivotedQr qr(MatrixXd((matrix * order).transpose()));
    const MatrixXd permuted = qr.colsPermutation().transpose() * targets;
    design.factors.assign(qr.matrixQR().data(), qr.matrixQR().data() + matrix.size());
    design.taus.assign(qr.hCoeffs().begin(), qr.hCoeffs().end());
    design.order.assign(order.indices().begin(), order.indices().end());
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

PivotedFactors factor_with_pivoting(const RidgeProblem& problem) {
    const auto rows = static_cast<Index>(problem.rows);
    const auto columns = static_cast<Index>(problem.column_scales.size());
    const auto sides = static_cast<Index>(problem.targets.size() / problem.rows);
    const Eigen::Map<const MatrixXd> matrix(problem.matrix.data(), rows, columns);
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

    PivotedFactors design;
    design.columns = problem.column_scales.size();
    design.rank = static_cast<std::size_t>(rank);
    design.settling_penalty = 1e4 * rounding * scales.cwiseAbs2().maxCoeff();
    MatrixXd kept_targets(rank, sides);
    for (Index side = 0; side < sides; ++side) {
        VectorXd rotated = Eigen::Map<const VectorXd>(problem.targets.data() + side * rows, rows);
        rotated.applyOnTheLeft(qr.householderQ().transpose());
        kept_targets.col(side) = rotated.head(rank);
        design.unreachable.push_back(rotated.tail(rows - rank).squaredNorm());
    }
    if (rank > 0) {
        const MatrixXd kept = qr.matrixQR().topRows(rank).triangularView<Eigen::Upper>();
        factor_rows(kept * qr.colsPermutation().transpose() * scales.asDiagonal(), kept_targets,
                    design);
        // Pivots that decay steadily cannot fall from 1e-7 to rounding error in one step.
        design.is_clear =
            pivots[rank - 1] >= (rank < pivots.size() ? 1e-7 : 1e5 * epsilon) &&
            (rank == columns || least_share_of_largest_columns(design, scales) >= 1e-8);
    }
    return design;
}

}  // namespace bvsweep
