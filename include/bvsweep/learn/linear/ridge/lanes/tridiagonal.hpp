#pragma once

#include <algorithm>

#include "bvsweep/learn/linear/ridge/lanes/triangle.hpp"

namespace bvsweep::BVSWEEP_PATH {

/// A symmetric matrix as Q T Qᵀ with T tridiagonal, after which (G + λI)⁻¹b costs O(size²).
class Tridiagonal {
public:
    /// As many λ as `solve` can keep in registers. It waits for a division in each.
    static constexpr std::size_t lambdas_at_once = 2 * block_columns;

    /// Reduces the leading block of `gram`.
    void reduce(const Triangle& gram, std::size_t size);

    /// After `reduce`: multiplies out Q if that pays for so many solutions. A product with Q stores
    /// each entry once, where the reflections store it again and again.
    void expect_solutions(std::size_t count);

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
               const std::array<Lanes*, Columns> solutions, LaneVector& scratch) const {
        const std::size_t size = matrix_.size();
        const Lanes* const values = sides_.data() + side * size;
        // T + λI = L D Lᵀ, with the entries of L in `work`.
        scratch.resize(std::max(scratch.size(), 2 * size * Columns));
        Lanes* const work = scratch.data();
        Lanes* const rotated = work + size * Columns;
        auto last = make_block<2, Columns>(zero_entry);  // L's entry, and L⁻¹b's
        for (std::size_t j = 0; j < size; ++j) {
            const Lanes* const couplings = &couplings_[j];
            const Lanes diagonal = matrix_.row(j)[j];
            BVSWEEP_UNROLL
            for (std::size_t c = 0; c < Columns; ++c) {
                const Lanes inverse =
                    1.0 / minus_product(last[0][c], couplings[0], diagonal + lambdas[c]);
                last[1][c] = minus_product(last[0][c], last[1][c], values[j]);
                rotated[j * Columns + c] = last[1][c] * inverse;
                work[j * Columns + c] = last[0][c] = couplings[1] * inverse;
            }
        }
        auto below = make_block<1, Columns>(zero_entry)[0];
        for (std::size_t j = size; j-- > 0;) {
            BVSWEEP_UNROLL
            for (std::size_t c = 0; c < Columns; ++c) {
                rotated[j * Columns + c] = below[c] =
                    minus_product(work[j * Columns + c], below[c], rotated[j * Columns + c]);
            }
        }
        if (!rotation_.empty()) {
            multiply_back(rotated, solutions);
            return;
        }
        rotate_back<Columns>(rotated);
        for_each_index<Columns>([&](std::size_t c) {
            for (std::size_t j = 0; j < size; ++j) {
                solutions[c][j] = rotated[j * Columns + c];
            }
        });
    }

private:
    /// Multiplies by Qᵀ. Reflection j is I − v vᵀ, with v in row j of `matrix_`.
    void rotate(Lanes* vector) const;

    template <std::size_t Columns>
    [[gnu::flatten, gnu::noinline]] void multiply_back(
        const Lanes* vectors, const std::array<Lanes*, Columns> products) const {
        const std::size_t size = matrix_.size();
        constexpr std::size_t height = std::min<std::size_t>(4, most_sums / Columns);
        in_pieces<height>(0, size, [&]<std::size_t Height>(std::size_t top, Count<Height>) {
            const Lanes* const rows = &rotation_[top * size];
            auto sums = make_block<Height, Columns>(
                [&](auto r, auto c) { return rows[r * size] * vectors[c]; });
            accumulate<Sign::plus>(
                sums, size - 1, [&](auto i, auto r) { return rows[r * size + 1 + i]; },
                [&](auto i, auto c) { return vectors[(1 + i) * Columns + c]; });
            for_each_index<Height * Columns>([&](std::size_t i) {
                products[i / Height][top + i % Height] = sums[i % Height][i / Height];
            });
        });
    }

    /// Multiplies `[entry][column]` by Q. The pass that applies one reflection also takes the next
    /// one's products.
    template <std::size_t Columns>
    [[gnu::flatten, gnu::noinline]] void rotate_back(Lanes* vectors) const {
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
                [&](auto /*r*/, auto c) { return next[j] * vectors[j * Columns + c]; })[0];
            for (std::size_t k = j + 1; k < size; ++k) {
                const Lanes entry = held(v[k]);
                const Lanes next_entry = held(next[k]);
                BVSWEEP_UNROLL
                for (std::size_t c = 0; c < Columns; ++c) {
                    const Lanes value = minus_product(dots[c], entry, vectors[k * Columns + c]);
                    vectors[k * Columns + c] = value;
                    next_dots[c] = xsimd::fma(next_entry, value, next_dots[c]);
                }
            }
            dots = next_dots;
        }
    }

    Triangle matrix_;       ///< T's diagonal, and the reflections to the right of it
    LaneVector couplings_;  ///< T's entry between j − 1 and j, with zeros at both ends
    LaneVector rotation_;   ///< Q by rows, or nothing
    LaneVector sides_;
    LaneVector work_;
};

}  // namespace bvsweep::BVSWEEP_PATH
