#pragma once

#include <utility>

#include "bvsweep/vector/lanes.hpp"

namespace bvsweep::BVSWEEP_PATH {

using Floats = xsimd::batch<float>;
using FloatsVector = std::vector<Floats>;

constexpr std::size_t float_lanes = Floats::size;

inline float* floats(Floats* lanes) {
    return reinterpret_cast<float*>(lanes);
}

/// Lane i takes the value of lane i XOR `Distance`. Compilers make one shuffle of this.
template <std::size_t Distance, std::size_t... Lane>
[[gnu::always_inline]] inline Floats exchange_lanes(Floats values,
                                                    std::index_sequence<Lane...> /*lanes*/) {
    const Floats::register_type raw = values;
    return Floats::register_type{raw[Lane ^ Distance]...};
}

/// Gives every lane the sum of its group of `Size` neighbouring lanes.
template <std::size_t Size>
[[gnu::always_inline]] inline Floats sum_groups(Floats values) {
    if constexpr (Size == 1) {
        return values;
    } else {
        return sum_groups<Size / 2>(
            values + exchange_lanes<Size / 2>(values, std::make_index_sequence<float_lanes>()));
    }
}

/// Calls `body(i)` for each i below a constant, unrolled so that arrays stay in registers.
template <std::size_t Count, class Body>
[[gnu::always_inline]] inline void unrolled(Body&& body) {
    BVSWEEP_UNROLL
    for (std::size_t i = 0; i < Count; ++i) {
        body(i);
    }
}

}  // namespace bvsweep::BVSWEEP_PATH
