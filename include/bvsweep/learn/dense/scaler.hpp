#pragma once

#include <span>
#include <vector>

#include "bvsweep/learn/dense/columns.hpp"
#include "bvsweep/learn/model.hpp"

namespace bvsweep {

/// A column's mean, and the sum of its squares about that.
struct ColumnMoments {
    double mean = 0;
    double squares = 0;
    double deviation = 0;  ///< 0 if the column is constant but for rounding
};

ColumnMoments column_moments(std::span<const double> values);

/// Centres and scales inputs by the moments of a training set.
class Scaler {
public:
    /// A constant column keeps its scale, as in scikit-learn.
    void fit(const Inputs& training, bool centres, bool standardizes);
    /// Writes the points from `first` on, as many as `out` has rows.
    void apply(const Inputs& points, std::size_t first, MatrixRef out) const;

private:
    std::vector<double> origins_;
    std::vector<double> factors_;
};

}  // namespace bvsweep
