#pragma once

#include "bvsweep/learn/learners.hpp"
#include "bvsweep/state/state.hpp"

namespace bvsweep {

/// What a run will take, in seconds of one core.
struct TimeEstimate {
    double fitting = 0;
    /// The same, without what is only guessed of tiles that were not timed to their end.
    double least_fitting = 0;
    double longest_unit = 0;
    double deriving = 0;  ///< for one save; the ranks share it
    double packed_bytes = 0;
    std::size_t timed_tiles = 0;
};

/// Times a unit of every tile, for a few seconds at most, and from that the first `goal` trials and
/// the kept fits. `state` is left with sums that mean nothing.
TimeEstimate estimate_time(const Study& study, Learners& learners, std::size_t goal, State& state,
                           const Poll& poll);

}  // namespace bvsweep
