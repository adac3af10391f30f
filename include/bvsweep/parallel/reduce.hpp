#pragma once

#include <span>

#include "bvsweep/parallel/world.hpp"
#include "bvsweep/stats/cell_sums.hpp"

namespace bvsweep {

/// Moves every rank's sums into those of `owner`, with two MPI reductions of integers.
void reduce_to(const World& world, std::size_t owner, std::span<CellSums* const> cells);

}  // namespace bvsweep
