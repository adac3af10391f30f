#pragma once

#include "bvsweep/parallel/world.hpp"
#include "bvsweep/state/state.hpp"

namespace bvsweep {

/// Moves the warnings in every rank's state to rank 0's. Collective.
void gather_raised_warnings(const World& world, const Study& study, State& state);

}  // namespace bvsweep
