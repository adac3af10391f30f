#pragma once

#include <memory>
#include <vector>

#include "bvsweep/learn/learner.hpp"
#include "bvsweep/learn/linear/ridge/tile.hpp"

namespace bvsweep {

/// Ridge on fixed features, one trial to a vector lane. `tuner` gives the tuned cells, if any.
std::unique_ptr<Learner> learn_in_lanes(const Problem& problem, const VectorPath& path,
                                        std::vector<Tile> tiles, std::unique_ptr<Learner> tuner);

}  // namespace bvsweep
