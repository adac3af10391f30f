#pragma once

#include <algorithm>

#include "bvsweep/learn/linear/accuracy.hpp"
#include "bvsweep/learn/linear/ridge/fitter.hpp"
#include "bvsweep/vector/lanes.hpp"

namespace bvsweep::BVSWEEP_PATH {

/// The unit in hand, as the solvers see it. A batch is one trial in each lane.
struct Job {
    const Study& study;
    const RidgeUnit& unit;
    const Tile& tile;
    const CellReceiver& receiver;
    const Poll& poll;

    [[nodiscard]] std::size_t batches() const { return divide_up(unit.trials, lane_count); }
    [[nodiscard]] std::size_t samples() const { return study.samples[tile.n]; }
    [[nodiscard]] std::size_t features() const { return study.features(tile.ks.end - 1); }
    [[nodiscard]] double penalty(std::size_t lambda) const {
        return study.penalty(samples(), lambda);
    }

    /// A fit is linear in its targets, so each σ is one more right-hand side.
    [[nodiscard]] std::size_t sides() const { return study.fitted_sigmas.size(); }

    /// The first of the tile's λ that is safe in every lane.
    [[nodiscard]] std::size_t first_safe_lambda(Lanes trace) const {
        std::size_t lambda = tile.lambdas.begin;
        while (lambda < tile.lambdas.end && !xsimd::all(is_safe_penalty(trace, penalty(lambda)))) {
            ++lambda;
        }
        return lambda;
    }
};

}  // namespace bvsweep::BVSWEEP_PATH
