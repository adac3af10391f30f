#include <algorithm>

#include "bvsweep/learn/linear/ridge/lanes/triangle.hpp"

namespace bvsweep::BVSWEEP_PATH {
namespace {

/// A block's corner, in a matrix of which only the upper triangle exists.
struct Corner {
    std::size_t row;
    std::size_t column;
};

/// Calls `body(corner, height, width, on_diagonal)` for blocks that cover the triangle and its
/// sides. Each row of blocks starts with a square one, whose entries below the diagonal are to be
/// ignored.
template <std::size_t Columns = block_columns, class Body>
[[gnu::always_inline]] inline void for_each_block(const Triangle& matrix, Body body) {
    in_pieces<block_rows>(
        0, matrix.size(), [&]<std::size_t Height>(std::size_t row, Count<Height>) {
            body(Corner{row, row}, Count<Height>(), Count<Height>(), std::true_type());
            in_pieces<Columns>(
                row + Height, matrix.width(),
                [&]<std::size_t Width>(std::size_t column, Count<Width>) {
                    body(Corner{row, column}, Count<Height>(), Count<Width>(), std::false_type());
                });
        });
}

template <bool OnDiagonal, std::size_t Rows, std::size_t Columns>
[[gnu::always_inline]] inline void store_block(Triangle& matrix, Corner at,
                                               const Block<Rows, Columns>& block) {
    BVSWEEP_UNROLL
    for (std::size_t r = 0; r < Rows; ++r) {
        Lanes* const row = matrix.row(at.row + r) + at.column;
        BVSWEEP_UNROLL
        for (std::size_t c = OnDiagonal ? r : 0; c < Columns; ++c) {
            row[c] = block[r][c];
        }
    }
}

template <bool OnDiagonal, std::size_t Rows, std::size_t Columns>
[[gnu::always_inline]] inline Block<Rows, Columns> load_block(const Triangle& matrix, Corner at) {
    return make_block<Rows, Columns>([&](std::size_t r, std::size_t c) {
        return OnDiagonal && c < r ? Lanes(0.0) : matrix.row(at.row + r)[at.column + c];
    });
}

/// The products of two sets of columns of `factor`, over its rows above the block.
template <Sign Direction, std::size_t Rows, std::size_t Columns>
[[gnu::always_inline]] inline void accumulate_rows_above(Block<Rows, Columns>& sums,
                                                         const Triangle& factor, Corner at) {
    const Lanes* row = factor.row(0);
    for (std::size_t i = 0, step = factor.width() - 1; i < at.row; ++i, row += step--) {
        accumulate<Direction>(
            sums, 1, [&](auto /*i*/, auto r) { return row[at.row + r]; },
            [&](auto /*i*/, auto c) { return row[at.column + c]; });
    }
}

/// Cholesky's method within a block. Each pivot waits only for a division, and not for a root.
template <std::size_t Size>
[[gnu::always_inline]] inline void factor_corner(Block<Size, Size>& block, Lanes* inverses) {
    std::array<Lanes, Size> reciprocals;
    for_each_index<Size>([&](std::size_t r) {
        reciprocals[r] = 1.0 / block[r][r];
        for_each_index<Size * Size>([&](std::size_t i) {
            const std::size_t below = i / Size;
            const std::size_t c = i % Size;
            if (r < below && below <= c) {
                block[below][c] =
                    minus_product(block[r][below] * reciprocals[r], block[r][c], block[below][c]);
            }
        });
    });
    for_each_index<Size>([&](std::size_t r) {
        const Lanes inverse = inverses[r] = xsimd::sqrt(block[r][r]) * reciprocals[r];
        for_each_index<Size>([&](std::size_t c) { block[r][c] *= inverse; });
    });
}

/// Multiplies a block by U⁻ᵀ, for the corner U of `factor` that begins at `top`.
template <std::size_t Rows, std::size_t Columns>
[[gnu::always_inline]] inline void solve_beside_corner(Block<Rows, Columns>& block,
                                                       const Triangle& factor, std::size_t top,
                                                       const Lanes* inverses) {
    for_each_index<Rows>([&](std::size_t r) {
        const Lanes inverse = held(inverses[r]);
        for_each_index<Columns>([&](std::size_t c) { block[r][c] *= inverse; });
        for_each_index<Rows>([&](std::size_t below) {
            if (r < below) {
                const Lanes coupling = held(factor.row(top + r)[top + below]);
                for_each_index<Columns>([&](std::size_t c) {
                    block[below][c] = minus_product(coupling, block[r][c], block[below][c]);
                });
            }
        });
    });
}

/// `entry(i, j)` is entry j of vector i.
template <class Entry>
void add_products(Triangle& gram, std::size_t count, Entry entry) {
    for_each_block<block_columns + 1>(
        gram, [&]<std::size_t Height, std::size_t Width>(Corner at, Count<Height>, Count<Width>,
                                                         auto on_diagonal) {
            auto sums = load_block<on_diagonal, Height, Width>(gram, at);
            accumulate<Sign::plus>(
                sums, count, [&](auto i, auto r) { return entry(i, at.row + r); },
                [&](auto i, auto c) { return entry(i, at.column + c); });
            store_block<on_diagonal>(gram, at, sums);
        });
}

}  // namespace

[[gnu::flatten]] void form_gram(const Triangle& factor, Triangle& gram) {
    gram.resize(factor.size(), factor.sides());
    for_each_block(gram, [&]<std::size_t Height, std::size_t Width>(
                             Corner at, Count<Height>, Count<Width>, auto on_diagonal) {
        auto sums = make_block<Height, Width>(zero_entry);
        accumulate_rows_above<Sign::plus>(sums, factor, at);
        const auto beside = load_block<on_diagonal, Height, Width>(factor, at);
        BVSWEEP_UNROLL
        for (std::size_t i = 0; i < Height; ++i) {
            BVSWEEP_UNROLL
            for (std::size_t r = i; r < Height; ++r) {
                BVSWEEP_UNROLL
                for (std::size_t c = 0; c < Width; ++c) {
                    sums[r][c] =
                        xsimd::fma(factor.row(at.row + i)[at.row + r], beside[i][c], sums[r][c]);
                }
            }
        }
        store_block<on_diagonal>(gram, at, sums);
    });
}

[[gnu::flatten]] void add_outer_products(Triangle& gram, const Lanes* vectors, std::size_t count) {
    constexpr std::size_t vectors_in_cache = 24;
    const std::size_t length = gram.width();
    for (std::size_t first = 0; first < count; first += vectors_in_cache) {
        const Lanes* const group = vectors + first * length;
        add_products(gram, std::min(vectors_in_cache, count - first),
                     [&](std::size_t i, std::size_t j) { return group[i * length + j]; });
    }
}

[[gnu::flatten]] void add_outer_products(Triangle& gram, const NewRows& rows) {
    add_products(gram, rows.count, [rows](std::size_t i, std::size_t j) {
        return rows.entries[j * rows.stride + i];
    });
}

[[gnu::flatten, gnu::noinline]] void factor_shifted(const Triangle& gram, double lambda,
                                                    Triangle& factor, LaneVector& inverses) {
    factor.resize(gram.size(), gram.sides());
    inverses.resize(gram.size());
    for_each_block(gram, [&]<std::size_t Height, std::size_t Width>(
                             Corner at, Count<Height>, Count<Width>, auto on_diagonal) {
        // The Gram matrix comes last, so that nothing waits for it to reach the cache.
        auto sums = make_block<Height, Width>(
            [&](auto r, auto c) { return Lanes(on_diagonal && r == c ? lambda : 0.0); });
        accumulate_rows_above<Sign::minus>(sums, factor, at);
        const auto entries = load_block<on_diagonal, Height, Width>(gram, at);
        for_each_index<Height * Width>(
            [&](std::size_t i) { sums[i / Width][i % Width] += entries[i / Width][i % Width]; });
        if constexpr (on_diagonal) {
            factor_corner(sums, &inverses[at.row]);
        } else {
            solve_beside_corner(sums, factor, at.row, &inverses[at.row]);
        }
        store_block<on_diagonal>(factor, at, sums);
    });
}

}  // namespace bvsweep::BVSWEEP_PATH
