#pragma once

#include <algorithm>

#include "bvsweep/learn/ridge/lanes/triangle.hpp"

namespace bvsweep::BVSWEEP_PATH {

/// A symmetric matrix as Q T Qᵀ with T tridiagonal, after which (G + λI)⁻¹b costs O(size²).
class Tridiagonal {
public:
    /// Reduces the leading block of `gram`.
    void reduce(const Triangle& gram, std::size_t size);

    /// Sets right-hand side `side`, whose entry j is `entry(j)`.
    template <class Entry>
    void set_side(std::size_t side, Entry entry) {
        const std::size_t size = matrix_.size();
        sides_.resize(std::max(sides_.size(), (side + 1) * size));
        Lanes* const values = sides_.data() + side * size;
        for (std::size_t j = 0; j < size; ++j) {
            values[j] = entry(j);
        }
        rotate(values);
    }

    /// Solves for several λ at once, each large enough to make G + λI safely positive definite.
    template <std::size_t Columns>
    void solve(std::size_t side, const std::array<double, Columns>& lambdas,
               const std::array<Lanes*, Columns> solutions) {
        const std::size_t size = matrix_.size();
        const Lanes* const values = sides_.data() + side * size;
        // T + λI = L D Lᵀ, with the entries of L in `work_`.
        work_.resize(std::max(work_.size(), size * Columns));
        auto last = make_block<2, Columns>(zero_entry);  // L's entry, and L⁻¹b's
        for (std::size_t j = 0; j < size; ++j) {
            BVSWEEP_UNROLL
            for (std::size_t c = 0; c < Columns; ++c) {
                const Lanes inverse =
                    1.0 / minus_product(last[0][c], couplings_[j], matrix_.row(j)[j] + lambdas[c]);
                last[1][c] = minus_product(last[0][c], last[1][c], values[j]);
                solutions[c][j] = last[1][c] * inverse;
                work_[j * Columns + c] = last[0][c] = couplings_[j + 1] * inverse;
            }
        }
        auto below = make_block<1, Columns>(zero_entry)[0];
        for (std::size_t j = size; j-- > 0;) {
            BVSWEEP_UNROLL
            for (std::size_t c = 0; c < Columns; ++c) {
                solutions[c][j] = below[c] =
                    minus_product(work_[j * Columns + c], below[c], solutions[c][j]);
            }
        }
        rotate_back(solutions);
    }

private:
    /// Multiplies by Qᵀ. Reflection j is I − v vᵀ, with v in row j of `matrix_`.
    void rotate(Lanes* vector) const;

    /// Multiplies by Q. The pass that applies one reflection also takes the next one's products.
    template <std::size_t Columns>
    void rotate_back(const std::array<Lanes*, Columns> vectors) const {
        const std::size_t size = matrix_.size();
        if (size < 3) {
            return;
        }
        auto dots = make_block<1, Columns>(zero_entry)[0];
        for (std::size_t j = size - 1; j-- > 0;) {
            // Row size − 2 is no reflection, which the zeros above allow for.
            const Lanes* const v = matrix_.row(j);
            const Lanes* const next = matrix_.row(j > 0 ? j - 1 : 0);
            auto next_dots = make_block<1, Columns>(
                [&](auto /*r*/, auto c) { return next[j] * vectors[c][j]; })[0];
            for (std::size_t k = j + 1; k < size; ++k) {
                const Lanes entry = v[k];
                const Lanes next_entry = next[k];
                BVSWEEP_UNROLL
                for (std::size_t c = 0; c < Columns; ++c) {
                    const Lanes value = minus_product(dots[c], entry, vectors[c][k]);
                    vectors[c][k] = value;
                    next_dots[c] = xsimd::fma(next_entry, value, next_dots[c]);
                }
            }
            dots = next_dots;
        }
    }

    Triangle matrix_;       ///< T's diagonal, and the reflections to the right of it
    LaneVector couplings_;  ///< T's entry between j − 1 and j, with zeros at both ends
    LaneVector sides_;
    LaneVector work_;
};

}  // namespace bvsweep::BVSWEEP_PATH
