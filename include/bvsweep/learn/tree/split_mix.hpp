#pragma once

#include <cstdint>

namespace bvsweep {

/// The generator SplitMix64. Any seed starts a good stream at no cost, so each node has its own.
class SplitMix {
public:
    explicit SplitMix(std::uint64_t seed) : state_(seed) {}

    std::uint64_t next() {
        std::uint64_t bits = state_ += 0x9e3779b97f4a7c15;
        bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
        bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
        return bits ^ (bits >> 31);
    }

    /// Uniform on 0 to `count` − 1.
    std::uint32_t below(std::uint64_t count) {
        return static_cast<std::uint32_t>((static_cast<__uint128_t>(next()) * count) >> 64);
    }

private:
    std::uint64_t state_;
};

}  // namespace bvsweep
