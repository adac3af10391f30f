#pragma once

#include <cstdint>
#include <vector>

#include "bvsweep/parallel/world.hpp"
#include "bvsweep/results/results.hpp"
#include "bvsweep/state/packing.hpp"

/// The work between the sums and the file, shared among the ranks. All of it is collective.
namespace bvsweep {

/// Makes each cell's sums whole on one rank, its owner, and returns the owners. A cell that one
/// rank has fitted alone stays there.
std::vector<std::int32_t> move_to_owners(const World& world, const Study& study, State& state);

/// `derive_results` for rank 0, with each rank deriving its own cells.
void derive_together(const World& world, const Study& study, const State& state,
                     const std::vector<std::int32_t>& owners, Results& results);

/// On rank 0, the packed sums of all; see `pack_sums`.
PackedSums pack_together(const World& world, State& state, std::vector<std::int32_t> owners,
                         bool consumes);

}  // namespace bvsweep
