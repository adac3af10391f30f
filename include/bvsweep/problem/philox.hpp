#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace bvsweep {

using PhiloxBlock = std::array<std::uint64_t, 4>;
using PhiloxKey = std::array<std::uint64_t, 2>;

constexpr std::size_t philox_rounds = 10;
constexpr std::array<std::uint64_t, 2> philox_factors{0xD2E7470EE14C6C93U, 0xCA5A826395121157U};

/// Takes a number in [1, 2) with 52 random bits k to (k + 1/2) / 2^52.
constexpr double open_unit_offset = 1 - 0x1p-53;

template <class Word>
struct Product {
    Word high;
    Word low;
};

inline Product<std::uint64_t> wide_product(std::uint64_t a, std::uint64_t b) {
    const __uint128_t product = __uint128_t{a} * b;
    return {static_cast<std::uint64_t>(product >> 64U), static_cast<std::uint64_t>(product)};
}

inline PhiloxKey next_key(PhiloxKey key) {
    return {key[0] + 0x9E3779B97F4A7C15U, key[1] + 0xBB67AE8584CAA73BU};
}

/// A word may be a vector of them.
template <class Word, class Multiply>
[[gnu::always_inline]] inline std::array<Word, 4> philox_round(const std::array<Word, 4>& block,
                                                               PhiloxKey key, Multiply times) {
    const Product<Word> first = times(block[0], philox_factors[0]);
    const Product<Word> second = times(block[2], philox_factors[1]);
    return {second.high ^ block[1] ^ key[0], second.low, first.high ^ block[3] ^ key[1], first.low};
}

/// Philox4x64-10, which turns a counter into 256 random bits. It is defined by Salmon, Moraes, Dror
/// and Shaw in "Parallel random numbers: as easy as 1, 2, 3" (2011).
inline PhiloxBlock philox(PhiloxBlock block, PhiloxKey key) {
#pragma GCC unroll 10
    for (std::size_t round = 0; round < philox_rounds; ++round) {
        block = philox_round(block, key, wide_product);
        key = next_key(key);
    }
    return block;
}

}  // namespace bvsweep
