#pragma once

#include "bvsweep/learn/linear/ridge/lanes/triangle.hpp"
#include "bvsweep/learn/linear/ridge/solvers.hpp"

namespace bvsweep::BVSWEEP_PATH {

inline const Lanes* as_lanes(const double* column) {
    return reinterpret_cast<const Lanes*>(column);
}

/// Whether normal equations of this trace keep eight digits or so. Either λ bounds their condition
/// number, or else `condition`, an upper estimate of it, must be small.
inline bool are_accurate(double trace, double penalty, double condition) {
    return is_safe_penalty(trace, penalty) || condition <= 1e7;
}

/// A column's squared length, for an estimate of the condition number.
inline double guarded_squares(const PlainForm& form, std::size_t column) {
    return form.squares(column) + hidden_rounding * form.squared_size(column);
}

/// Calls `visit(first, columns)` for the columns of U⁻¹, a few at a time and in order. They have
/// `first + columns.size()` entries.
template <class Visit>
void for_inverse_columns(const Triangle& factor, const LaneVector& inverses, LaneVector& scratch,
                         Visit visit) {
    scratch.resize(block_columns * factor.size());
    in_pieces<block_columns>(0, factor.size(), [&](std::size_t first, auto width) {
        std::array<Lanes*, width> columns{};
        for (std::size_t c = 0; c < width.value; ++c) {
            columns[c] = &scratch[c * factor.size()];
        }
        const auto identity = [first](std::size_t j, std::size_t c) {
            return Lanes(j == first + c ? 1.0 : 0.0);
        };
        back_substitute(factor, inverses, first + width, identity, columns);
        visit(first, columns);
    });
}

}  // namespace bvsweep::BVSWEEP_PATH
