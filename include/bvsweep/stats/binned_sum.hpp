#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>

#include "bvsweep/stats/double_double.hpp"

/// Sums whose bits do not depend on the order of their terms, after Demmel and Nguyen.
///
/// The binary places are cut into bins of 36. A term is split at the bin edges into integers, and
/// each bin is summed in a 64-bit word. A row of sums keeps the top few bins that its largest term
/// reaches. How a term splits does not depend on which those are, so dropping a low bin late gives
/// the same words as never having kept it. A word has room for 2^28 terms.
namespace bvsweep::binned {

constexpr int bin_bits = 36;
constexpr std::int32_t unit_bin = 28;  ///< the bin that starts at 2^0; an empty row has top 0
constexpr std::int32_t overflowed = 127;

/// Where a row lies in a cell's storage. Its words are `[bin, from the top][component]`.
struct Row {
    std::size_t top;
    std::size_t word;
    std::size_t width;
    std::size_t bins;
};

/// Moves a row up to a higher top, dropping its lowest bins.
void raise(const Row& row, std::int32_t* tops, std::int64_t* words, std::int32_t top);

/// Infinite if any term was not finite.
DoubleDouble value(const Row& row, const std::int32_t* tops, const std::int64_t* words,
                   std::size_t component = 0);

/// The biased exponent, whose maximum vectorises where that of doubles does not.
inline std::int32_t exponent_of(double term) {
    return static_cast<std::int32_t>(std::bit_cast<std::uint64_t>(term) << 1U >> 53U);
}

/// The top that a term needs: it must stay below half of the next bin's unit.
inline std::int32_t top_for(std::int32_t biased_exponent) {
    const int exponent = biased_exponent - 1022;  // the term is below 2^exponent
    return exponent > 1000 ? overflowed : std::max(0, exponent + unit_bin * bin_bits) / bin_bits;
}

/// Takes terms to the units of bin `top`.
inline double scale_for(std::int32_t top) {
    return std::bit_cast<double>(static_cast<std::uint64_t>(1023 - bin_bits * (top - unit_bin))
                                 << 52U);
}

/// Returns the integer nearest to `rest`, and leaves the remainder in the units of the next bin.
inline std::int64_t split_off(double& rest) {
    constexpr double rounder = 0x1.8p52;  // adding it leaves the nearest integer in the low bits
    const double shifted = rest + rounder;
    rest = (rest - (shifted - rounder)) * 0x1p36;
    return std::bit_cast<std::int64_t>(shifted) - std::bit_cast<std::int64_t>(rounder);
}

/// Adds one term to each component of a row of `Bins` bins, or to some from `first` on.
template <std::size_t Bins>
void add(const Row& row, std::int32_t* tops, std::int64_t* words, std::span<const double> terms,
         std::size_t first = 0) {
    std::int32_t largest = 0;
    for (const double term : terms) {
        largest = std::max(largest, exponent_of(term));
    }
    if (const std::int32_t needed = top_for(largest); needed > tops[row.top]) {
        raise(row, tops, words, needed);
    }
    if (tops[row.top] == overflowed) {
        return;
    }
    const double scale = scale_for(tops[row.top]);
    std::int64_t* const sums = words + row.word + first;
    const std::size_t width = row.width;
    for (std::size_t i = 0; i < terms.size(); ++i) {
        double rest = terms[i] * scale;
        for (std::size_t bin = 0; bin < Bins; ++bin) {
            sums[bin * width + i] += split_off(rest);
        }
    }
}

}  // namespace bvsweep::binned
