#pragma once

#include <exception>
#include <functional>
#include <string>

#include "bvsweep/core/clock.hpp"
#include "bvsweep/learn/learners.hpp"
#include "bvsweep/parallel/world.hpp"
#include "bvsweep/state/state.hpp"
#include "bvsweep/sweep/kept_fits.hpp"

namespace bvsweep {

struct Progress {
    double trials_done = 0;       ///< those that a stop would save
    double trials_under_way = 0;  ///< what is done of the block after them
    double trials_expected = 0;
    std::string note;  ///< the worst cell of the last precision check
};

struct SweepControl {
    Stopwatch started;
    double time_limit = 0;  ///< seconds from `started`
    double checkpoint_every = 0;
    std::function<bool()> signalled;

    std::function<void()> checkpoint;             ///< collective
    std::function<void(const Progress&)> report;  ///< on rank 0 alone

    [[nodiscard]] bool should_stop() const {
        return signalled() || started.seconds() >= time_limit;
    }
};

struct SweepEnding {
    bool is_finished = false;
    std::exception_ptr failure;  ///< of a fit; to be thrown once the state is saved
};

/// The one loop: compute, check the precision, and call for checkpoints. Each rank is left with its
/// part of the sums and of the kept fits, not yet saved. Collective.
SweepEnding run_sweep(const World& world, const Study& study, Learners& learners,
                      const SweepControl& control, State& state, KeptFits& kept);

}  // namespace bvsweep
