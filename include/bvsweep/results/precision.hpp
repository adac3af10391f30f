#pragma once

#include <cstddef>
#include <vector>

#include "bvsweep/results/results.hpp"
#include "bvsweep/state/state.hpp"

namespace bvsweep {

/// The first trial count from `trials` on at which a run checks its precision. The counts depend
/// on neither the ranks nor the precision, so an extended run stops where a straight one would.
std::size_t next_precision_check(std::size_t trials, std::size_t block_trials);

struct PrecisionCheck {
    double worst_error = 0;  ///< the largest loss_se / loss among the cells with a light tail
    std::vector<std::size_t> worst_cell;  ///< none if it is a tuned loss
    double trials_needed = 0;
    std::vector<std::size_t> given_up;  ///< cells whose tails are too heavy to wait for
};

PrecisionCheck check_precision(const Study& study, const State& state);

/// For a run that has ended.
Warnings precision_warnings(const Results& results, const PrecisionCheck& check);

}  // namespace bvsweep
