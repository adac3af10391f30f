#pragma once

#include <limits>
#include <span>
#include <vector>

#include "bvsweep/learn/dense/columns.hpp"
#include "bvsweep/learn/model.hpp"

namespace bvsweep {

/// Whether a column varies by more than the rounding of its values, as 1 and 0.9999999999999999 do
/// not. Standardising must not blow that up into an input. `Number` may be a vector.
template <class Number>
auto varies(Number variance, Number squared_level) {
    constexpr double rounding = 100 * std::numeric_limits<double>::epsilon();
    return variance > squared_level * (rounding * rounding) + Number(1e-290);
}

/// A column's mean, and the sum of its squares about that.
struct ColumnMoments {
    /// The mean is the first value plus an offset. Kept apart, they lose no digits.
    double first = 0;
    double offset = 0;
    double squares = 0;
    double deviation = 0;  ///< 0 unless the column `varies`

    [[nodiscard]] double mean() const { return first + offset; }
    [[nodiscard]] double centred(double value) const { return (value - first) - offset; }
    /// What standardises the column. A constant one keeps its scale, as in scikit-learn.
    [[nodiscard]] double factor() const { return deviation > 0 ? 1 / deviation : 1; }
};

/// Values that come from a formula may carry the rounding errors of a number of size `floor`.
ColumnMoments column_moments(std::span<const double> values, double floor = 0);

/// Centres and scales inputs by the moments of a training set.
class Scaler {
public:
    void fit(const Inputs& training, bool centres, bool standardizes);
    /// Writes the points from `first` on, as many as `out` has rows.
    void apply(const Inputs& points, std::size_t first, MatrixRef out) const;

private:
    std::vector<double> origins_;
    std::vector<double> factors_;
};

}  // namespace bvsweep
