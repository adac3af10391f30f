#pragma once

#include <vector>

#include "bvsweep/learn/learner.hpp"
#include "bvsweep/learn/trial/summariser.hpp"
#include "bvsweep/learn/trial/tiles.hpp"

namespace bvsweep {

/// What the trials of a block pick for each tuned row of a tile.
class TunedBlock {
public:
    explicit TunedBlock(const Study& study) : study_(study) {}

    void open(const TrialTile& tile, const Unit& unit, std::size_t stride);
    /// Picks from one trial's fits, and keeps a copy of each pick. `trial` counts from the unit's
    /// first.
    void add(std::size_t trial, const FitOutput& fits, std::span<const double> scores,
             const FitReceiver& receiver);
    void deliver(Summariser& summariser, const FitReceiver& receiver);

private:
    struct Picks {
        std::vector<double> values;
        std::vector<FitView> fits;
        std::vector<double> choices;
        double score = 0;  ///< summed over the trials
    };

    const Study& study_;
    const TrialTile* tile_ = nullptr;
    Unit unit_;
    std::vector<Picks> rows_;
};

}  // namespace bvsweep
