#include "bvsweep/stats/histogram.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <numeric>

namespace bvsweep {
double Histogram::edge(std::size_t bin) const {
    return std::bit_cast<double>(std::min(bin, std::size_t{0x7FF} << bits_) << (52 - bits_));
}

void Histogram::add(std::span<const double> values) {
    const unsigned dropped_bits = 52 - bits_;
    const std::size_t octave = std::size_t{1} << bits_;
    const std::size_t infinite_bin = std::size_t{0x7FF} << bits_;
    std::size_t first = first_;
    std::size_t size = counts_.size();
    std::uint32_t* counts = counts_.data();
    for (const double value : values) {
        // NaN counts as infinite.
        const std::size_t bin = std::min<std::size_t>(
            std::bit_cast<std::uint64_t>(value) >> dropped_bits, infinite_bin);
        if (bin - first >= size) {
            if (bin == 0) {
                ++zeros_;
                continue;
            }
            // Whole octaves, so that the storage seldom moves.
            widen({std::max<std::size_t>(1, bin / octave * octave), (bin / octave + 1) * octave});
            first = first_;
            size = counts_.size();
            counts = counts_.data();
        }
        ++counts[bin - first];
    }
}

void Histogram::add(const Histogram& other) {
    widen(other.bins());
    zeros_ += other.zeros_;
    for (std::size_t i = 0; i < other.counts_.size(); ++i) {
        counts_[other.first_ + i - first_] += other.counts_[i];
    }
}

void Histogram::prefetch(std::span<const double> values) const {
    const unsigned dropped_bits = 52 - bits_;
    // Half of a block's values touch most of the lines that all of them do.
    for (std::size_t i = 0; i < std::min<std::size_t>(values.size(), 64); i += 2) {
        const std::size_t place =
            (std::bit_cast<std::uint64_t>(values[i]) >> dropped_bits) - first_;
        if (place < counts_.size()) {
            __builtin_prefetch(&counts_[place], 1);
        }
    }
}

void Histogram::widen(IndexRange bins) {
    if (bins.size() == 0) {
        return;
    }
    if (counts_.empty()) {
        first_ = bins.begin;
    } else if (bins.begin < first_) {
        counts_.insert(counts_.begin(), first_ - bins.begin, 0);
        first_ = bins.begin;
    }
    counts_.resize(std::max(first_ + counts_.size(), bins.end) - first_);
}

void Histogram::add_counts(std::span<const std::int64_t> counts) {
    zeros_ += static_cast<std::size_t>(counts[0]);
    for (std::size_t i = 0; i < counts_.size(); ++i) {
        counts_[i] += static_cast<std::uint32_t>(counts[i + 1]);
    }
}

void Histogram::append_counts(std::vector<std::int64_t>& counts) const {
    counts.push_back(static_cast<std::int64_t>(zeros_));
    counts.insert(counts.end(), counts_.begin(), counts_.end());
}

std::size_t Histogram::total() const {
    return std::accumulate(counts_.begin(), counts_.end(), zeros_);
}

double Histogram::order_statistic(std::size_t rank) const {
    if (rank < zeros_) {
        return 0;
    }
    rank -= zeros_;
    std::size_t i = 0;
    for (; rank >= counts_[i]; ++i) {
        rank -= counts_[i];
    }
    const Interval bin{edge(first_ + i), edge(first_ + i + 1)};
    const double share = (static_cast<double>(rank) + 0.5) / counts_[i];
    return std::isinf(bin.low) ? bin.low : bin.low + share * bin.width();
}

double Histogram::quantile(double probability) const {
    const std::size_t count = total();
    if (count == 0) {
        return std::numeric_limits<double>::quiet_NaN();
    }
    const double position = probability * static_cast<double>(count - 1);
    const auto rank = static_cast<std::size_t>(position);
    const double share = position - static_cast<double>(rank);
    const double below = order_statistic(rank);
    return share == 0 ? below : (1 - share) * below + share * order_statistic(rank + 1);
}

std::vector<Histogram::Bin> Histogram::top_bins(std::size_t count) const {
    std::vector<Bin> top;
    for (std::size_t i = counts_.size(), held = 0; i-- > 0 && held < count;) {
        if (counts_[i] > 0) {
            top.push_back(
                {{edge(first_ + i), edge(first_ + i + 1)}, static_cast<double>(counts_[i])});
            held += counts_[i];
        }
    }
    return top;
}

}  // namespace bvsweep
