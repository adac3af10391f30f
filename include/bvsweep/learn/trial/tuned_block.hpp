#pragma once

#include <vector>

#include "bvsweep/learn/learner.hpp"
#include "bvsweep/learn/trial/summariser.hpp"
#include "bvsweep/learn/trial/tiles.hpp"

namespace bvsweep {

/// What the trials of a block pick for each tuned cell of a tile.
class TunedBlock {
public:
    explicit TunedBlock(const Study& study);

    void open(const TrialTile& tile, const Unit& unit, std::size_t stride);
    /// Picks from one trial's fits, and keeps a copy of each pick. `trial` counts from the unit's
    /// first.
    void add(std::size_t trial, const FitOutput& fits, std::span<const double> scores,
             const FitReceiver& receiver);
    void deliver(Summariser& summariser, const FitReceiver& receiver);

private:
    struct TunedCell {
        Cell cell;  ///< of the tuned grid
        std::vector<double> values;
        std::vector<FitView> picks;
        std::vector<double> choices;
        double score = 0;  ///< summed over the trials
    };

    const Study& study_;
    Grid tuned_grid_;
    std::size_t first_cell_;  ///< the number that the sums give to the first tuned cell
    TrialTile tile_;
    Unit unit_;
    std::vector<TunedCell> cells_;
};

}  // namespace bvsweep
