#pragma once

#include <functional>
#include <string>

#include "bvsweep/core/clock.hpp"
#include "bvsweep/learn/learner.hpp"
#include "bvsweep/parallel/world.hpp"
#include "bvsweep/state/state.hpp"

namespace bvsweep {

struct Progress {
    double trials_done = 0;
    double trials_expected = 0;
    std::string note;  ///< the worst cell of the last precision check
};

struct SweepControl {
    Stopwatch started;
    double time_limit = 0;  ///< seconds from `started`
    double checkpoint_every = 0;
    std::function<bool()> signalled;

    // Called on rank 0 alone; for `save`, the state there is whole.
    std::function<void()> save;
    std::function<void(const Progress&)> report;

    [[nodiscard]] bool should_stop() const {
        return signalled() || started.seconds() >= time_limit;
    }
};

/// The one loop: compute, reduce, check, save. Returns whether the study is finished, with the
/// state whole on rank 0 but not yet saved. Collective.
bool run_sweep(const World& world, const Study& study, Learner& learner,
               const SweepControl& control, State& state);

}  // namespace bvsweep
