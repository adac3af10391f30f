#pragma once

#include "bvsweep/learn/learner.hpp"

namespace bvsweep {

struct MemoryEstimate {
    double sums = 0;      ///< one copy of the state, as ranks exchange it
    double results = 0;   ///< the datasets, kept fits included
    double per_rank = 0;  ///< everything, on the rank that needs most
};

/// `problem` is the last substudy's, which has the most inputs.
MemoryEstimate estimate_memory(const Study& study, const Problem& problem, const Plan& plan);

}  // namespace bvsweep
