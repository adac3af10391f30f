#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "bvsweep/core/ranges.hpp"

namespace bvsweep {

/// Doubles in the widest vector. Columns are padded to a multiple of it.
constexpr std::size_t line_size = 8;

/// Some of the columns of a `Columns`, or their lower parts.
template <class Number>
struct ColumnSpan {
    Number* values = nullptr;
    std::size_t rows = 0;
    std::size_t count = 0;
    std::size_t stride = 0;

    Number* operator[](std::size_t column) const { return values + column * stride; }
    [[nodiscard]] ColumnSpan columns(std::size_t first, std::size_t size) const {
        return {(*this)[first], rows, size, stride};
    }
    /// `row` is a multiple of `line_size`.
    [[nodiscard]] ColumnSpan from_row(std::size_t row) const {
        return {values + row, rows - row, count, stride};
    }
    // NOLINTNEXTLINE(*-explicit-*): as a pointer converts
    operator ColumnSpan<const Number>() const { return {values, rows, count, stride}; }
};

using MatrixView = ColumnSpan<const double>;
using MatrixRef = ColumnSpan<double>;

/// A matrix whose columns are aligned, and padded with zeros, for vectors of any width.
class Columns {
public:
    /// Sets every entry to zero.
    void assign(std::size_t rows, std::size_t count) {
        lines_.clear();
        reshape(rows, count);
    }

    /// For a caller that fills every row: only the padding is sure to be zero.
    void reshape(std::size_t rows, std::size_t count) {
        rows_ = rows;
        count_ = count;
        lines_per_column_ = divide_up(rows, line_size);
        lines_.resize(lines_per_column_ * count);
        for (std::size_t column = 1; rows < stride() && column <= count; ++column) {
            lines_[column * lines_per_column_ - 1] = {};
        }
    }

    [[nodiscard]] std::size_t stride() const { return lines_per_column_ * line_size; }
    double* operator[](std::size_t column) {
        return reinterpret_cast<double*>(lines_.data()) + column * stride();
    }
    const double* operator[](std::size_t column) const {
        return reinterpret_cast<const double*>(lines_.data()) + column * stride();
    }
    MatrixRef all() { return {(*this)[0], rows_, count_, stride()}; }
    [[nodiscard]] MatrixView all() const { return {(*this)[0], rows_, count_, stride()}; }
    /// With the padding.
    std::span<double> entries() { return {(*this)[0], lines_.size() * line_size}; }

private:
    struct alignas(64) Line {
        std::array<double, line_size> values;
    };

    std::size_t rows_ = 0;
    std::size_t count_ = 0;
    std::size_t lines_per_column_ = 0;
    std::vector<Line> lines_;
};

}  // namespace bvsweep
