#pragma once

#include <cmath>
#include <limits>

namespace bvsweep {

/// Whether a column's spread is no more than the rounding of its values, as between 1 and
/// 0.9999999999999999. Standardising must not blow that up into an input.
inline bool is_constant(double spread, double level) {
    return spread <= 100 * std::numeric_limits<double>::epsilon() * std::abs(level);
}

}  // namespace bvsweep
