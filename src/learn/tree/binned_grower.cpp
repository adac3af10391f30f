#include "bvsweep/learn/tree/binned_grower.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

namespace bvsweep {
namespace {

/// A count has so many bits. Sizes lose as many, and are rounded up, to make room for it.
constexpr int count_bits = 30;
constexpr std::int64_t count_mask = (std::int64_t{1} << count_bits) - 1;

}  // namespace

void BinnedGrower::load(const SortedInputs& sorted) {
    sorted_ = &sorted;
    const std::size_t count = sorted.inputs().count;
    const std::size_t dimension = sorted.inputs().dimension;
    // Every node pays for each bin, and for the rows of some.
    const auto wanted =
        std::min<std::size_t>(static_cast<std::size_t>(1.8 * std::sqrt(as_double(count))), 255);
    const std::size_t size = divide_up(count, wanted);
    first_bins_.assign(1, 0);
    bin_ends_.clear();
    has_cuts_.clear();
    bin_of_.resize(count * dimension);
    for (std::size_t input = 0; input < dimension; ++input) {
        const RankedRow* const rows = sorted.by(input);
        for (std::size_t begin = 0, end = 0; begin < count; begin = end) {
            for (end = std::min(count, begin + size);
                 end < count && rows[end].rank == rows[end - 1].rank;) {
                ++end;
            }
            for (std::size_t i = begin; i < end; ++i) {
                bin_of_[rows[i].row * dimension + input] =
                    static_cast<std::uint8_t>(bin_ends_.size() - first_bins_.back());
            }
            bin_ends_.push_back(static_cast<std::uint32_t>(end));
            has_cuts_.push_back(rows[begin].rank != rows[end - 1].rank ? 1 : 0);
        }
        first_bins_.push_back(static_cast<std::uint32_t>(bin_ends_.size()));
    }
    targets_.resize(count);
    rows_.resize(count);
    spare_rows_.resize(count);
}

const Tree& BinnedGrower::grow(const double* targets, std::size_t depth, std::uint64_t seed,
                               Pacer& pacer) {
    const std::span all(targets, rows_.size());
    const double size = std::transform_reduce(all.begin(), all.end(), 1e-280, std::plus<>(),
                                              [](double target) { return std::abs(target); });
    unit_ = std::ldexp(1.0, std::ilogb(size) - 60);
    Node root{.rows = rows_, .seed = seed};
    for (std::size_t row = 0; row < all.size(); ++row) {
        root.sum += targets_[row] = static_cast<std::int64_t>(all[row] * (1 / unit_));
    }
    std::iota(rows_.begin(), rows_.end(), 0);
    node_of_.assign(rows_.size(), 0);
    depth_limit_ = depth;
    bins_.resize((depth + 1) * bin_ends_.size());
    tree_.clear(1);
    add_leaf(root);
    fill_bins(rows_, bins_.data());
    split(root, 0, pacer);
    return tree_;
}

void BinnedGrower::add_leaf(Node& node) {
    node.index = static_cast<std::uint32_t>(tree_.forks.size());
    tree_.forks.push_back({.left = node.index});
    tree_.means.push_back(unit_ * static_cast<double>(node.sum) / as_double(node.rows.size()));
    tree_.height = std::max<std::size_t>(tree_.height, node.depth);
}

void BinnedGrower::fill_bins(std::span<const std::uint32_t> rows, Bin* bins) const {
    const std::size_t dimension = first_bins_.size() - 1;
    const std::uint32_t* const firsts = first_bins_.data();
    std::fill_n(bins, bin_ends_.size(), Bin{});
    const auto add = [&](std::span<const std::uint32_t> some, std::size_t begin,
                         std::size_t inputs) {
        for (const std::size_t row : some) {
            const Sums own{targets_[row], (std::abs(targets_[row]) | count_mask) + 2};
            const std::uint8_t* const places = &bin_of_[row * dimension + begin];
#pragma GCC unroll 6
            for (std::size_t input = 0; input < inputs; ++input) {
                bins[firsts[begin + input] + places[input]].sums += own;
            }
        }
    };
    // Many bins take turns in the nearest cache, while some rows stay in the next.
    constexpr std::size_t strip = 6;
    constexpr std::size_t most_rows = 2048;
    const std::size_t strips = bin_ends_.size() > 4096 && rows.size() > 512 ? dimension / strip : 0;
    for (std::size_t first = 0; first < rows.size(); first += most_rows) {
        const auto some = rows.subspan(first, std::min(most_rows, rows.size() - first));
        for (std::size_t at = 0; at < strips; ++at) {
            add(some, at * strip, strip);
        }
        add(some, strips * strip, dimension - strips * strip);
    }
}

/// `cut.gain` is its deviations' sum, squared; see split_rules.hpp.
void BinnedGrower::offer(const Node& node, Cut cut) {
    constexpr double tolerance = 1e-11;  // a cut and its mirror image are rounded apart
    const auto left = static_cast<std::size_t>(cut.count);
    const std::size_t right = node.rows.size() - left;
    const bool repeats =
        !cuts_.empty() && cuts_.back().input == cut.input && cuts_.back().count == cut.count;
    if (std::min(left, right) >= rules_.min_leaf && !repeats) {
        cut.gain *= as_double(node.rows.size()) / as_double(left * right);
        enough_ = std::max(enough_, cut.gain * (1 - tolerance));
        cuts_.push_back(cut);
    }
}

// Within a bin, the sum of the deviations strays from the mean of its two ends by at most half of
// their summed sizes. It counts for most where the split is most uneven.
void BinnedGrower::search_edges(const Node& node, const Bin* bins) {
    const double whole = as_double(node.rows.size());
    const double mean = static_cast<double>(node.sum) / whole;
    for (std::uint32_t input = 0; input + 1 < first_bins_.size(); ++input) {
        std::int64_t count = 0;
        std::int64_t sum = 0;
        double deviation = 0;
        double left = 0;
        double enough = enough_ / whole;
        for (std::size_t bin = first_bins_[input], last = first_bins_[input + 1]; bin < last;
             ++bin) {
            const Sums own = bins[bin].sums;
            const std::int64_t rows = own[1] & count_mask;
            const auto next_left = static_cast<double>(count + rows);
            const double next_deviation = static_cast<double>(sum + own[0]) - mean * next_left;
            const double reach =
                (std::abs(deviation + next_deviation) + static_cast<double>(own[1]) +
                 std::abs(mean) * (next_left - left)) /
                2;
            const double evenness = std::min((left + 1) * (whole - left - 1),
                                             (next_left - 1) * (whole - next_left + 1));
            if (rows > 1 && reach * reach >= enough * evenness && has_cuts_[bin] != 0) {
                const std::uint32_t begin = bin > first_bins_[input] ? bin_ends_[bin - 1] : 0;
                open_bins_.push_back(
                    {reach * reach * whole / evenness, input, begin, bin_ends_[bin], count, sum});
            }
            count += rows;
            sum += own[0];
            left = next_left;
            deviation = next_deviation;
            if (deviation * deviation > enough * left * (whole - left)) {
                offer(node, {deviation * deviation, input, bin_ends_[bin], 0, count, sum});
                enough = enough_ / whole;
            }
        }
    }
}

void BinnedGrower::search_bin(const Node& node, Cut cut) {
    const double whole = as_double(node.rows.size());
    const double mean = static_cast<double>(node.sum) / whole;
    const RankedRow* const rows = sorted_->by(cut.input);
    std::uint32_t* const members = spare_rows_.data();
    const std::uint32_t* const node_of = node_of_.data();
    std::size_t found = 0;
    for (std::uint32_t position = cut.position, end = cut.end, index = node.index; position < end;
         ++position) {
        members[found] = position;
        found += node_of[rows[position].row] == index ? 1 : 0;
    }
    double enough = enough_ / whole;
    for (std::size_t i = 0; i + 1 < found; ++i) {
        const auto left = static_cast<double>(++cut.count);
        const double deviation =
            static_cast<double>(cut.sum += targets_[rows[members[i]].row]) - mean * left;
        if (deviation * deviation > enough * left * (whole - left) &&
            rows[members[i]].rank != rows[members[i + 1]].rank) {
            offer(node, {deviation * deviation, cut.input, members[i] + 1, 0, cut.count, cut.sum});
            enough = enough_ / whole;
        }
    }
}

/// Of tied cuts, the first of an input that is drawn at random.
BinnedGrower::Cut BinnedGrower::choose_cut(SplitMix& random) {
    std::erase_if(cuts_, [&](const Cut& cut) { return cut.gain < enough_; });
    std::ranges::sort(cuts_, {}, [](const Cut& cut) { return std::pair(cut.input, cut.position); });
    cuts_.erase(std::unique(cuts_.begin(), cuts_.end(),
                            [](const Cut& a, const Cut& b) { return a.input == b.input; }),
                cuts_.end());
    return cuts_[random.below(cuts_.size())];
}

double BinnedGrower::threshold_of(const Node& node, const Cut& cut) const {
    const RankedRow* low = sorted_->by(cut.input) + cut.position - 1;
    const RankedRow* high = low + 1;
    while (node_of_[low->row] != node.index) {
        --low;
    }
    while (node_of_[high->row] != node.index) {
        ++high;
    }
    const double* const values = sorted_->inputs().column(cut.input);
    return rules_.threshold_between(values[low->row], values[high->row]);
}

/// The node's bins are those of `level`, and later levels are free.
void BinnedGrower::split(const Node& node, std::size_t level, Pacer& pacer) {
    Bin* const bins = &bins_[level * bin_ends_.size()];
    cuts_.clear();
    open_bins_.clear();
    enough_ = -1;
    search_edges(node, bins);
    for (const Cut& bin : open_bins_) {
        if (bin.gain >= enough_) {
            search_bin(node, bin);
        }
    }
    pacer.advance(node.rows.size() * first_bins_.size() + 4 * bin_ends_.size());
    if (cuts_.empty()) {
        return;
    }
    SplitMix random(node.seed);
    const Cut cut = choose_cut(random);
    const double threshold = threshold_of(node, cut);
    const auto size = static_cast<std::size_t>(cut.count);
    Node left{0, node.depth + 1, node.rows.first(size), cut.sum, random.next()};
    Node right{0, node.depth + 1, node.rows.subspan(size), node.sum - cut.sum, random.next()};
    add_leaf(left);
    add_leaf(right);
    tree_.forks[node.index] = {threshold, cut.input, left.index};
    tree_.splits.push_back({node.index, node.depth, cut.gain * unit_ * unit_});

    const double* const values = sorted_->inputs().column(cut.input);
    std::uint32_t* kept = node.rows.data();
    std::uint32_t* moved = spare_rows_.data();
    std::uint32_t* const node_of = node_of_.data();
    for (const std::uint32_t first_child = left.index; const std::uint32_t row : node.rows) {
        const std::uint32_t side = values[row] > threshold ? 1 : 0;
        node_of[row] = first_child + side;
        *kept = *moved = row;
        kept += 1 - side;
        moved += side;
    }
    std::copy(spare_rows_.data(), moved, kept);
    if (left.depth < depth_limit_) {
        const auto [smaller, larger] =
            left.rows.size() < right.rows.size() ? std::tie(left, right) : std::tie(right, left);
        Bin* const own = bins + bin_ends_.size();
        fill_bins(smaller.rows, own);
        for (std::size_t bin = 0; bin < bin_ends_.size(); ++bin) {
            bins[bin].sums -= own[bin].sums;
        }
        split(smaller, level + 1, pacer);
        split(larger, level, pacer);
    }
}

}  // namespace bvsweep
