#include <fmt/format.h>

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>
#include <Eigen/QR>

#include "bvsweep/core/errors.hpp"
#include "bvsweep/problem/covariance.hpp"

namespace bvsweep {
namespace {

/// What saving six digits can do to a matrix of correlations, and to its eigenvalues.
constexpr double saved_rounding = 2e-5;

void require_plausible_entries(const Eigen::MatrixXd& matrix) {
    for (Eigen::Index i = 0; i < matrix.rows(); ++i) {
        if (matrix(i, i) < 0) {
            throw InputError(fmt::format(
                "the matrix is not positive semi-definite: the variance in row {} is {}", i + 1,
                matrix(i, i)));
        }
        for (Eigen::Index j = 0; j < i; ++j) {
            const double most = std::sqrt(matrix(i, i)) * std::sqrt(matrix(j, j));
            if (std::abs(matrix(i, j) - matrix(j, i)) > saved_rounding * most) {
                throw InputError(fmt::format(
                    "the matrix is not symmetric: row {0}, column {1} holds {2}, and row {1}, "
                    "column {0} holds {3}",
                    i + 1, j + 1, matrix(i, j), matrix(j, i)));
            }
            if (std::abs(matrix(i, j)) > (1 + saved_rounding) * most) {
                throw InputError(fmt::format(
                    "the matrix is not positive semi-definite: inputs {} and {} have a correlation "
                    "beyond ±1",
                    j + 1, i + 1));
            }
        }
    }
}

/// Cholesky's method breaks down on a singular matrix, so that goes by way of its eigenvectors.
Eigen::MatrixXd factor_correlations(const Eigen::MatrixXd& correlations) {
    const Eigen::LLT<Eigen::MatrixXd> cholesky(correlations);
    if (cholesky.info() == Eigen::Success && cholesky.matrixLLT().diagonal().minCoeff() > 1e-5) {
        return cholesky.matrixU();
    }
    const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> spectrum(correlations);
    const Eigen::ArrayXd values = spectrum.eigenvalues();
    if (values[0] < -saved_rounding) {
        throw InputError(fmt::format(
            "the matrix is not positive semi-definite: as correlations, it has the eigenvalue "
            "{:.3g}. If it was rounded, save it with more digits",
            values[0]));
    }
    const Eigen::VectorXd roots = (values > 1e-14 * values.maxCoeff()).select(values, 0).sqrt();
    const Eigen::HouseholderQR<Eigen::MatrixXd> qr(roots.asDiagonal() *
                                                   spectrum.eigenvectors().transpose());
    const Eigen::MatrixXd upper = qr.matrixQR().triangularView<Eigen::Upper>();
    const Eigen::VectorXd signs =
        upper.diagonal().unaryExpr([](double x) { return std::copysign(1.0, x); });
    return signs.asDiagonal() * upper;
}

}  // namespace

std::vector<double> factor_covariance(const std::vector<double>& matrix, std::size_t size) {
    const auto order = static_cast<Eigen::Index>(size);
    Eigen::MatrixXd scaled = Eigen::MatrixXd::Map(matrix.data(), order, order).transpose();
    require_plausible_entries(scaled);
    const Eigen::VectorXd deviations = scaled.diagonal().cwiseSqrt();
    const Eigen::VectorXd inverses = (deviations.array() > 0).select(deviations.cwiseInverse(), 0);
    scaled =
        (inverses.asDiagonal() * (scaled + scaled.transpose()) * inverses.asDiagonal() / 2).eval();
    scaled.diagonal().setOnes();
    const Eigen::MatrixXd factor = factor_correlations(scaled) * deviations.asDiagonal();
    return {factor.data(), factor.data() + factor.size()};
}

}  // namespace bvsweep
