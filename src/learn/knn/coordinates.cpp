#include "bvsweep/learn/knn/coordinates.hpp"

#include <algorithm>
#include <cmath>

#include "bvsweep/learn/rounding.hpp"

namespace bvsweep {
namespace {

/// A power of two near 1/range. It changes no digit, and keeps squares from underflowing.
double exact_scale(double range) {
    return std::ldexp(1.0, -std::max(std::ilogb(range), -900));
}

}  // namespace

void Coordinates::fit(const Inputs& training, bool standardize) {
    axes_.clear();
    double widest = 0;
    for (std::size_t input = 0; input < training.dimension; ++input) {
        column_.assign(training.column(input), training.column(input) + training.count);
        double low = column_[0];
        double high = low;
        for (const double value : column_) {
            low = std::min(low, value);
            high = std::max(high, value);
        }
        if (low == high || (standardize && is_constant(high - low, high))) {
            continue;
        }
        widest = std::max(widest, high - low);
        Axis& axis = axes_.emplace_back(Axis{input, 0, exact_scale(high - low)});
        if (standardize) {
            // Scaling rounds, so it comes after a shift into the bulk of the values.
            const auto middle = column_.begin() + static_cast<std::ptrdiff_t>(training.count / 2);
            std::nth_element(column_.begin(), middle, column_.end());
            axis.origin = *middle;
            double sum = 0;
            double squares = 0;
            for (const double value : column_) {
                const double shifted = (value - axis.origin) * axis.scale;
                sum += shifted;
                squares += shifted * shifted;
            }
            // The mean is within one deviation of the median, so this cancels one bit at most.
            const auto count = static_cast<double>(training.count);
            axis.scale /= std::sqrt((squares - sum * sum / count) / count);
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
