#include "bvsweep/stats/histogram.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <numeric>

#include "bvsweep/core/prefetch.hpp"
#include "bvsweep/core/vectorised.hpp"

namespace bvsweep {
double Histogram::edge(std::size_t bin) const {
    return std::bit_cast<double>(std::min(bin, std::size_t{0x7FF} << bits_) << (52 - bits_));
}

/// By whole octaves, so that the storage seldom moves.
inline void Histogram::cover(std::size_t lowest, std::size_t highest) {
    if (lowest < first_ || highest >= first_ + counts_.size()) {
        widen({std::max<std::size_t>(1, lowest >> bits_ << bits_), ((highest >> bits_) + 1)
                                                                       << bits_});
    }
}

// The bins are found in one loop and counted in another, so that the first is vectorised and the
// second never waits for a branch.
BVSWEEP_VECTORISED void Histogram::add_few(std::span<const double> values) {
    const unsigned dropped_bits = 20 - bits_;
    const std::uint32_t infinite_bin = 0x7FFU << bits_;
    std::array<std::uint32_t, few> found;  // NOLINT(*-member-init): it is written before it is read
    const std::span bins(found.data(), values.size());
    std::uint32_t lowest = infinite_bin;
    std::uint32_t highest = 0;
    for (std::size_t i = 0; i < bins.size(); ++i) {
        const auto top = static_cast<std::uint32_t>(std::bit_cast<std::uint64_t>(values[i]) >> 32U);
        const std::uint32_t bin = std::min(top >> dropped_bits, infinite_bin);  // NaN is infinite
        bins[i] = bin;
        lowest = std::min(lowest, bin);
        highest = std::max(highest, bin);
    }
    if (lowest == 0) {
        for (const std::size_t bin : bins) {
            if (bin == 0) {
                ++zeros_;
            } else {
                cover(bin, bin);
                ++counts_[bin - first_];
            }
        }
        return;
    }
    cover(lowest, highest);
    std::uint32_t* const counts = counts_.data();
    _Pragma("GCC unroll 4") for (const std::size_t bin : bins) {
        ++counts[bin - first_];
    }
}

void Histogram::add(std::span<const double> values) {
    for (std::size_t first = 0; first < values.size(); first += few) {
        add_few(values.subspan(first, std::min(few, values.size() - first)));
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
    // A quarter of a block's values touch most of the lines that all of them do.
    for (std::size_t i = 0; i < std::min(values.size(), few); i += 4) {
        const std::size_t place =
            (std::bit_cast<std::uint64_t>(values[i]) >> dropped_bits) - first_;
        if (place < counts_.size()) {
            prefetch_line(&counts_[place]);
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
