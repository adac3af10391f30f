#pragma once

#include "bvsweep/learn/learners.hpp"
#include "bvsweep/parallel/world.hpp"
#include "bvsweep/state/state.hpp"

namespace bvsweep {

/// Builds the test measures on all ranks at once: a basis that is not nested needs one
/// factorisation for each K, which can take as long as the first trials. Collective.
std::vector<TestMeasure> build_measures_together(const World& world, const Learners& learners,
                                                 const Poll& poll);

/// Gives the other ranks all of rank 0's state but its sums. Collective.
void share_state(const World& world, const Study& study, State& state);

}  // namespace bvsweep
