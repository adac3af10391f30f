#pragma once

#include <cstdint>
#include <limits>
#include <vector>

#include "bvsweep/learn/model.hpp"
#include "bvsweep/learn/pacer.hpp"

namespace bvsweep {

/// A decision tree. Node 0 is the root, and siblings lie side by side.
struct Tree {
    /// A point goes to node `left` if its input is at most the threshold, and else to `left + 1`.
    /// A leaf leads to itself, so that a descent needs no test for leaves.
    struct Fork {
        double threshold = std::numeric_limits<double>::infinity();
        std::uint32_t input = 0;
        std::uint32_t left = 0;
    };

    struct Split {
        std::uint32_t node = 0;
        std::uint32_t depth = 0;
        double gain = 0;  ///< how much it lowers the RSS, summed over the outputs
    };

    std::vector<Fork> forks;    ///< by node
    std::size_t outputs = 1;    ///< one, or each class's indicator
    std::vector<double> means;  ///< `[node][output]`
    std::vector<Split> splits;  ///< of the nodes that are not leaves, parents first
    std::size_t height = 0;     ///< the greatest depth of a node

    void clear(std::size_t output_count) {
        forks.clear();
        means.clear();
        splits.clear();
        height = 0;
        outputs = output_count;
    }

    [[nodiscard]] bool is_leaf(std::size_t node) const { return forks[node].left == node; }

    [[nodiscard]] std::uint32_t leaf_of(const Inputs& points, std::size_t point) const;
    /// Writes the leaf in which each point ends.
    void find_leaves(const Inputs& points, std::uint32_t* leaves, Pacer& pacer) const;
    /// Adds to each point's sum the value of its leaf. `values` has one for each node.
    void add_values(const Inputs& points, const double* values, double* sums, Pacer& pacer) const;
};

}  // namespace bvsweep
