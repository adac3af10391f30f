#pragma once

#include <Eigen/QR>

#include "bvsweep/learn/linear/ridge/pivoted.hpp"

namespace bvsweep {

/// A design as A = Q T, where the columns of Q are an orthonormal basis of what A spans.
struct PivotedQr {
    explicit PivotedQr(const RidgeProblem& problem);

    Eigen::ColPivHouseholderQR<Eigen::MatrixXd> qr;  ///< of the columns over their scales
    Eigen::Index rank = 0;
    Eigen::MatrixXd reduced;  ///< T
    Eigen::MatrixXd rotated;  ///< the targets, in the coordinates of `qr`
    PivotedFactors factors;
};

/// Sorting the rows by size, and pivoting, keeps the small ones accurate (Cox and Higham, 1998).
struct SortedQr {
    explicit SortedQr(const Eigen::MatrixXd& matrix);

    std::vector<std::size_t> order;  ///< of the rows
    Eigen::ColPivHouseholderQR<Eigen::MatrixXd> qr;
};

}  // namespace bvsweep
