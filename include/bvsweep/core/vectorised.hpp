#pragma once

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

}  // namespace bvsweep
