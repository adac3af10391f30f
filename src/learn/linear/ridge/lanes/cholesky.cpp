#include <algorithm>

#include "bvsweep/learn/linear/ridge/lanes/triangle.hpp"

namespace bvsweep::BVSWEEP_PATH {
namespace {

template <class Entry, std::size_t Height>
using RowPointers = std::array<Entry*, Height>;

/// Covers some rows of a triangle, from `top` on, and their sides: calls `body(column, width,
/// on_diagonal)` for each block. The first is square, and its entries below the diagonal are to be
/// ignored.
template <std::size_t Height, std::size_t Columns, class Body>
[[gnu::always_inline]] inline void for_each_block(std::size_t top, std::size_t end, Body body) {
    body(top, Count<Height>(), std::true_type());
    in_pieces<Columns>(top + Height, end, [&](std::size_t column, auto width) {
        body(column, width, std::false_type());
    });
}

template <bool OnDiagonal, std::size_t Rows, std::size_t Columns>
[[gnu::always_inline]] inline void store_block(RowPointers<Lanes, Rows> rows, std::size_t column,
                                               const Block<Rows, Columns>& block) {
    BVSWEEP_UNROLL
    for (std::size_t r = 0; r < Rows; ++r) {
        BVSWEEP_UNROLL
        for (std::size_t c = OnDiagonal ? r : 0; c < Columns; ++c) {
            rows[r][column + c] = block[r][c];
        }
    }
}

template <bool OnDiagonal, std::size_t Columns, class Entry, std::size_t Rows>
[[gnu::always_inline]] inline Block<Rows, Columns> load_block(RowPointers<Entry, Rows> rows,
                                                              std::size_t column) {
    return make_block<Rows, Columns>([&](std::size_t r, std::size_t c) {
        return OnDiagonal && c < r ? Lanes(0.0) : rows[r][column + c];
    });
}

/// The products of the columns from `top` on with those from `column` on, over the rows above
/// `top`.
template <Sign Direction, std::size_t Rows, std::size_t Columns, class Entry>
[[gnu::always_inline]] inline void accumulate_rows_above(Block<Rows, Columns>& sums,
                                                         PackedRows<Entry> factor, std::size_t top,
                                                         std::size_t column) {
    const Lanes* left = factor.entries + top;
    const Lanes* right = factor.entries + column;
    for (std::size_t step = factor.width - 1, end = step - top; step != end;
         left += step, right += step, --step) {
        accumulate<Direction>(
            sums, 1, [&](auto /*i*/, auto r) { return left[r]; },
            [&](auto /*i*/, auto c) { return right[c]; });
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

/// Multiplies a block by U⁻ᵀ, for the corner U of these rows, which begins at `top`.
template <std::size_t Rows, std::size_t Columns>
[[gnu::always_inline]] inline void solve_beside_corner(Block<Rows, Columns>& block,
                                                       RowPointers<Lanes, Rows> rows,
                                                       std::size_t top, const Lanes* inverses) {
    for_each_index<Rows>([&](std::size_t r) {
        const Lanes inverse = held(inverses[r]);
        for_each_index<Columns>([&](std::size_t c) { block[r][c] *= inverse; });
        for_each_index<Rows>([&](std::size_t below) {
            if (r < below) {
                const Lanes coupling = held(rows[r][top + below]);
                for_each_index<Columns>([&](std::size_t c) {
                    block[below][c] = minus_product(coupling, block[r][c], block[below][c]);
                });
            }
        });
    });
}

/// `entry(i, j)` is entry j of vector i.
template <class Entry>
void add_products(PackedRows<Lanes> gram, std::size_t count, Entry entry) {
    in_pieces<block_rows>(0, gram.size, [&]<std::size_t Height>(std::size_t top, Count<Height>) {
        const auto rows = gram.rows_from<Height>(top);
        for_each_block<Height, block_columns + 1>(
            top, gram.width,
            [&]<std::size_t Width>(std::size_t column, Count<Width>, auto on_diagonal) {
                auto sums = load_block<on_diagonal, Width>(rows, column);
                accumulate<Sign::plus>(
                    sums, count, [&](auto i, auto r) { return entry(i, top + r); },
                    [&](auto i, auto c) { return entry(i, column + c); });
                store_block<on_diagonal>(rows, column, sums);
            });
    });
}

}  // namespace

[[gnu::flatten]] void form_gram(const Triangle& factor, Triangle& gram) {
    gram.resize(factor.size(), factor.sides());
    const auto from = factor.rows();
    in_pieces<block_rows>(0, from.size, [&]<std::size_t Height>(std::size_t top, Count<Height>) {
        const auto rows = from.rows_from<Height>(top);
        const auto out = gram.rows().rows_from<Height>(top);
        for_each_block<Height, block_columns>(
            top, from.width,
            [&]<std::size_t Width>(std::size_t column, Count<Width>, auto on_diagonal) {
                auto sums = make_block<Height, Width>(zero_entry);
                accumulate_rows_above<Sign::plus>(sums, from, top, column);
                const auto beside = load_block<on_diagonal, Width>(rows, column);
                BVSWEEP_UNROLL
                for (std::size_t i = 0; i < Height; ++i) {
                    BVSWEEP_UNROLL
                    for (std::size_t r = i; r < Height; ++r) {
                        BVSWEEP_UNROLL
                        for (std::size_t c = 0; c < Width; ++c) {
                            sums[r][c] = xsimd::fma(rows[i][top + r], beside[i][c], sums[r][c]);
                        }
                    }
                }
                store_block<on_diagonal>(out, column, sums);
            });
    });
}

[[gnu::flatten]] void add_outer_products(Triangle& gram, const Lanes* vectors, std::size_t count) {
    constexpr std::size_t vectors_in_cache = 24;
    const std::size_t length = gram.width();
    for (std::size_t first = 0; first < count; first += vectors_in_cache) {
        const Lanes* const group = vectors + first * length;
        add_products(gram.rows(), std::min(vectors_in_cache, count - first),
                     [&](std::size_t i, std::size_t j) { return group[i * length + j]; });
    }
}

[[gnu::flatten]] void add_outer_products(Triangle& gram, const NewRows& rows) {
    add_products(gram.rows(), rows.count, [rows](std::size_t i, std::size_t j) {
        return rows.entries[j * rows.stride + i];
    });
}

[[gnu::flatten, gnu::noinline]] void factor_shifted(const Triangle& gram, double lambda,
                                                    Triangle& factor, LaneVector& inverses) {
    factor.resize(gram.size(), gram.sides());
    inverses.resize(gram.size());
    const auto from = gram.rows();
    const auto to = factor.rows();
    constexpr std::size_t widest =
        lane_count >= 4 ? 4 : 3;  // unfused products need a register more
    in_pieces<block_rows>(
        0, to.size,
        [&, inverse = inverses.data()]<std::size_t Height>(std::size_t top, Count<Height>) {
            const auto sources = from.rows_from<Height>(top);
            const auto rows = to.rows_from<Height>(top);
            for_each_block<Height, widest>(
                top, to.width,
                [&]<std::size_t Width>(std::size_t column, Count<Width>, auto on_diagonal) {
                    // The Gram matrix comes last, so that nothing waits for it to reach the cache.
                    auto sums = make_block<Height, Width>([&](auto r, auto c) {
                        return Lanes(on_diagonal && r == c ? lambda : 0.0);
                    });
                    accumulate_rows_above<Sign::minus>(sums, to, top, column);
                    const auto entries = load_block<on_diagonal, Width>(sources, column);
                    for_each_index<Height * Width>([&](std::size_t i) {
                        sums[i / Width][i % Width] += entries[i / Width][i % Width];
                    });
                    if constexpr (on_diagonal) {
                        factor_corner(sums, inverse + top);
                    } else {
                        solve_beside_corner(sums, rows, top, inverse + top);
                    }
                    store_block<on_diagonal>(rows, column, sums);
                });
        });
}

}  // namespace bvsweep::BVSWEEP_PATH
