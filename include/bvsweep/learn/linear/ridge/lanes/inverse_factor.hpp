#pragma once

#include "bvsweep/learn/linear/ridge/lanes/triangle.hpp"
#include "bvsweep/learn/linear/ridge/solvers.hpp"

namespace bvsweep::BVSWEEP_PATH {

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
        const auto identity = [first](std::size_t j, const Lanes* /*row*/, std::size_t c) {
            return Lanes(j == first + c ? 1.0 : 0.0);
        };
        back_substitute(factor, inverses, first + width, identity, columns);
        visit(first, columns);
    });
}

}  // namespace bvsweep::BVSWEEP_PATH
