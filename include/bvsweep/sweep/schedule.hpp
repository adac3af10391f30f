#pragma once

#include <cstddef>
#include <vector>

#include "bvsweep/learn/learner.hpp"

namespace bvsweep {

/// The units of a round are numbered block by block, and within a block by tile. Returns those
/// whose middles lie in `share` of the round's cost, a part of [0, 1]. Shares that meet end to end
/// therefore take every unit exactly once.
IndexRange units_in_share(const std::vector<double>& tile_costs, std::size_t blocks,
                          Interval share);

struct RoundOutlook {
    std::size_t ranks = 1;
    std::size_t tiles = 1;
    double blocks_per_second = 0;  ///< of all ranks together
    double seconds_so_far = 0;
    double longest = 0;  ///< the time within which the round should end
};

/// How many blocks the next round takes. Rounds start short, to learn each rank's speed, and grow
/// until waiting for the slowest rank costs little.
std::size_t blocks_in_round(const RoundOutlook& outlook, std::size_t blocks_left);

}  // namespace bvsweep
