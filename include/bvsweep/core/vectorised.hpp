#pragma once

#include <array>
#include <cstddef>
#include <numeric>

// Compiles a function twice, and picks the AVX2 copy where the processor has it. Outside the
// `lanes` folders no operations are fused or reordered, so both copies give the same bits.
#if defined(__x86_64__) && !defined(__clang__)
#define BVSWEEP_VECTORISED [[gnu::target_clones("avx2", "default"), gnu::flatten]]
#else
#define BVSWEEP_VECTORISED
#endif

namespace bvsweep {

/// Four neighbouring doubles as one vector, for loops that the compiler vectorises badly.
using Four = double __attribute__((vector_size(32), aligned(8), may_alias));

/// Σ term(i) for i below `count`, in an order that vectorises.
template <class Term>
double sum_of_terms(std::size_t count, Term term) {
    constexpr std::size_t width = 16;  // running sums, which the compiler keeps in vectors
    std::array<double, width> sums{};
    std::size_t at = 0;
    for (; at + width <= count; at += width) {
        _Pragma("GCC unroll 1") for (std::size_t i = 0; i < width; ++i) {
            sums[i] += term(at + i);
        }
    }
    double sum = at > 0 ? std::accumulate(sums.begin(), sums.end(), 0.0) : 0;
    for (; at < count; ++at) {
        sum += term(at);
    }
    return sum;
}

}  // namespace bvsweep
