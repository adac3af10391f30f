#include "bvsweep/learn/dense/scaler.hpp"

#include <algorithm>
#include <cmath>

#include "bvsweep/learn/rounding.hpp"

namespace bvsweep {

ColumnMoments column_moments(std::span<const double> values) {
    // Summing differences makes the mean of a constant column exact, and so its spread zero.
    double shift = 0;
    for (const double value : values) {
        shift += value - values.front();
    }
    const double mean = values.front() + shift / as_double(values.size());
    double squares = 0;
    for (const double value : values) {
        squares += (value - mean) * (value - mean);
    }
    const double deviation = std::sqrt(squares / as_double(values.size()));
    return {mean, squares, is_constant(deviation, mean) ? 0 : deviation};
}

void Scaler::fit(const Inputs& training, bool centres, bool standardizes) {
    origins_.clear();
    factors_.clear();
    for (std::size_t input = 0; input < training.dimension; ++input) {
        const ColumnMoments moments = column_moments({training.column(input), training.count});
        origins_.push_back(centres ? moments.mean : 0);
        factors_.push_back(standardizes && moments.deviation > 0 ? 1 / moments.deviation : 1);
    }
}

void Scaler::apply(const Inputs& points, std::size_t first, MatrixRef out) const {
    for (std::size_t input = 0; input < out.count; ++input) {
        const double* const values = points.column(input) + first;
        std::transform(values, values + out.rows, out[input],
                       [origin = origins_[input], factor = factors_[input]](double value) {
                           return (value - origin) * factor;
                       });
    }
}

}  // namespace bvsweep
