#include <algorithm>
#include <bit>
#include <cstdint>
#include <limits>
#include <numbers>

#include "bvsweep/vector/lanes.hpp"

namespace bvsweep::BVSWEEP_PATH {
namespace {

/// Calls `body(load, store)` for each vector of an array, a short last one padded with ones.
template <class Body>
[[gnu::flatten]] void for_each_vector(std::size_t count, Body body) {
    std::size_t at = 0;
    for (; at + lane_count <= count; at += lane_count) {
        body([at](const double* in) { return Lanes::load_unaligned(in + at); },
             [at](Lanes result, double* out) { result.store_unaligned(out + at); });
    }
    if (at < count) {
        body(
            [=](const double* in) {
                Lanes padded(1.0);
                std::copy(in + at, in + count, doubles(&padded));
                return padded;
            },
            [=](Lanes result, double* out) {
                std::copy_n(doubles(&result), count - at, out + at);
            });
    }
}

/// The main cost of a Gaussian basis, and slow in xsimd without AVX-512 DQ.
/// With x = k ln 2 + r ≤ 710, Taylor's series gives e^r to 4e-18. Results below 1e-307 become 0.
Lanes exponential(Lanes x) {
    constexpr double rounder = 0x1.8p52 + 1022;  // leaves the exponent of 2^k/2 in the low bits
    const Lanes shifted = xsimd::fma(x, Lanes(std::numbers::log2e), Lanes(rounder));
    const Lanes k = shifted - rounder;
    const Lanes r = x - k * 0x1.62e42feep-1 - k * 0x1.a39ef35793c76p-33;  // ln 2, in two parts
    const Lanes square = r * r;
    // The odd and even terms from r² on, as two chains.
    Lanes odd(1.0 / 6227020800);
    Lanes even(1.0 / 479001600);
    for (const double factorial : {39916800.0, 362880.0, 5040.0, 120.0, 6.0}) {
        odd = xsimd::fma(odd, square, Lanes(1 / factorial));
    }
    for (const double factorial : {3628800.0, 40320.0, 720.0, 24.0, 2.0}) {
        even = xsimd::fma(even, square, Lanes(1 / factorial));
    }
    const Lanes series = xsimd::fma(xsimd::fma(odd, r, even), square, r) + 1.0;
    using Bits [[gnu::vector_size(sizeof(Lanes))]] = std::uint64_t;
    const auto power = std::bit_cast<Lanes>(std::bit_cast<Bits>(shifted) << 52U);
    return xsimd::select(x < Lanes(-707.5), Lanes(0.0), (series + series) * power);
}

/// xsimd takes a subnormal number for a normal one, so those are scaled up first.
Lanes logarithm(Lanes x) {
    const auto subnormal = x < Lanes(std::numeric_limits<double>::min());
    return xsimd::log(xsimd::select(subnormal, x * 0x1p54, x)) -
           xsimd::select(subnormal, Lanes(54 * std::numbers::ln2), Lanes(0.0));
}

template <class Function>
ArrayMath::Function over_arrays(Function /*stateless*/) {
    return [](const double* in, double* out, std::size_t count) {
        for_each_vector(count, [=](auto load, auto store) { store(Function()(load(in)), out); });
    };
}

void array_sincos(const double* in, double* sines, double* cosines, std::size_t count) {
    for_each_vector(count, [=](auto load, auto store) {
        const auto both = xsimd::sincos(load(in));
        store(both.first, sines);
        store(both.second, cosines);
    });
}

void array_bell(const double* in, double centre, double rate, double* out, std::size_t count) {
    for_each_vector(count, [=](auto load, auto store) {
        const Lanes distance = load(in) - centre;
        store(exponential(rate * distance * distance), out);
    });
}

void array_rotate(const double* in, const double* by, double* out, std::size_t count) {
    for_each_vector(count, [=](auto load, auto store) {
        const Lanes sine = load(in) * load(by + count) + load(in + count) * load(by);
        store(load(in + count) * load(by + count) - load(in) * load(by), out + count);
        store(sine, out);
    });
}

}  // namespace

const ArrayMath& lane_math() {
    static const ArrayMath math{
        over_arrays([](Lanes x) { return xsimd::sin(x); }),
        over_arrays([](Lanes x) { return xsimd::cos(x); }),
        over_arrays(
            [](Lanes x) { return exponential(xsimd::select(x > Lanes(710.0), Lanes(710.0), x)); }),
        over_arrays([](Lanes x) { return logarithm(x); }),
        over_arrays([](Lanes x) { return xsimd::sqrt(x); }),
        array_sincos,
        array_bell,
        array_rotate};
    return math;
}

}  // namespace bvsweep::BVSWEEP_PATH
