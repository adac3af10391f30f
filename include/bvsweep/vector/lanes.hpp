#pragma once

#include <array>
#include <cstddef>
#include <limits>
#include <type_traits>
#include <vector>
#include <xsimd/xsimd.hpp>

#include "bvsweep/core/array_math.hpp"

// For loops over a block. Unless GCC unrolls them early, the block lives in memory.
#define BVSWEEP_UNROLL _Pragma("GCC unroll 12")

// Everything in a `lanes` folder is compiled once for each instruction set, in a namespace of that
// name.
namespace bvsweep::BVSWEEP_PATH {

using Lanes = xsimd::batch<double>;
using LaneVector = std::vector<Lanes>;

constexpr std::size_t lane_count = Lanes::size;
constexpr double epsilon = std::numeric_limits<double>::epsilon();

/// The largest block of sums that stays in registers: AVX-512 has 32 of them, the others 16.
constexpr std::size_t block_rows = lane_count >= 8 ? 4 : 3;
constexpr std::size_t block_columns = lane_count >= 8 ? 4 : 3;

template <std::size_t Rows, std::size_t Columns>
using Block = std::array<std::array<Lanes, Columns>, Rows>;

const ArrayMath& lane_math();

inline double* doubles(Lanes* lanes) {
    return reinterpret_cast<double*>(lanes);
}

inline const double* doubles(const Lanes* lanes) {
    return reinterpret_cast<const double*>(lanes);
}

/// c − a b, as one instruction; xsimd 8 negates first.
inline Lanes minus_product(Lanes a, Lanes b, Lanes c) {
    return c - a * b;
}

inline double sum_of_lanes(Lanes lanes) {
#if XSIMD_VERSION_MAJOR < 9
    return xsimd::hadd(lanes);
#else
    return xsimd::reduce_add(lanes);
#endif
}

/// Calls `body` with `value`, from 1 to `Most`, as a compile-time constant.
template <std::size_t Most, class Body>
[[gnu::always_inline]] inline void with_constant(std::size_t value, Body&& body) {
    if (Most == 1 || value >= Most) {
        body(std::integral_constant<std::size_t, Most>());
    } else if constexpr (Most > 1) {
        with_constant<Most - 1>(value, body);
    }
}

/// Calls `body(first, size)` for pieces of at most `Most` indices, each size a constant.
template <std::size_t Most, class Body>
[[gnu::always_inline]] inline void in_pieces(std::size_t begin, std::size_t end, Body&& body) {
    for (std::size_t first = begin; first < end; first += Most) {
        with_constant<Most>(end - first, [&](auto size) { body(first, size); });
    }
}

template <std::size_t Rows, std::size_t Columns, class Entry>
[[gnu::always_inline]] inline Block<Rows, Columns> make_block(Entry entry) {
    Block<Rows, Columns> block;
    BVSWEEP_UNROLL
    for (std::size_t r = 0; r < Rows; ++r) {
        BVSWEEP_UNROLL
        for (std::size_t c = 0; c < Columns; ++c) {
            block[r][c] = entry(r, c);
        }
    }
    return block;
}

inline Lanes zero_entry(std::size_t /*row*/, std::size_t /*column*/) {
    return Lanes(0.0);
}

enum class Sign { plus, minus };

/// The inner loop of every solver: sums[r][c] ± Σ left(i, r) right(i, c), for i below `count`.
template <Sign Direction, std::size_t Rows, std::size_t Columns, class Left, class Right>
[[gnu::always_inline]] inline void accumulate(Block<Rows, Columns>& sums, std::size_t count,
                                              Left left, Right right) {
    for (std::size_t i = 0; i < count; ++i) {
        std::array<Lanes, Columns> rights;
        BVSWEEP_UNROLL
        for (std::size_t c = 0; c < Columns; ++c) {
            rights[c] = right(i, c);
        }
        BVSWEEP_UNROLL
        for (std::size_t r = 0; r < Rows; ++r) {
            const Lanes factor = left(i, r);
            BVSWEEP_UNROLL
            for (std::size_t c = 0; c < Columns; ++c) {
                sums[r][c] = Direction == Sign::plus ? xsimd::fma(factor, rights[c], sums[r][c])
                                                     : minus_product(factor, rights[c], sums[r][c]);
            }
        }
    }
}

inline Lanes dot(const Lanes* a, const Lanes* b, std::size_t count) {
    Lanes sum(0.0);
    for (std::size_t i = 0; i < count; ++i) {
        sum = xsimd::fma(a[i], b[i], sum);
    }
    return sum;
}

inline Lanes sum_of_squares(const Lanes* values, std::size_t count) {
    return dot(values, values, count);
}

/// 1/x, or 0 where x has all but underflowed.
inline Lanes inverse_or_zero(Lanes value) {
    return xsimd::select(value > Lanes(1e-290), 1.0 / value, Lanes(0.0));
}

}  // namespace bvsweep::BVSWEEP_PATH
