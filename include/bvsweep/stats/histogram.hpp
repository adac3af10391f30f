#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "bvsweep/core/ranges.hpp"

namespace bvsweep {

/// Counts of non-negative values, kept from the lowest bin used to the highest. A bin is the top
/// bits of a double, and 64 bins an octave are at most 1.6% wide.
class Histogram {
public:
    /// With 2^`bits` bins an octave.
    explicit Histogram(unsigned bits = 6) : bits_(bits) {}

    void add(std::span<const double> values);
    void add(const Histogram& other);
    /// Starts to load the counts that adding these would touch.
    void prefetch(std::span<const double> values) const;

    /// Makes room for these bins as well.
    void widen(IndexRange bins);
    /// Adds a count of zeros and then one for each of `bins()`.
    void add_counts(std::span<const std::int64_t> counts);
    void append_counts(std::vector<std::int64_t>& counts) const;

    [[nodiscard]] IndexRange bins() const { return {first_, first_ + counts_.size()}; }
    [[nodiscard]] std::size_t total() const;
    /// Interpolated between order statistics, as NumPy does by default. NaN if empty.
    [[nodiscard]] double quantile(double probability) const;

    struct Bin {
        Interval span;
        double count;
    };
    /// The highest bins that are not empty, from the top, until they hold `count` values.
    [[nodiscard]] std::vector<Bin> top_bins(std::size_t count) const;

private:
    static constexpr std::size_t few = 64;

    void add_few(std::span<const double> values);
    void cover(std::size_t lowest, std::size_t highest);
    [[nodiscard]] double edge(std::size_t bin) const;
    [[nodiscard]] double order_statistic(std::size_t rank) const;

    unsigned bits_;
    std::size_t zeros_ = 0;
    std::size_t first_ = 0;
    std::vector<std::uint32_t> counts_;
};

}  // namespace bvsweep
