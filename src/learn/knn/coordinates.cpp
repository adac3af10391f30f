#include "bvsweep/learn/knn/coordinates.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "bvsweep/core/vectorised.hpp"
#include "bvsweep/learn/dense/scaler.hpp"

namespace bvsweep {
namespace {

/// A power of two near 1/range. It changes no digit, and keeps squares from underflowing.
double exact_scale(double range) {
    return std::ldexp(1.0, -std::max(std::ilogb(range), -900));
}

BVSWEEP_VECTORISED double farthest_from_first(std::span<const double> values) {
    std::uint64_t farthest = 0;  // as bits, whose maximum vectorises where that of doubles does not
    for (const double value : values) {
        farthest = std::max(farthest, std::bit_cast<std::uint64_t>(std::abs(value - values[0])));
    }
    return std::bit_cast<double>(farthest);
}

/// The median of some evenly spaced values, which no outlier moves.
double typical_value(std::span<const double> values) {
    std::array<double, 11> some{};
    for (std::size_t i = 0; i < some.size(); ++i) {
        some.at(i) = values[i * values.size() / some.size()];
    }
    std::ranges::nth_element(some, some.begin() + some.size() / 2);
    return some[some.size() / 2];
}

}  // namespace

void Coordinates::fit(const Inputs& training, bool standardize) {
    axes_.clear();
    double widest = 0;
    for (std::size_t input = 0; input < training.dimension; ++input) {
        const std::span values(training.column(input), training.count);
        const double range = farthest_from_first(values);
        Axis axis{input, 0, exact_scale(range)};
        if (range > 0 && standardize) {
            column_.resize(values.size());
            std::ranges::transform(values, column_.begin(),
                                   [&](double value) { return value * axis.scale; });
            const ColumnMoments moments = column_moments(column_);
            // Scaling rounds, so it comes after a shift into the bulk of the values.
            axis = {input, typical_value(values),
                    moments.deviation > 0 ? axis.scale * moments.factor() : 0};
        }
        if (range > 0 && axis.scale > 0) {
            widest = std::max(widest, range);
            axes_.push_back(axis);
        }
    }
    if (!standardize) {
        for (Axis& axis : axes_) {
            axis.scale = exact_scale(widest);
        }
    }
}

double Coordinates::shift() const {
    double norm = 0;
    for (const Axis& axis : axes_) {
        norm = std::hypot(norm, axis.origin * axis.scale);
    }
    return norm;
}

void Coordinates::convert(const Inputs& points, std::size_t axis, const std::uint32_t* chosen,
                          std::size_t count, double* out, std::size_t step) const {
    constexpr double farthest = 1e150;  // squared distances must stay finite
    const Axis own = axes_[axis];
    const double* const values = points.column(own.input);
    for (std::size_t i = 0; i < count; ++i) {
        const double value = (values[chosen[i]] - own.origin) * own.scale;
        out[i * step] = std::max(-farthest, std::min(value, farthest));
    }
}

}  // namespace bvsweep
