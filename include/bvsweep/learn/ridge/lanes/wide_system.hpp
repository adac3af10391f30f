#pragma once

#include <algorithm>

#include "bvsweep/learn/ridge/lanes/design_reader.hpp"
#include "bvsweep/learn/ridge/lanes/unknowns.hpp"

namespace bvsweep::BVSWEEP_PATH {

/// One batch with at least as many features as samples, held whole as A w ≈ y.
class WideSystem {
public:
    /// Draws the batch, which all intercept modes share.
    void load(const Job& job, std::size_t batch, DesignReader& reader);

    /// Derives A and y for one intercept mode.
    void prepare(const Job& job, Intercept intercept);

    /// The columns of A follow one another in memory.
    [[nodiscard]] const Lanes* column(std::size_t unknown) const {
        return matrix_.data() + unknown * rows;
    }
    [[nodiscard]] const Lanes* targets(std::size_t side) const {
        return column(unknowns.scalings().size() + side);
    }

    /// Sets the first `count` unknowns of each fit to Aᵀα, and its RSS to ‖λα‖².
    template <std::size_t Columns>
    void expand(const std::array<Lanes*, Columns> duals, const std::array<double, Columns>& lambdas,
                std::size_t count, const std::array<Fit, Columns>& fits) const {
        in_pieces<block_rows>(0, count, [&](std::size_t first, auto height) {
            auto sums = make_block<height, Columns>(zero_entry);
            const Lanes* const entries = column(first);
            accumulate<Sign::plus>(
                sums, rows, [&](auto i, auto r) { return entries[r * rows + i]; },
                [&](auto i, auto c) { return duals[c][i]; });
            for (std::size_t c = 0; c < Columns; ++c) {
                std::transform(sums.begin(), sums.end(), unknowns.in(fits[c]) + first,
                               [c](const auto& row) { return row[c]; });
            }
        });
        for (std::size_t c = 0; c < Columns; ++c) {
            Lanes squares(0.0);
            for (std::size_t i = 0; i < rows; ++i) {
                const Lanes residual = lambdas[c] * duals[c][i];
                squares = xsimd::fma(residual, residual, squares);
            }
            fits[c].residual_squares() = squares;
            fits[c].ill_conditioned() = Lanes(0.0);
        }
    }

    Unknowns unknowns;
    std::size_t rows = 0;
    Lanes trace;  ///< of A Aᵀ

private:
    LaneVector design_;  ///< `[column][sample]`
    ColumnMoments columns_;
    LaneVector matrix_;
};

}  // namespace bvsweep::BVSWEEP_PATH
