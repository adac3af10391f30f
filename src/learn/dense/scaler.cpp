#include "bvsweep/learn/dense/scaler.hpp"

#include <algorithm>
#include <cmath>

#include "bvsweep/core/vectorised.hpp"

namespace bvsweep {

BVSWEEP_VECTORISED ColumnMoments column_moments(std::span<const double> values, double floor) {
    const double count = as_double(values.size());
    ColumnMoments moments{values.front()};
    moments.offset =
        sum_of_terms(values.size(), [&](std::size_t i) { return values[i] - values[0]; }) / count;
    moments.squares = sum_of_terms(values.size(), [&](std::size_t i) {
        return moments.centred(values[i]) * moments.centred(values[i]);
    });
    const double level = std::max(std::abs(moments.mean()), floor);
    if (varies(moments.squares / count, level * level)) {
        moments.deviation = std::sqrt(moments.squares / count);
    }
    return moments;
}

void Scaler::fit(const Inputs& training, bool centres, bool standardizes) {
    origins_.clear();
    factors_.clear();
    for (std::size_t input = 0; input < training.dimension; ++input) {
        const ColumnMoments moments = column_moments({training.column(input), training.count});
        origins_.push_back(centres ? moments.mean() : 0);
        factors_.push_back(standardizes ? moments.factor() : 1);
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
