#pragma once

#include "bvsweep/learn/network/trainer.hpp"
#include "bvsweep/vector/floats.hpp"

// An activation h = φ(z) has two functions. `apply` turns several z into h, stage by stage, so that
// their long chains of operations overlap. `times_slope` gives r φ′(z) from r, h and r h.
namespace bvsweep::BVSWEEP_PATH {

struct TanhUnit {
    /// z P(z²) / Q(z²), fitted for the least relative error on |z| ≤ 8. With rounding, it is within
    /// 5e-7 of tanh. Further out it is exactly ±1, as Adam would magnify any slope that was left.
    template <std::size_t Count>
    [[gnu::always_inline]] static void apply(std::array<Floats, Count>& z) {
        std::array<Floats, Count> square;
        std::array<Floats, Count> p;
        std::array<Floats, Count> q;
        const auto horner = [&](std::array<Floats, Count>& sums, float coefficient) {
            unrolled<Count>([&](std::size_t i) { sums[i] = sums[i] * square[i] + coefficient; });
        };
        unrolled<Count>([&](std::size_t i) {
            square[i] = xsimd::min(z[i] * z[i], Floats(tanh_flat_past * tanh_flat_past));
        });
        unrolled<Count>([&](std::size_t i) { q[i] = square[i] + 970.510681F; });
        unrolled<Count>([&](std::size_t i) { p[i] = square[i] * 46.4719009F + 11999.8721F; });
        horner(q, 96842.1719F);
        horner(p, 525601.5F);
        horner(q, 1881043.5F);
        horner(p, 4066339.75F);
        horner(q, 4066340.25F);
        unrolled<Count>([&](std::size_t i) { z[i] = z[i] * p[i] / q[i]; });
        unrolled<Count>([&](std::size_t i) {
            z[i] = xsimd::max(xsimd::min(z[i], Floats(1.0F)), Floats(-1.0F));
        });
    }

    static Floats times_slope(Floats r, Floats h, Floats rh) { return r - rh * h; }
};

struct ReluUnit {
    template <std::size_t Count>
    [[gnu::always_inline]] static void apply(std::array<Floats, Count>& z) {
        unrolled<Count>([&](std::size_t i) { z[i] = xsimd::max(z[i], Floats(0.0F)); });
    }

    static Floats times_slope(Floats r, Floats h, Floats /*rh*/) {
        return xsimd::select(h > Floats(0.0F), r, Floats(0.0F));
    }
};

}  // namespace bvsweep::BVSWEEP_PATH
