#include <algorithm>
#include <cmath>

#include "bvsweep/learn/linear/ridge/pivoted_qr.hpp"
#include "bvsweep/learn/linear/ridge/solvers.hpp"

namespace bvsweep {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

/// With a free intercept, swaps the constant and the first axis. Centred columns then begin with a
/// zero, and the other `free_rows()` entries describe them.
void reflect(const PlainForm& form, MatrixXd& columns) {
    if (form.is_centred()) {
        VectorXd normal = VectorXd::Map(form.constant(), columns.rows());
        normal[0] += 1;
        for (auto column : columns.colwise()) {
            column -= normal * (normal.dot(column) / normal[0]);
        }
    }
}

RidgeProblem problem_at(const PlainForm& form, std::size_t k) {
    RidgeProblem problem{
        form.free_rows(), {}, {}, {}, form.samples(), [&form, k] { return form.least_rank(k); }};
    const auto append = [&](const double* values, std::vector<double>& to) {
        MatrixXd column = VectorXd::Map(values, static_cast<Index>(form.rows()));
        reflect(form, column);
        to.insert(to.end(), column.data() + form.rows() - form.free_rows(),
                  column.data() + form.rows());
    };
    for (std::size_t j = 0; j < form.unknowns(k); ++j) {
        append(form.matrix()[j], problem.matrix);
        problem.column_scales.push_back(std::sqrt(form.squared_size(j)));
    }
    append(form.targets(), problem.targets);
    return problem;
}

/// The scores of a design that may be singular. Let P project on what neither Q nor a free
/// intercept reach. Then
///     I − H = P + λ W Wᵀ,  where W = Q U⁻¹ and UᵀU = T Tᵀ + λI.
/// Both terms are sums of squares, so a leverage near 1 does not cancel.
class PivotedScores {
public:
    PivotedScores(const PlainForm& form, const PivotedQr& design)
        : form_(form),
          design_(design),
          rows_(static_cast<Index>(form.rows())),
          free_rows_(static_cast<Index>(form.free_rows())),
          rank_(design.rank),
          rotated_(design.rotated) {}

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
    /// Finds Q, P y and the diagonal of P.
    void split_rows() {
        MatrixXd columns = MatrixXd::Zero(rows_, rank_ + 1);
        auto free = columns.bottomRows(free_rows_);
        free.topLeftCorner(rank_, rank_).setIdentity();
        free.col(rank_).tail(free_rows_ - rank_) = rotated_.tail(free_rows_ - rank_);
        free.applyOnTheLeft(design_.qr.householderQ());
        reflect(form_, columns);
        basis_ = columns.leftCols(rank_);
        residuals_ = columns.col(rank_);

        unreached_ = 1 - basis_.rowwise().squaredNorm().array();
        if (form_.is_centred()) {
            unreached_ -= VectorXd::Map(form_.constant(), rows_).cwiseAbs2();
        }
        for (Index i = 0; i < rows_; ++i) {
            if (unreached_[i] < 1e-4) {  // the subtraction has cancelled
                MatrixXd axis = VectorXd::Unit(rows_, i);
                reflect(form_, axis);
                const VectorXd turned =
                    design_.qr.householderQ().transpose() * axis.col(0).tail(free_rows_);
                const double length = turned.tail(free_rows_ - rank_).norm();
                // The row's rounding error grows with the weights that it takes to fit it alone.
                const VectorXd weights = design_.qr.matrixQR()
                                             .topLeftCorner(rank_, rank_)
                                             .triangularView<Eigen::Upper>()
                                             .solve(turned.head(rank_));
                const double resolution =
                    std::min(1e-7, form_.rounding(design_.factors.columns) * (1 + weights.norm()));
                unreached_[i] = length > resolution ? length * length : 0;
            }
        }
    }

    /// U⁻¹, from the QR factors of [Tᵀ; √λ I].
    [[nodiscard]] MatrixXd inverse_factor(double penalty) const {
        MatrixXd inverse = MatrixXd::Identity(rank_, rank_);
        if (rank_ == 0) {
            return inverse;
        }
        MatrixXd stacked(design_.reduced.cols() + rank_, rank_);
        stacked << design_.reduced.transpose(), std::sqrt(penalty) * inverse;
        const SortedQr sorted(stacked);
        sorted.qr.matrixQR().topRows(rank_).triangularView<Eigen::Upper>().solveInPlace(inverse);
        return sorted.qr.colsPermutation() * inverse;
    }

    const PlainForm& form_;
    const PivotedQr& design_;
    Index rows_;
    Index free_rows_;
    Index rank_;
    VectorXd rotated_;
    MatrixXd basis_;
    VectorXd residuals_, unreached_;
};

}  // namespace

void refit_failed_cells(const RidgeTask& task, std::size_t k, SolvePivoted solver) {
    const std::size_t count = task.form.unknowns(k);
    const PivotedQr design(problem_at(task.form, k));
    PivotedScores scores(task.form, design);
    std::vector<std::size_t> cells;
    std::vector<double> penalties;
    for (std::size_t at = 0; at < task.penalties.size(); ++at) {
        if (task.out.failed[task.cell(k, at)] != 0) {
            cells.push_back(task.cell(k, at));
            penalties.push_back(task.penalties[at]);
        }
    }
    const PivotedFits fits = solver(design.factors, penalties);
    for (std::size_t at = 0; at < cells.size(); ++at) {
        const std::size_t cell = cells[at];
        task.poll();
        std::copy_n(&fits.weights[at * count], count, task.form.unknowns_in(task.out.of(cell)));
        task.out.residual_squares[cell] = fits.residual_squares[at];
        task.out.failed[cell] = fits.ill_conditioned[at] ? 1 : 0;
        if (task.score != Score::none) {
            task.out.scores[cell] = scores.score(task.score, penalties[at]);
        }
    }
}

}  // namespace bvsweep
