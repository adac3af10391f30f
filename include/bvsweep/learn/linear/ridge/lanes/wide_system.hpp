#pragma once

#include <algorithm>

#include "bvsweep/learn/linear/ridge/lanes/design_reader.hpp"
#include "bvsweep/learn/linear/ridge/lanes/unknowns.hpp"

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
    [[gnu::flatten, gnu::noinline]] void expand(const std::array<Lanes*, Columns> duals,
                                                const std::array<double, Columns>& lambdas,
                                                std::size_t count,
                                                const std::array<Fit, Columns>& fits) const {
        constexpr std::size_t height = std::min<std::size_t>(8, most_sums / Columns);
        in_pieces<height>(0, count, [&]<std::size_t Height>(std::size_t first, Count<Height>) {
            auto sums = make_block<Height, Columns>(zero_entry);
            const Lanes* const entries = column(first);
            accumulate<Sign::plus>(
                sums, rows, [&](auto i, auto r) { return entries[r * rows + i]; },
                [&](auto i, auto c) { return duals[c][i]; });
            for_each_index<Columns>([&](std::size_t c) {
                for_each_index<Height>(
                    [&](std::size_t r) { unknowns.in(fits[c])[first + r] = sums[r][c]; });
            });
        });
        auto squares = make_block<1, Columns>(zero_entry)[0];
        for (std::size_t i = 0; i < rows; ++i) {
            for_each_index<Columns>([&](std::size_t c) {
                const Lanes residual = lambdas[c] * duals[c][i];
                squares[c] = xsimd::fma(residual, residual, squares[c]);
            });
        }
        for (std::size_t c = 0; c < Columns; ++c) {
            fits[c].residual_squares() = squares[c];
            fits[c].ill_conditioned() = Lanes(0.0);
        }
    }

    Unknowns unknowns;
    std::size_t rows = 0;
    Lanes trace;  ///< of A Aᵀ

private:
    LaneVector design_;  ///< `[column][sample]`
    DesignMoments columns_;
    LaneVector matrix_;
};

}  // namespace bvsweep::BVSWEEP_PATH
