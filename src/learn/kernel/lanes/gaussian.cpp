#include "bvsweep/learn/kernel/gaussian.hpp"

#include "bvsweep/vector/elementary.hpp"

namespace bvsweep::BVSWEEP_PATH {

// Distances come from differences, since |a|² + |b|² − 2a·b cancels for a narrow kernel.
void gaussian_kernel(MatrixView points, MatrixView centres, double rate, MatrixRef out) {
    in_pieces<8>(0, centres.rows, [&](std::size_t first, auto size) {
        constexpr std::size_t count = size;
        for (std::size_t i = 0; i < points.rows; i += lane_count) {
            auto sums = make_block<1, count>(zero_entry)[0];
            for (std::size_t input = 0; input < points.count; ++input) {
                const Lanes own = Lanes::load_aligned(points[input] + i);
                BVSWEEP_UNROLL
                for (std::size_t c = 0; c < count; ++c) {
                    const Lanes gap = own - centres[input][first + c];
                    sums[c] = xsimd::fma(gap, gap, sums[c]);
                }
            }
            BVSWEEP_UNROLL
            for (std::size_t c = 0; c < count; ++c) {
                (sums[c] * rate).store_aligned(out[first + c] + i);
            }
        }
    });
    // Products of what is left out would be subnormal, and slow.
    const Lanes negligible(-200.0);
    for (std::size_t j = 0; j < centres.rows; ++j) {
        for (std::size_t i = 0; i < points.rows; i += lane_count) {
            const Lanes exponent = Lanes::load_aligned(out[j] + i);
            xsimd::select(exponent > negligible, exponential(xsimd::max(exponent, negligible)),
                          Lanes(0.0))
                .store_aligned(out[j] + i);
        }
    }
}

}  // namespace bvsweep::BVSWEEP_PATH
