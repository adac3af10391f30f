#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "bvsweep/core/ranges.hpp"

namespace bvsweep {

/// A matrix whose columns are aligned, and padded with zeros, for vectors of any width.
class Columns {
public:
    /// Sets every entry to zero.
    void assign(std::size_t rows, std::size_t count) {
        lines_per_column_ = divide_up(rows, line_size);
        lines_.assign(lines_per_column_ * count, {});
    }

    [[nodiscard]] std::size_t stride() const { return lines_per_column_ * line_size; }
    double* operator[](std::size_t column) {
        return reinterpret_cast<double*>(lines_.data()) + column * stride();
    }
    const double* operator[](std::size_t column) const {
        return reinterpret_cast<const double*>(lines_.data()) + column * stride();
    }

private:
    static constexpr std::size_t line_size = 8;
    struct alignas(64) Line {
        std::array<double, line_size> values;
    };

    std::size_t lines_per_column_ = 0;
    std::vector<Line> lines_;
};

}  // namespace bvsweep
