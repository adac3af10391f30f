#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "bvsweep/learn/tree/grower.hpp"

namespace bvsweep {

/// Grows the regression trees of `Grower`, but faster where they are shallow and the rows many.
///
/// Each input's sorted rows are cut into bins, whose sums give the gains at their edges and a bound
/// on those inside. Only a bin whose bound beats the best edge is searched, so the split is still
/// the best of all. Targets are summed as integers, so a node's bins are exactly its parent's less
/// its sibling's.
class BinnedGrower {
public:
    /// Of the rules, it takes no bootstrap, no classes and no limit on the inputs.
    explicit BinnedGrower(const GrowthRules& rules) : rules_(rules) {}

    static bool suits(std::size_t rows, std::size_t depth) {
        return depth <= 10 && rows >> depth >= 64;
    }

    /// `sorted` must last through the calls of `grow`.
    void load(const SortedInputs& sorted);
    /// The tree lasts until the next call.
    const Tree& grow(const double* targets, std::size_t depth, std::uint64_t seed, Pacer& pacer);

private:
    /// Over some rows: the sum of the targets, and in one word that of their sizes and their count.
    using Sums [[gnu::vector_size(16)]] = std::int64_t;
    struct Bin {
        Sums sums{};
    };

    struct Node {
        std::uint32_t index = 0;
        std::uint32_t depth = 0;
        std::span<std::uint32_t> rows;
        std::int64_t sum = 0;
        std::uint64_t seed = 0;
    };

    /// The node's rows before a position in an input's order go left. For a bin, the gain is a
    /// bound.
    struct Cut {
        double gain = 0;
        std::uint32_t input = 0;
        std::uint32_t position = 0;
        std::uint32_t end = 0;  ///< of the bin
        std::int64_t count = 0;
        std::int64_t sum = 0;
    };

    void add_leaf(Node& node);
    void fill_bins(std::span<const std::uint32_t> rows, Bin* bins) const;
    void split(const Node& node, std::size_t level, Pacer& pacer);
    void offer(const Node& node, Cut cut);
    void search_edges(const Node& node, const Bin* bins);
    void search_bin(const Node& node, Cut cut);
    Cut choose_cut(SplitMix& random);
    double threshold_of(const Node& node, const Cut& cut) const;

    GrowthRules rules_;
    const SortedInputs* sorted_ = nullptr;
    std::vector<std::uint32_t> first_bins_;  ///< of each input, and the end
    std::vector<std::uint32_t> bin_ends_;    ///< positions in their input's order
    std::vector<std::uint8_t> has_cuts_;     ///< whether a bin holds several values
    std::vector<std::uint8_t> bin_of_;       ///< `[row][input]`, from the input's first

    std::size_t depth_limit_ = 0;
    double unit_ = 1;
    Tree tree_;
    std::vector<std::int64_t> targets_;
    std::vector<Bin> bins_;  ///< `[level][bin]`
    std::vector<std::uint32_t> rows_, spare_rows_, node_of_;
    std::vector<Cut> cuts_, open_bins_;
    double enough_ = 0;  ///< the least gain that ties with the best so far
};

}  // namespace bvsweep
