#pragma once

#include <algorithm>

#include "bvsweep/vector/lanes.hpp"

namespace bvsweep::BVSWEEP_PATH {

/// A triangle's entries, for inner loops. A store of `Lanes` may alias anything, so the compiler
/// would read a `Triangle`'s own fields again after each, and find every row anew.
template <class Entry>
struct PackedRows {
    Entry* entries;
    std::size_t size;
    std::size_t width;

    /// Indexed by column, from `j` on.
    [[nodiscard]] Entry* row(std::size_t j) const { return entries + j * width - j * (j + 1) / 2; }

    template <std::size_t Height>
    [[nodiscard, gnu::always_inline]] std::array<Entry*, Height> rows_from(std::size_t top) const {
        std::array<Entry*, Height> rows{row(top)};
        BVSWEEP_UNROLL
        for (std::size_t r = 1; r < Height; ++r) {
            rows[r] = rows[r - 1] + (width - top - r);
        }
        return rows;
    }
};

/// The upper triangle of a square matrix, packed by rows, with right-hand sides as further columns.
class Triangle {
public:
    /// Leaves the entries undefined.
    void resize(std::size_t size, std::size_t sides) {
        size_ = size;
        width_ = size + sides;
        entries_.resize(size * width_ - size * (size - 1) / 2);
    }

    void assign_diagonal(std::size_t size, std::size_t sides, double diagonal) {
        resize(size, sides);
        std::fill(entries_.begin(), entries_.end(), Lanes(0.0));
        for (std::size_t j = 0; j < size; ++j) {
            row(j)[j] = Lanes(diagonal);
        }
    }

    [[nodiscard]] std::size_t size() const { return size_; }
    [[nodiscard]] std::size_t width() const { return width_; }
    [[nodiscard]] std::size_t sides() const { return width_ - size_; }

    [[nodiscard]] PackedRows<Lanes> rows() { return {entries_.data(), size_, width_}; }
    [[nodiscard]] PackedRows<const Lanes> rows() const { return {entries_.data(), size_, width_}; }
    [[nodiscard]] Lanes* row(std::size_t j) { return rows().row(j); }
    [[nodiscard]] const Lanes* row(std::size_t j) const { return rows().row(j); }

private:
    std::size_t size_ = 0;
    std::size_t width_ = 0;
    LaneVector entries_;
};

/// Rows on their way into a triangular factor: `entries[column * stride + row]`.
struct NewRows {
    Lanes* entries;
    std::size_t count;
    std::size_t stride;
    std::size_t first_column = 0;  ///< the columns before it are zero, and are not read
};

/// `absorb` takes this many rows in one pass over the factor.
constexpr std::size_t rows_per_pass = 12;

/// Updates the R of a QR factorisation for more rows, by Householder reflections. The diagonal
/// stays non-negative. What is left in the rows' right-hand sides is their residual.
void absorb(Triangle& factor, const NewRows& rows);

/// The reciprocals of the diagonal, with 0 for a zero.
void invert_diagonal(const Triangle& factor, LaneVector& inverses);

/// Uᵀ[U, sides] for an upper triangular U.
void form_gram(const Triangle& factor, Triangle& gram);

/// Adds v vᵀ for `count` vectors that follow one another in memory.
void add_outer_products(Triangle& gram, const Lanes* vectors, std::size_t count);

/// Adds v vᵀ for each row.
void add_outer_products(Triangle& gram, const NewRows& rows);

/// Cholesky's U of gram + λI, with U⁻ᵀ applied to the sides. Its diagonal is only in `inverses`.
void factor_shifted(const Triangle& gram, double lambda, Triangle& factor, LaneVector& inverses);

/// Replaces x by U⁻ᵀx.
void solve_transposed(const Triangle& factor, const LaneVector& inverses, Lanes* x);

/// Estimates the squared condition number of each leading block of U, whose columns are measured
/// against the roots of `squared_scales + lambda`. Entry j is for the first j columns.
void estimate_conditions(const Triangle& factor, const LaneVector& inverses,
                         const LaneVector& squared_scales, double lambda, LaneVector& conditions);

/// Solves U w = b in the first `size` unknowns, for each of `solutions`; `side(j, row, c)` gives
/// entry j of b, where `row` is that of the factor.
template <std::size_t Columns, class Side>
void back_substitute(const Triangle& factor, const LaneVector& inverses, std::size_t size,
                     Side side, const std::array<Lanes*, Columns> solutions) {
    const auto triangle = factor.rows();
    const Lanes* const inverse = inverses.data();
    in_pieces<block_rows>(0, size, [&]<std::size_t Height>(std::size_t solved, Count<Height>) {
        const std::size_t top = size - solved - Height;
        const auto rows = triangle.rows_from<Height>(top);
        auto sums =
            make_block<Height, Columns>([&](auto r, auto c) { return side(top + r, rows[r], c); });
        // From the last unknown up, so that those just found are needed last.
        accumulate<Sign::minus>(
            sums, solved, [&](auto i, auto r) { return rows[r][size - 1 - i]; },
            [&](auto i, auto c) { return solutions[c][size - 1 - i]; });
        BVSWEEP_UNROLL
        for (std::size_t done = 0; done < Height; ++done) {
            const std::size_t r = Height - 1 - done;
            BVSWEEP_UNROLL
            for (std::size_t c = 0; c < Columns; ++c) {
                const Lanes unknown = sums[r][c] * inverse[top + r];
                solutions[c][top + r] = unknown;
                BVSWEEP_UNROLL
                for (std::size_t above = 0; above < r; ++above) {
                    sums[above][c] = minus_product(rows[above][top + r], unknown, sums[above][c]);
                }
            }
        }
    });
}

}  // namespace bvsweep::BVSWEEP_PATH
