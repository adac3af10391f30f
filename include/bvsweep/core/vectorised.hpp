#pragma once

// Compiles a function twice, and picks the AVX2 copy where the processor has it. Outside the
// `lanes` folders no operations are fused or reordered, so both copies give the same bits.
#if defined(__x86_64__) && !defined(__clang__)
#define BVSWEEP_VECTORISED [[gnu::target_clones("avx2", "default"), gnu::flatten]]
#else
#define BVSWEEP_VECTORISED
#endif
