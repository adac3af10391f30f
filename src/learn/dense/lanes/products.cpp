#include "bvsweep/learn/dense/algebra.hpp"
#include "bvsweep/vector/lanes.hpp"

namespace bvsweep::BVSWEEP_PATH {
namespace {

/// A result is `sign` times the product, added to what was there if it `keeps` that.
struct Update {
    bool keeps;
    double sign;
};

/// For `Vectors` vectors of rows from `row` on, and the first `Width` columns of `out`.
template <std::size_t Vectors, std::size_t Width>
void multiply_block(MatrixView a, Scalars b, MatrixRef out, std::size_t row, Update update) {
    auto sums = make_block<Vectors, Width>(zero_entry);
    accumulate<Sign::plus>(
        sums, a.count,
        [=](std::size_t j, std::size_t v) {
            return Lanes::load_aligned(a[j] + row + v * lane_count);
        },
        [=](std::size_t j, std::size_t c) {
            return Lanes(b.values[j * b.row_step + c * b.column_step]);
        });
    BVSWEEP_UNROLL
    for (std::size_t c = 0; c < Width; ++c) {
        BVSWEEP_UNROLL
        for (std::size_t v = 0; v < Vectors; ++v) {
            double* const place = out[c] + row + v * lane_count;
            const Lanes before = update.keeps ? Lanes::load_aligned(place) : Lanes(0.0);
            xsimd::fma(sums[v][c], Lanes(update.sign), before).store_aligned(place);
        }
    }
}

void update_by_product(MatrixView a, Scalars b, MatrixRef out, Update update) {
    // Columns of `a` whose lines stay in the nearest cache, or that the processor can read ahead.
    const std::size_t depth = out.count == 1 && out.rows >= 512 ? 8 : 96;
    constexpr std::size_t tall = 8;
    const std::size_t vectors = divide_up(out.rows, lane_count);
    for (std::size_t inner = 0; inner == 0 || inner < a.count; inner += depth) {
        const MatrixView slab = a.columns(inner, std::min(depth, a.count - inner));
        const auto factors = [&](std::size_t column) -> Scalars {
            return {b.values + inner * b.row_step + column * b.column_step, b.row_step,
                    b.column_step};
        };
        std::size_t done = 0;
        for (; out.count == 1 && done + tall <= vectors; done += tall) {
            multiply_block<tall, 1>(slab, factors(0), out, done * lane_count, update);
        }
        in_pieces<block_rows>(done, vectors, [&](std::size_t first, auto height) {
            constexpr std::size_t Vectors = height;
            in_pieces<4>(0, out.count, [&](std::size_t column, auto width) {
                multiply_block<Vectors, width>(slab, factors(column), out.columns(column, width),
                                               first * lane_count, update);
            });
        });
        update.keeps = true;
    }
}

template <std::size_t Height, std::size_t Width, class Right>
void cross_block(MatrixView a, Right right, IndexRange rows, MatrixRef out) {
    auto sums = make_block<Height, Width>(zero_entry);
    accumulate<Sign::plus>(
        sums, divide_up(rows.size(), lane_count),
        [=](std::size_t i, std::size_t r) {
            return Lanes::load_aligned(a[r] + rows.begin + i * lane_count);
        },
        [=](std::size_t i, std::size_t c) { return right(c, rows.begin + i * lane_count); });
    BVSWEEP_UNROLL
    for (std::size_t c = 0; c < Width; ++c) {
        BVSWEEP_UNROLL
        for (std::size_t r = 0; r < Height; ++r) {
            out[c][r] += sum_of_lanes(sums[r][c]);
        }
    }
}

/// `Width` columns of the result.
template <std::size_t Width, class Right>
void cross_columns(MatrixView a, Right right, IndexRange rows, MatrixRef out) {
    in_pieces<(Width == 1 ? 7 : 4)>(0, a.count, [&](std::size_t r, auto height) {
        cross_block<height, Width>(a.columns(r, height), right, rows,
                                   {out.values + r, height, Width, out.stride});
    });
}

constexpr std::size_t cross_rows = 384;  // at a time, so that the right side stays in cache

}  // namespace

void multiply(MatrixView a, Scalars b, MatrixRef out) {
    update_by_product(a, b, out, {false, 1});
}

void subtract_product(MatrixView a, Scalars b, MatrixRef out) {
    update_by_product(a, b, out, {true, -1});
}

void add_cross(MatrixView a, MatrixView b, MatrixRef out) {
    for (std::size_t row = 0; row < a.rows; row += cross_rows) {
        in_pieces<3>(0, b.count, [&](std::size_t column, auto width) {
            const auto right = [=](std::size_t c, std::size_t i) {
                return Lanes::load_aligned(b[column + c] + i);
            };
            cross_columns<width>(a, right, {row, std::min(a.rows, row + cross_rows)},
                                 out.columns(column, width));
        });
    }
}

void add_gram(MatrixView a, MatrixRef out, Pacer& pacer) {
    for (std::size_t row = 0; row < a.rows; row += cross_rows) {
        const MatrixView part{a.values + row, std::min(cross_rows, a.rows - row), a.count,
                              a.stride};
        for (std::size_t column = 0; column < a.count; column += 3) {
            const std::size_t width = std::min<std::size_t>(3, a.count - column);
            add_cross(part.columns(column, a.count - column), part.columns(column, width),
                      {out[column] + column, a.count - column, width, out.stride});
            pacer.advance(part.rows * a.count / 4);
        }
    }
}

void subtract_outer(MatrixView a, MatrixView b, MatrixRef out, Pacer& pacer) {
    constexpr std::size_t panel = 6 * line_size;
    for (std::size_t first = 0; a.count > 0 && first < out.count; first += panel) {
        subtract_product(a.from_row(first), {b.values + first, b.stride, 1},
                         out.from_row(first).columns(first, std::min(panel, out.count - first)));
        pacer.advance(a.rows * a.count * 2);
    }
}

void add_weighted_cross(MatrixView a, const double* weights, MatrixView b, MatrixRef out,
                        Pacer& pacer) {
    constexpr std::size_t width = 3;
    alignas(64) std::array<double, width * cross_rows> weighted;
    for (std::size_t row = 0; row < a.rows; row += cross_rows) {
        const std::size_t rows = std::min(cross_rows, a.rows - row);
        for (std::size_t column = 0; column < b.count; column += width) {
            const MatrixRef part{weighted.data(), rows, std::min(width, b.count - column),
                                 cross_rows};
            for (std::size_t c = 0; c < part.count; ++c) {
                for (std::size_t i = 0; i < rows; i += lane_count) {
                    (Lanes::load_aligned(b[column + c] + row + i) *
                     Lanes::load_aligned(weights + row + i))
                        .store_aligned(part[c] + i);
                }
            }
            const std::size_t first = a.values == b.values ? column : 0;
            add_cross({a[first] + row, rows, a.count - first, a.stride}, part,
                      {out[column] + first, a.count - first, part.count, out.stride});
        }
        pacer.advance(rows * a.count * b.count / 16);
    }
}

}  // namespace bvsweep::BVSWEEP_PATH
