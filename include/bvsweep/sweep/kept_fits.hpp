#pragma once

#include "bvsweep/learn/learner.hpp"
#include "bvsweep/results/results.hpp"

namespace bvsweep {

/// Draws and fits the first trials once more, and stores them under `fits/`.
void keep_fits(const Problem& problem, const VectorPath& path, Learner& learner,
               std::size_t block_trials, const Poll& poll, Datasets& datasets);

/// Stores the parameters of fixed random features under `basis/`.
void keep_basis(const Problem& problem, Datasets& datasets);

}  // namespace bvsweep
