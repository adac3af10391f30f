#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "bvsweep/learn/tree/tree.hpp"

namespace bvsweep {

/// Cells are pruned four at a time, which compilers turn into vector instructions.
using CellQuad = std::array<double, 4>;

/// The greatest depth and the cost of a leaf, in units of RSS, of four cells.
struct Prunings {
    CellQuad depths{};
    CellQuad leaf_costs{};
};

/// Finds the subtree of a given depth that minimises RSS + cost · leaves, the smallest of several.
/// A cost of 0 prunes nothing.
class Pruner {
public:
    /// For each node of `tree`, what the pruned trees predict at the points that reach it.
    /// The result lasts until the next call.
    const CellQuad* predictions(const Tree& tree, std::size_t output, const Prunings& prunings);

private:
    std::vector<CellQuad> savings_;
    std::vector<CellQuad> predictions_;
};

}  // namespace bvsweep
