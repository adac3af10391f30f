#include <algorithm>

#include "bvsweep/vector/draws.hpp"
#include "bvsweep/vector/elementary.hpp"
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
    if (const std::size_t rest = count % lane_count; rest > 0) {
        body(
            [=](const double* in) {
                Lanes padded(1.0);
                std::copy_n(in + at, rest, doubles(&padded));
                return padded;
            },
            [=](Lanes result, double* out) { std::copy_n(doubles(&result), rest, out + at); });
    }
}

template <class Function>
ArrayMath::Function over_arrays(Function /*stateless*/) {
    return [](const double* in, double* out, std::size_t count) {
        for_each_vector(count, [=](auto load, auto store) { store(Function()(load(in)), out); });
    };
}

/// sin(x + Quarters π/2), so 1 gives the cosine.
template <int Quarters>
void array_wave(const double* in, double* out, std::size_t count) {
    const auto is_usual = [](Lanes x) { return xsimd::abs(x) < Lanes(largest_usual_angle); };
    auto all_usual = is_usual(Lanes(0.0));
    for_each_vector(
        count, [&](auto load, auto /*store*/) { all_usual = all_usual && is_usual(load(in)); });
    if (xsimd::all(all_usual)) {
        // The steps of two short loops overlap better than those of one long one.
        for_each_vector(
            count, [=](auto load, auto store) { store(principal_angle<Quarters>(load(in)), out); });
        for_each_vector(count,
                        [=](auto load, auto store) { store(principal_sine(load(out)), out); });
        return;
    }
    for_each_vector(count, [=](auto load, auto store) {
        const Lanes x = load(in);
        const Lanes far = Quarters == 0 ? xsimd::sin(x) : xsimd::cos(x);
        store(xsimd::select(is_usual(x), principal_sine(principal_angle<Quarters>(x)), far), out);
    });
}

void array_sincos(const double* in, double* sines, double* cosines, std::size_t count) {
    for_each_vector(count, [=](auto load, auto store) {
        const auto both = sine_and_cosine(load(in));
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
        const Lanes sine = held(load(in));
        const Lanes cosine = held(load(in + count));
        const Lanes by_sine = held(load(by));
        const Lanes by_cosine = held(load(by + count));
        store(sine * by_cosine + cosine * by_sine, out);
        store(cosine * by_cosine - sine * by_sine, out + count);
    });
}

}  // namespace

const ArrayMath& lane_math() {
    static const ArrayMath math{
        array_wave<0>,
        array_wave<1>,
        over_arrays(
            [](Lanes x) { return exponential(xsimd::select(x > Lanes(710.0), Lanes(710.0), x)); }),
        over_arrays([](Lanes x) { return logarithm(x); }),
        over_arrays([](Lanes x) { return xsimd::sqrt(x); }),
        array_sincos,
        array_bell,
        array_rotate,
        lane_draws()};
    return math;
}

}  // namespace bvsweep::BVSWEEP_PATH
