#pragma once

#include <bit>
#include <cstdint>
#include <numbers>
#include <utility>

#include "bvsweep/vector/lanes.hpp"

// The elementary functions that drawing a training set spends its time in. Each is short for usual
// arguments, and leaves the others to xsimd. A lane's result never depends on its neighbours.
namespace bvsweep::BVSWEEP_PATH {

using LaneBits [[gnu::vector_size(sizeof(Lanes))]] = std::uint64_t;

inline LaneBits bits_of(Lanes lanes) {
    return std::bit_cast<LaneBits>(static_cast<Lanes::register_type>(lanes));
}

inline Lanes lanes_of(LaneBits bits) {
    return std::bit_cast<Lanes::register_type>(bits);
}

/// Adding this leaves the nearest integer in the low bits.
constexpr double rounder = 0x1.8p52;

constexpr double inverse_factorial(std::size_t n) {
    double product = 1;
    for (std::size_t factor = 2; factor <= n; ++factor) {
        product *= static_cast<double>(factor);
    }
    return 1 / product;
}

/// Σ coefficient(i) zⁱ for i below `Terms`, with the odd and the even terms as two chains.
template <std::size_t Terms, class Coefficient>
[[gnu::always_inline]] inline Lanes power_series(Lanes z, Coefficient /*stateless*/) {
    const Lanes square = z * z;
    std::array<Lanes, 2> chains;
    for_each_index<Terms>([&]<std::size_t Done>(Count<Done>) {
        constexpr std::size_t i = Terms - 1 - Done;
        constexpr double coefficient = Coefficient()(i);
        chains[i % 2] =
            Done < 2 ? Lanes(coefficient) : xsimd::fma(chains[i % 2], square, Lanes(coefficient));
    });
    return xsimd::fma(chains[1], z, chains[0]);
}

/// With x = k ln 2 + r ≤ 710, Taylor's series gives e^r to 4e-18. Results below 1e-307 become 0.
inline Lanes exponential(Lanes x) {
    constexpr double biased = rounder + 1022;  // leaves the exponent of 2^k/2 in the low bits
    const Lanes shifted = xsimd::fma(x, Lanes(std::numbers::log2e), Lanes(biased));
    const Lanes k = shifted - biased;
    const Lanes r = x - k * 0x1.62e42feep-1 - k * 0x1.a39ef35793c76p-33;  // ln 2, in two parts
    const Lanes rest = power_series<12>(r, [](std::size_t i) { return inverse_factorial(i + 2); });
    const Lanes series = xsimd::fma(rest, r * r, r) + 1.0;
    const Lanes power = lanes_of(bits_of(shifted) << 52U);
    return xsimd::select(x < Lanes(-707.5), Lanes(0.0), (series + series) * power);
}

/// For a positive normal number. With x = 2^k (1 + f) and s = f/(2 + f), log(1 + f) = 2 atanh s.
inline Lanes normal_logarithm(Lanes x) {
    constexpr auto least = std::bit_cast<std::uint64_t>(std::numbers::sqrt2 / 2);
    constexpr auto one = std::bit_cast<std::uint64_t>(1.0);
    const LaneBits exponent = (bits_of(x) + (one - least)) >> 52U;
    const Lanes k = lanes_of(exponent + std::bit_cast<std::uint64_t>(rounder)) - (rounder + 1023);
    const Lanes f = lanes_of(bits_of(x) - (exponent << 52U) + one) - 1.0;
    const Lanes s = f / (2.0 + f);
    const Lanes z = s * s;
    const Lanes rest =
        power_series<10>(z, [](std::size_t i) { return 2 / static_cast<double>(2 * i + 3); });
    // 2s = f − s f, in which the rounding of s hardly counts.
    const Lanes small = minus_product(s, minus_product(z, rest, f), k * 0x1.a39ef35793c76p-33);
    return xsimd::fma(k, Lanes(0x1.62e42feep-1), f + small);
}

inline Lanes logarithm(Lanes x) {
    const auto tiny = x < Lanes(std::numeric_limits<double>::min());
    const auto usual = !tiny && x < Lanes(HUGE_VAL);
    if (xsimd::all(usual)) [[likely]] {
        return normal_logarithm(x);
    }
    // xsimd takes a subnormal number for a normal one, so those are scaled up first.
    const Lanes unusual = xsimd::log(x * 0x1p54) - 54 * std::numbers::ln2;
    return xsimd::select(usual, normal_logarithm(x), unusual);
}

/// Up to here the products in `less_quarter_turns` are exact.
constexpr double largest_usual_angle = 1e6;

/// x − k π/2 for a whole k, with π/2 in three parts.
inline Lanes less_quarter_turns(Lanes x, Lanes k) {
    return x - k * 0x1.921fb544p+0 - k * 0x1.0b4611a6p-34 - k * 0x1.3198a2e037073p-69;
}

/// Ten terms reach rounding error at π/2, and eight at π/4.
template <std::size_t Terms>
Lanes sine_series(Lanes r) {
    const Lanes z = r * r;
    const Lanes rest = power_series<Terms>(
        z, [](std::size_t i) { return (i % 2 == 0 ? -1 : 1) * inverse_factorial(2 * i + 3); });
    return xsimd::fma(rest, r * z, r);
}

/// Negates the lanes whose lowest bit of `odd` is set.
inline Lanes negate_if(LaneBits odd, Lanes value) {
    return lanes_of(bits_of(value) ^ (odd << 63U));
}

/// The angle within ±π/2 whose sine is sin(x + Quarters π/2), below `largest_usual_angle`.
template <int Quarters>
Lanes principal_angle(Lanes x) {
    const Lanes shifted =
        xsimd::fma(x, Lanes(std::numbers::inv_pi), Lanes(Quarters / 2.0)) + rounder;
    const Lanes quarter_turns = xsimd::fms(shifted - rounder, Lanes(2.0), Lanes(double{Quarters}));
    return negate_if(bits_of(shifted), less_quarter_turns(x, quarter_turns));
}

/// Rounding could pass 1, where asin(sin(x)) or sqrt(1 − sin(x)^2) would fail.
inline Lanes principal_sine(Lanes angle) {
    return xsimd::max(Lanes(-1.0), xsimd::min(Lanes(1.0), sine_series<10>(angle)));
}

/// Below `largest_usual_angle`.
inline std::pair<Lanes, Lanes> usual_sine_and_cosine(Lanes x) {
    const Lanes shifted = xsimd::fma(x, Lanes(2 * std::numbers::inv_pi), Lanes(rounder));
    const Lanes r = less_quarter_turns(x, shifted - rounder);
    const Lanes z = r * r;
    const Lanes rest = power_series<8>(
        z, [](std::size_t i) { return (i % 2 == 0 ? -1 : 1) * inverse_factorial(2 * i + 2); });
    const LaneBits sine = bits_of(sine_series<8>(r));
    const LaneBits cosine = bits_of(xsimd::fma(rest, z, Lanes(1.0)));
    const LaneBits quarters = bits_of(shifted);
    const LaneBits swap = (sine ^ cosine) & -(quarters & 1U);
    return {negate_if(quarters >> 1U, lanes_of(sine ^ swap)),
            negate_if((quarters + 1U) >> 1U, lanes_of(cosine ^ swap))};
}

inline std::pair<Lanes, Lanes> sine_and_cosine(Lanes x) {
    const auto [sine, cosine] = usual_sine_and_cosine(x);
    const auto usual = xsimd::abs(x) < Lanes(largest_usual_angle);
    if (xsimd::all(usual)) [[likely]] {
        return {sine, cosine};
    }
    const auto far = xsimd::sincos(x);
    return {xsimd::select(usual, sine, far.first), xsimd::select(usual, cosine, far.second)};
}

}  // namespace bvsweep::BVSWEEP_PATH
