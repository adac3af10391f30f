#include "bvsweep/learn/network/denormals.hpp"

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

namespace bvsweep {
namespace {

#if defined(__x86_64__)
constexpr std::uint64_t flushing = 0x8040;  // of results and of operands

std::uint64_t float_mode() {
    return _mm_getcsr();
}
void set_float_mode(std::uint64_t mode) {
    _mm_setcsr(static_cast<unsigned>(mode));
}
#elif defined(__aarch64__)
constexpr std::uint64_t flushing = 1U << 24U;

std::uint64_t float_mode() {
    std::uint64_t mode = 0;
    asm volatile("mrs %0, fpcr" : "=r"(mode));
    return mode;
}
void set_float_mode(std::uint64_t mode) {
    asm volatile("msr fpcr, %0" : : "r"(mode));
}
#else
constexpr std::uint64_t flushing = 0;

std::uint64_t float_mode() {
    return 0;
}
void set_float_mode(std::uint64_t /*mode*/) {}
#endif

}  // namespace

FlushedDenormals::FlushedDenormals() : outer_mode_(float_mode()) {
    set_float_mode(outer_mode_ | flushing);
}

FlushedDenormals::~FlushedDenormals() {
    set_float_mode(outer_mode_);
}

void FlushedDenormals::call_outside(const Poll& poll) const {
    set_float_mode(outer_mode_);
    poll();
    set_float_mode(outer_mode_ | flushing);
}

}  // namespace bvsweep
