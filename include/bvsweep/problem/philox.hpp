#pragma once

#include <array>
#include <cstdint>

namespace bvsweep {

using PhiloxBlock = std::array<std::uint64_t, 4>;
using PhiloxKey = std::array<std::uint64_t, 2>;

/// Philox4x64-10, which turns a counter into 256 random bits. It is defined by Salmon, Moraes, Dror
/// and Shaw in "Parallel random numbers: as easy as 1, 2, 3" (2011).
inline PhiloxBlock philox(PhiloxBlock block, PhiloxKey key) {
    using Product = __uint128_t;
    const auto high = [](Product product) { return static_cast<std::uint64_t>(product >> 64U); };
    const auto low = [](Product product) { return static_cast<std::uint64_t>(product); };
#pragma GCC unroll 10
    for (int round = 0; round < 10; ++round) {
        const Product first = Product{0xD2E7470EE14C6C93U} * block[0];
        const Product second = Product{0xCA5A826395121157U} * block[2];
        block = {high(second) ^ block[1] ^ key[0], low(second), high(first) ^ block[3] ^ key[1],
                 low(first)};
        key = {key[0] + 0x9E3779B97F4A7C15U, key[1] + 0xBB67AE8584CAA73BU};
    }
    return block;
}

}  // namespace bvsweep
