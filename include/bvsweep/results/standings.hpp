#pragma once

#include <span>
#include <vector>

#include "bvsweep/results/ranking.hpp"

namespace bvsweep {

/// What one model enters: its best cell or, if it has --tune, its best tuned procedure.
struct Standing {
    Contender best;
    Contender split;        ///< the same model at the size that gives its bias² and variance
    double difference = 0;  ///< its loss less the winner's
    double difference_se = 0;
};

/// The models on one problem, from the least loss up. One in which no cell competes is left out.
using Standings = std::vector<Standing>;

/// For each problem that a model names a winner for.
std::vector<Standings> rank_models(std::span<const Results* const> models);

}  // namespace bvsweep
