#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "bvsweep/learn/learner.hpp"
#include "bvsweep/parallel/world.hpp"
#include "bvsweep/state/state.hpp"

namespace bvsweep {

/// A cautious guess at a core's speed, in the units of `Plan::tile_costs` a second.
constexpr double nominal_speed = 1e9;

FitReceiver adding_to(std::vector<CellSums>& sums);

/// Works through blocks in rounds. Each rank takes a share of a round that matches its speed in the
/// last ones. A round counts only once every rank has finished it, so the state always holds whole
/// blocks of every cell.
class Rounds {
public:
    struct Hooks {
        std::function<bool()> should_stop;
        std::function<void(double trials_in_round)> on_progress;
    };

    Rounds(const World& world, const Study& study, const State& state, Learner& learner,
           Hooks hooks);

    /// Does the first blocks of `run`, for at most about `seconds` by rank 0's reckoning, and adds
    /// them to this rank's part of `state`. False if the ranks agreed to stop. Collective.
    bool advance(BlockRun run, double seconds, State& state);

private:
    enum class Ending { finished, finished_and_stopping, abandoned };

    Ending work(const BlockRun& run, IndexRange units);

    const World& world_;
    const Plan& plan_;
    Learner& learner_;
    std::size_t block_trials_;
    Hooks hooks_;
    std::vector<CellSums> pending_;
    double speed_ = nominal_speed;
    double seconds_so_far_ = 0;
};

}  // namespace bvsweep
