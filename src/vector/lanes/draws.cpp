#include "bvsweep/vector/draws.hpp"

#include "bvsweep/problem/philox.hpp"
#include "bvsweep/vector/elementary.hpp"

namespace bvsweep::BVSWEEP_PATH {
namespace {

#if defined(__AVX2__)

/// The products of the low halves.
LaneBits half_product(LaneBits a, std::uint64_t factor) {
    const LaneBits b = LaneBits{} + factor;
#if defined(__AVX512F__)
    return std::bit_cast<LaneBits>(
        _mm512_mul_epu32(std::bit_cast<__m512i>(a), std::bit_cast<__m512i>(b)));
#else
    return std::bit_cast<LaneBits>(
        _mm256_mul_epu32(std::bit_cast<__m256i>(a), std::bit_cast<__m256i>(b)));
#endif
}

Product<LaneBits> wide_products(LaneBits a, std::uint64_t factor) {
    constexpr std::uint64_t low_half = 0xFFFFFFFFU;
    const LaneBits upper = a >> 32U;
    const LaneBits lowest = half_product(a, factor & low_half);
    const LaneBits first = half_product(upper, factor & low_half) + (lowest >> 32U);
    const LaneBits second = half_product(a, factor >> 32U) + (first & low_half);
    return {half_product(upper, factor >> 32U) + (first >> 32U) + (second >> 32U),
            (second << 32U) | (lowest & low_half)};
}

/// The lanes differ in one word of the counter only, and the blocks in another. So the first two
/// rounds' products are shared, either by the lanes or by the blocks.
[[gnu::flatten]] void draw_uniforms(std::uint64_t seed, const PhiloxBlock& counter,
                                    std::size_t blocks, double* out) {
    std::array<PhiloxKey, philox_rounds> keys{{{seed, 0}}};
    for (std::size_t round = 1; round < philox_rounds; ++round) {
        keys[round] = next_key(keys[round - 1]);
    }
    LaneBits trials{};
    for (std::size_t lane = 0; lane < lane_count; ++lane) {
        trials[lane] = counter[1] + lane;
    }
    const auto fixed = wide_product(counter[2], philox_factors[1]);
    const auto by_lane = wide_products(trials ^ (fixed.high ^ keys[0][0]), philox_factors[0]);
    in_pieces<3>(0, blocks, [&]<std::size_t Width>(std::size_t first, Count<Width>) {
        std::array<std::array<LaneBits, 4>, Width> states;
        for_each_index<Width>([&](std::size_t c) {
            const auto one = wide_product(counter[0] + first + c, philox_factors[0]);
            const auto two = wide_product(one.high ^ counter[3] ^ keys[0][1], philox_factors[1]);
            states[c] = {LaneBits{} + (two.high ^ fixed.low ^ keys[1][0]), LaneBits{} + two.low,
                         by_lane.high ^ (one.low ^ keys[1][1]), by_lane.low};
        });
        _Pragma("GCC unroll 1") for (std::size_t round = 2; round < philox_rounds; ++round) {
            for_each_index<Width>([&](std::size_t c) {
                states[c] = philox_round(states[c], keys[round], wide_products);
            });
        }
        for_each_index<4 * Width>([&](std::size_t i) {
            const Lanes unit = lanes_of((states[i / 4][i % 4] >> 12U) | bits_of(Lanes(1.0)));
            (unit - open_unit_offset).store_unaligned(out + (4 * first + i) * lane_count);
        });
    });
}

#else
constexpr auto draw_uniforms = nullptr;  // two lanes of half products are slower than none
#endif

// In separate loops, whose steps are short enough for the processor to overlap several.
[[gnu::flatten]] void transform_to_normals(double* values, std::size_t pairs) {
    const auto for_each_pair = [&](auto body) {
        for (std::size_t pair = 0; pair < pairs; ++pair) {
            body(values + 2 * pair * lane_count, values + (2 * pair + 1) * lane_count);
        }
    };
    for_each_pair([](double* first, double* /*second*/) {
        (-2.0 * normal_logarithm(Lanes::load_unaligned(first))).store_unaligned(first);
    });
    for_each_pair([](double* first, double* second) {
        const Lanes radius = xsimd::sqrt(Lanes::load_unaligned(first));
        const auto [sine, cosine] =
            usual_sine_and_cosine(held(2 * std::numbers::pi * Lanes::load_unaligned(second)));
        (radius * cosine).store_unaligned(first);
        (radius * sine).store_unaligned(second);
    });
}

}  // namespace

LaneDraws lane_draws() {
    return {lane_count, draw_uniforms, transform_to_normals};
}

}  // namespace bvsweep::BVSWEEP_PATH
