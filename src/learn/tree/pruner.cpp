#include "bvsweep/learn/tree/pruner.hpp"

#include <algorithm>
#include <cmath>

namespace bvsweep {

const CellQuad* Pruner::predictions(const Tree& tree, std::size_t output,
                                    const Prunings& prunings) {
    savings_.assign(tree.forks.size(), {});
    predictions_.resize(std::max(predictions_.size(), tree.forks.size()));
    const CellQuad depths = prunings.depths;
    CellQuad costs = prunings.leaf_costs;
    // A negative cost keeps even the splits that gain nothing.
    std::replace(costs.begin(), costs.end(), 0.0, -1.0);

    // A node's saving is how much less its best subtree costs than the node would as a leaf.
    for (auto split = tree.splits.rbegin(); split != tree.splits.rend(); ++split) {
        const std::size_t left = tree.forks[split->node].left;
        const double depth = split->depth;
        CellQuad saving;
        for (std::size_t c = 0; c < saving.size(); ++c) {
            const double below = savings_[left][c] + savings_[left + 1][c];
            const double gain = depth < depths[c] ? split->gain : -HUGE_VAL;
            saving[c] = std::max(0.0, gain - costs[c] + below);
        }
        savings_[split->node] = saving;
    }

    // A node that saves nothing is a leaf, and hands its prediction down to all below it.
    predictions_[0].fill(tree.means[output]);
    for (const Tree::Split& split : tree.splits) {
        const std::size_t left = tree.forks[split.node].left;
        const CellQuad saving = savings_[split.node];
        const CellQuad inherited = predictions_[split.node];
        for (const std::size_t child : {left, left + 1}) {
            const double mean = tree.means[child * tree.outputs + output];
            CellQuad own = savings_[child];
            CellQuad prediction;
            for (std::size_t c = 0; c < saving.size(); ++c) {
                prediction[c] = saving[c] > 0 ? mean : inherited[c];
                own[c] = saving[c] > 0 ? own[c] : 0.0;
            }
            savings_[child] = own;
            predictions_[child] = prediction;
        }
    }
    return predictions_.data();
}

}  // namespace bvsweep
