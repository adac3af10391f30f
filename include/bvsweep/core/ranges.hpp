#pragma once

#include <cstddef>

namespace bvsweep {

/// The indices from `begin` up to, but not including, `end`.
struct IndexRange {
    std::size_t begin = 0;
    std::size_t end = 0;

    [[nodiscard]] std::size_t size() const { return end - begin; }
};

struct Interval {
    double low = 0;
    double high = 0;

    [[nodiscard]] double width() const { return high - low; }
    [[nodiscard]] double middle() const { return low + width() / 2; }

    /// Point `index` of `count` even steps, ends included.
    [[nodiscard]] double step(std::size_t index, std::size_t count) const {
        if (index == 0) {
            return low;
        }
        if (index + 1 == count) {
            return high;
        }
        return low + width() / static_cast<double>(count - 1) * static_cast<double>(index);
    }
};

constexpr double as_double(std::size_t count) {
    return static_cast<double>(count);
}

constexpr std::size_t divide_up(std::size_t value, std::size_t divisor) {
    return (value + divisor - 1) / divisor;
}

}  // namespace bvsweep
