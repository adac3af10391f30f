#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "bvsweep/learn/tree/sorted_inputs.hpp"
#include "bvsweep/learn/tree/split_mix.hpp"
#include "bvsweep/learn/tree/split_rules.hpp"
#include "bvsweep/learn/tree/tree.hpp"

namespace bvsweep {

struct GrowthRules {
    std::size_t min_leaf = 1;             ///< rows; one that the bootstrap repeats counts once
    std::size_t split_inputs = SIZE_MAX;  ///< the most inputs tried at a node
    bool bootstrap = false;
    std::size_t classes = 0;      ///< if there are any, targets are labels, and splits follow Gini
    double midpoint_slack = 0;    ///< how far right of the middle a cut lies, as a share of the gap
    bool cuts_as_floats = false;  ///< to send a point near a cut where scikit-learn does

    [[nodiscard]] double threshold_between(double low, double high) const;
    /// Whether it is quicker to sort the inputs that a node tries than to keep all of them sorted.
    [[nodiscard]] bool sorts_at_nodes(std::size_t inputs) const {
        return split_inputs <= inputs / 6;
    }
};

/// Grows CART trees. A node's random choices depend only on the seed and on its path
/// from the root, so a shallow tree is the top of a deep one.
class Grower {
public:
    explicit Grower(const GrowthRules& rules) : rules_(rules) {}

    /// The tree lasts until the next call. `sorted` needs its places if the rules sort at nodes.
    const Tree& grow(const SortedInputs& sorted, const double* targets, std::size_t depth,
                     std::uint64_t seed, Pacer& pacer);

private:
    /// A node that may yet be split. Its rows lie at the same places in the list of every input.
    struct OpenNode {
        std::uint32_t node = 0;
        std::uint32_t depth = 0;
        std::uint32_t begin = 0;
        std::uint32_t size = 0;
        std::uint32_t weight = 0;
        bool can_split = false;
        /// The mean is one of the targets plus an offset. Kept apart, they lose no digits.
        double origin = 0;
        double offset = 0;
        std::uint64_t seed = 0;
    };

    struct Choice {
        std::uint32_t input = 0;
        std::uint32_t left_size = 0;
        double gain = 0;
    };

    void draw_rows(const SortedInputs& sorted, SplitMix& random);
    [[nodiscard]] const RankedRow* list(const OpenNode& open, std::size_t input) const;
    /// Where its children's rows go.
    [[nodiscard]] RankedRow* next_list(const OpenNode& open, std::size_t input);
    OpenNode add_node(const RankedRow* rows, OpenNode open);
    SquaredErrorRule open_regression(const OpenNode& open);
    GiniRule open_classes(const OpenNode& open);
    std::size_t draw_inputs(const OpenNode& open, SplitMix& random);
    template <class Rule, class Visit>
    void scan(const RankedRow* rows, std::size_t size, Rule rule, Visit visit) const;
    std::optional<Choice> best_split(const OpenNode& open, SplitMix& random);
    template <class Rule>
    Choice choose_split(const OpenNode& open, std::size_t tried, Rule rule, SplitMix& random);
    void divide(const OpenNode& open, const Choice& choice, SplitMix& random);
    void partition(const OpenNode& open, const Choice& choice);
    template <std::size_t Count>
    void partition_lists(const OpenNode& open, std::size_t left_size, std::size_t first_input);

    GrowthRules rules_;
    const SortedInputs* sorted_ = nullptr;
    Inputs inputs_;
    std::size_t kept_lists_ = 0;  ///< one for each input, or a single one in no order
    const double* targets_ = nullptr;
    std::size_t depth_limit_ = 0;

    Tree tree_;
    std::vector<OpenNode> open_nodes_;
    std::vector<GrowingRow> rows_;
    std::vector<double> class_weights_;
    /// The drawn rows in the order of each input: a copy for even depths, and one for odd ones.
    std::array<std::vector<RankedRow>, 2> lists_;
    std::size_t list_stride_ = 0;
    std::vector<double> gain_factors_;     ///< by the weight on the left
    std::vector<std::uint32_t> shuffled_;  ///< the inputs, in order except during a draw
    std::vector<std::uint32_t> swaps_;
    std::vector<std::uint32_t> tried_;
    std::vector<const RankedRow*> tried_lists_;  ///< by input
    std::vector<RankedRow> node_lists_;          ///< those that were sorted for the node in hand
    SubsetSorter sorter_;
    std::vector<double> gains_;  ///< the best of each tried input
};

}  // namespace bvsweep
