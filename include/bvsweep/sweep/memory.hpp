#pragma once

#include "bvsweep/learn/learner.hpp"

namespace bvsweep {

struct MemoryEstimate {
    double sums = 0;      ///< one copy of the state, as ranks exchange it
    double results = 0;   ///< the datasets, kept fits included
    double per_rank = 0;  ///< everything, on the rank that needs most
};

MemoryEstimate estimate_memory(const Problem& problem, const Plan& plan);

}  // namespace bvsweep
