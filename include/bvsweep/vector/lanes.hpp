#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <limits>
#include <type_traits>
#include <utility>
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

/// A block that is not square can hold this many.
constexpr std::size_t most_sums = lane_count >= 8 ? 24 : 12;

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

/// A size as a type. GCC unrolls a loop only if it is told the bound as a template parameter.
template <std::size_t Size>
using Count = std::integral_constant<std::size_t, Size>;

/// Calls `body(Count<i>)` for each i below `Size`: for the outer loops that GCC will not unroll.
template <std::size_t Size, class Body>
[[gnu::always_inline]] inline void for_each_index(Body&& body) {
    [&]<std::size_t... Index>(std::index_sequence<Index...>) {
        (body(Count<Index>()), ...);
    }
    (std::make_index_sequence<Size>());
}

/// Calls `body` with `value`, from 1 to `Most`, as a compile-time constant.
template <std::size_t Most, class Body>
[[gnu::always_inline]] inline void with_constant(std::size_t value, Body&& body) {
    if (Most == 1 || value >= Most) {
        body(Count<Most>());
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

/// Keeps a value that is used several times in a register. GCC would load it again for each use,
/// and loads are scarcer than multiply-adds.
[[gnu::always_inline]] inline Lanes held(Lanes value) {
#if defined(__AVX__)
    Lanes::register_type bits = value;
    asm("" : "+v"(bits));
    return bits;
#else
    return value;
#endif
}

enum class Sign { plus, minus };

/// The inner loop of every solver: sums[r][c] ± Σ left(i, r) right(i, c), for i below `count`.
template <Sign Direction, std::size_t Rows, std::size_t Columns, class Left, class Right>
[[gnu::always_inline]] inline void accumulate(Block<Rows, Columns>& sums, std::size_t count,
                                              Left left, Right right) {
    // The shorter side of the block stays in registers, and the longer one passes through.
    constexpr bool keeps_rights = Columns <= Rows;
    constexpr std::size_t shorter = std::min(Rows, Columns);
    constexpr std::size_t longer = std::max(Rows, Columns);
    for (std::size_t i = 0; i < count; ++i) {
        std::array<Lanes, shorter> kept;
        BVSWEEP_UNROLL
        for (std::size_t s = 0; s < shorter; ++s) {
            kept[s] = held(keeps_rights ? right(i, s) : left(i, s));
        }
        BVSWEEP_UNROLL
        for (std::size_t l = 0; l < longer; ++l) {
            const Lanes passing = held(keeps_rights ? left(i, l) : right(i, l));
            BVSWEEP_UNROLL
            for (std::size_t s = 0; s < shorter; ++s) {
                Lanes& sum = keeps_rights ? sums[l][s] : sums[s][l];
                sum = Direction == Sign::plus ? xsimd::fma(passing, kept[s], sum)
                                              : minus_product(passing, kept[s], sum);
            }
        }
    }
}

/// Folds `step(i, sum)` over the indices below `count`, in four chains that do not wait for each
/// other, and adds those up.
template <class Step>
[[gnu::always_inline]] inline Lanes sum_in_chains(std::size_t count, Step step) {
    auto sums = make_block<1, 4>(zero_entry)[0];
    std::size_t i = 0;
    for (; i + 4 <= count; i += 4) {
        for_each_index<4>([&](std::size_t c) { sums[c] = step(i + c, sums[c]); });
    }
    for (; i < count; ++i) {
        sums[0] = step(i, sums[0]);
    }
    return (sums[1] + sums[2]) + (sums[3] + sums[0]);
}

inline Lanes dot(const Lanes* a, const Lanes* b, std::size_t count) {
    return sum_in_chains(count,
                         [=](std::size_t i, Lanes sum) { return xsimd::fma(a[i], b[i], sum); });
}

/// Σ (value − the first value), which is exactly zero for equal values.
inline Lanes sum_from_first(const Lanes* values, std::size_t count) {
    return sum_in_chains(count,
                         [=](std::size_t i, Lanes sum) { return sum + (values[i] - values[0]); });
}

inline Lanes sum_of_squares(const Lanes* values, std::size_t count) {
    return dot(values, values, count);
}

/// 1/x, or 0 where x has all but underflowed.
inline Lanes inverse_or_zero(Lanes value) {
    return xsimd::select(value > Lanes(1e-290), 1.0 / value, Lanes(0.0));
}

}  // namespace bvsweep::BVSWEEP_PATH
