#include <Eigen/Core>
#include <Eigen/QR>
#include <algorithm>
#include <cmath>

#include "bvsweep/learn/ridge/pivoted_ridge.hpp"
#include "bvsweep/learn/single_ridge/solvers.hpp"

namespace bvsweep {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

/// One K of a design that may be singular, as A = Q T. The columns of Q are an orthonormal basis
/// of what A spans; P projects on what neither they nor a free intercept reach. Then
///     I − H = P + λ W Wᵀ,  where W = Q U⁻¹ and UᵀU = T Tᵀ + λI.
/// Both terms are sums of squares, so a leverage near 1 does not cancel.
class PivotedDesign {
public:
    PivotedDesign(const PlainForm& form, std::size_t count)
        : form_(form),
          rows_(static_cast<Index>(form.rows())),
          free_rows_(static_cast<Index>(form.free_rows())) {
        const auto columns = static_cast<Index>(count);
        MatrixXd matrix(rows_, columns + 1);
        VectorXd scales(columns);
        for (std::size_t j = 0; j < count; ++j) {
            const auto column = static_cast<Index>(j);
            problem_.column_scales.push_back(std::sqrt(form.squared_size(j)));
            scales[column] = form.squared_size(j) > 0 ? problem_.column_scales.back() : 1;
            matrix.col(column) = VectorXd::Map(form.matrix()[j], rows_) / scales[column];
        }
        matrix.col(columns) = VectorXd::Map(form.targets(), rows_);
        reflect(matrix);
        qr_.compute(matrix.bottomLeftCorner(free_rows_, columns));
        rotated_ = qr_.householderQ().transpose() * matrix.col(columns).tail(free_rows_);

        const Index height = std::min(free_rows_, columns);
        reduced_ = qr_.matrixQR().topRows(height).triangularView<Eigen::Upper>();
        while (rank_ < height && std::abs(reduced_(rank_, rank_)) > form.rounding(count)) {
            ++rank_;
        }
        rounding_ = form.rounding(count);
        reduced_ = (reduced_ * qr_.colsPermutation().transpose() * scales.asDiagonal()).eval();

        problem_.rows = static_cast<std::size_t>(height);
        problem_.samples = form.samples();
        problem_.matrix.assign(reduced_.data(), reduced_.data() + reduced_.size());
        problem_.targets.assign(rotated_.data(), rotated_.data() + height);
    }

    /// If the design's rank is below `least_rank()`, rounding has cost it a column.
    template <class LeastRank>
    PivotedFits solve(SolvePivoted solver, std::span<const double> penalties,
                      LeastRank least_rank) const {
        PivotedFactors factors = factor_with_pivoting(problem_);
        factors.unreachable.front() += rotated_.tail(free_rows_ - reduced_.rows()).squaredNorm();
        if (factors.is_clear && factors.rank < problem_.rows) {
            factors.is_clear = factors.rank >= least_rank();
        }
        return solver(factors, penalties);
    }

    double score(Score rule, double penalty) {
        if (unreached_.size() == 0) {
            split_rows();
        }
        const MatrixXd inverse = inverse_factor(penalty);
        const MatrixXd w = basis_ * inverse;
        const VectorXd duals = w * (inverse.transpose() * rotated_.head(rank_));
        const VectorXd diagonal = w.rowwise().squaredNorm();
        const std::size_t samples = form_.samples();
        if (rule == Score::gcv) {
            const auto unfitted = static_cast<double>(samples - form_.rows()) +
                                  static_cast<double>(free_rows_ - rank_);
            return unfitted == 0 ? gcv_score(samples, duals.squaredNorm(), diagonal.sum())
                                 : gcv_score(samples, (residuals_ + penalty * duals).squaredNorm(),
                                             unfitted + penalty * diagonal.sum());
        }
        double sum = 0;
        for (Index i = 0; i < rows_; ++i) {
            const double error = unreached_[i] == 0 ? duals[i] / diagonal[i]
                                                    : (residuals_[i] + penalty * duals[i]) /
                                                          (unreached_[i] + penalty * diagonal[i]);
            sum += error * error;
        }
        return sum / static_cast<double>(samples);
    }

private:
    /// With a free intercept, swaps the constant and the first axis. Centred columns then begin
    /// with a zero, and the other `free_rows_` entries describe them.
    void reflect(MatrixXd& columns) const {
        if (form_.is_centred()) {
            VectorXd normal = VectorXd::Map(form_.constant(), rows_);
            normal[0] += 1;
            const Eigen::RowVectorXd heights = normal.transpose() * columns / normal[0];
            columns.noalias() -= normal * heights;
        }
    }

    /// Finds Q, P y and the diagonal of P.
    void split_rows() {
        MatrixXd columns = MatrixXd::Zero(rows_, rank_ + 1);
        auto free = columns.bottomRows(free_rows_);
        free.topLeftCorner(rank_, rank_).setIdentity();
        free.col(rank_).tail(free_rows_ - rank_) = rotated_.tail(free_rows_ - rank_);
        free.applyOnTheLeft(qr_.householderQ());
        reflect(columns);
        basis_ = columns.leftCols(rank_);
        residuals_ = columns.col(rank_);

        unreached_ = 1 - basis_.rowwise().squaredNorm().array();
        if (form_.is_centred()) {
            unreached_ -= VectorXd::Map(form_.constant(), rows_).cwiseAbs2();
        }
        for (Index i = 0; i < rows_; ++i) {
            if (unreached_[i] < 1e-4) {  // the subtraction has cancelled
                MatrixXd axis = VectorXd::Unit(rows_, i);
                reflect(axis);
                const VectorXd turned =
                    qr_.householderQ().transpose() * axis.col(0).tail(free_rows_);
                const double length = turned.tail(free_rows_ - rank_).norm();
                // The row's rounding error grows with the weights that it takes to fit it alone.
                const VectorXd weights = qr_.matrixQR()
                                             .topLeftCorner(rank_, rank_)
                                             .triangularView<Eigen::Upper>()
                                             .solve(turned.head(rank_));
                const double resolution = std::min(1e-7, rounding_ * (1 + weights.norm()));
                unreached_[i] = length > resolution ? length * length : 0;
            }
        }
    }

    /// U⁻¹, from the QR factors of [Tᵀ; √λ I]. Its rows are sorted by size, as in
    /// `factor_with_pivoting`.
    [[nodiscard]] MatrixXd inverse_factor(double penalty) const {
        MatrixXd inverse = MatrixXd::Identity(rank_, rank_);
        if (rank_ == 0) {
            return inverse;
        }
        MatrixXd stacked(reduced_.cols() + rank_, rank_);
        stacked << reduced_.topRows(rank_).transpose(), std::sqrt(penalty) * inverse;
        const VectorXd sizes = stacked.cwiseAbs().rowwise().maxCoeff();
        Eigen::PermutationMatrix<Eigen::Dynamic> order(stacked.rows());
        order.setIdentity();
        std::stable_sort(order.indices().begin(), order.indices().end(),
                         [&](int a, int b) { return sizes[a] > sizes[b]; });
        const Eigen::ColPivHouseholderQR<MatrixXd> qr(MatrixXd(order.transpose() * stacked));
        qr.matrixQR().topRows(rank_).triangularView<Eigen::Upper>().solveInPlace(inverse);
        return qr.colsPermutation() * inverse;
    }

    const PlainForm& form_;
    Index rows_;
    Index free_rows_;
    Index rank_ = 0;
    double rounding_ = 0;
    Eigen::ColPivHouseholderQR<MatrixXd> qr_;
    MatrixXd reduced_;  ///< T, above rows of rounding error
    VectorXd rotated_;  ///< the targets, in the coordinates of `qr_`
    RidgeProblem problem_;
    MatrixXd basis_;
    VectorXd residuals_, unreached_;
};

}  // namespace

void refit_failed_cells(const RidgeTask& task, std::size_t k, SolvePivoted solver) {
    // Eigen blocks its products by the cache sizes, which would tie the bits to the machine.
    Eigen::setCpuCacheSizes(32L << 10, 512L << 10, 4L << 20);
    const std::size_t count = task.form.unknowns(k);
    PivotedDesign design(task.form, count);
    std::vector<std::size_t> cells;
    std::vector<double> penalties;
    for (std::size_t at = 0; at < task.penalties.size(); ++at) {
        if (task.out.failed[task.cell(k, at)] != 0) {
            cells.push_back(task.cell(k, at));
            penalties.push_back(task.penalties[at]);
        }
    }
    const PivotedFits fits =
        design.solve(solver, penalties, [&] { return task.form.least_rank(k); });
    for (std::size_t at = 0; at < cells.size(); ++at) {
        const std::size_t cell = cells[at];
        task.poll();
        std::copy_n(&fits.weights[at * count], count, task.form.unknowns_in(task.out.of(cell)));
        task.out.residual_squares[cell] = fits.residual_squares[at];
        task.out.failed[cell] = fits.ill_conditioned[at] ? 1 : 0;
        if (task.score != Score::none) {
            task.out.scores[cell] = design.score(task.score, penalties[at]);
        }
    }
}

}  // namespace bvsweep
