#pragma once

#include <vector>

#include "bvsweep/stats/estimates.hpp"
#include "bvsweep/stats/variance_parts.hpp"

/// The estimates of a subsampled table, whose error bars cover the luck of the table itself.
/// docs/method.md gives the formulas.
namespace bvsweep {

/// Fills in the variance and bias² + noise beside `estimates.loss`. They are NaN for a cell whose
/// training sets are too large to be disjoint.
void split_by_halves(const CellTotals& totals, Decomposition& estimates);

/// The parts of `estimates.variance` that the training set and the learner's own draws give.
VarianceParts split_halves_by_refits(const CellTotals& totals, const Decomposition& estimates);

/// The mean prediction and the variance at a point of --at, with the error of the trials alone.
PointEstimates estimate_point_by_halves(const CellTotals& totals, std::size_t point);

/// Deviations of the loss whose norm is the error that more trials do not remove: those of the
/// groups of rows, and then `trial_groups` for the luck of the training sets.
std::vector<double> table_deviations(const CellTotals& totals, std::size_t trial_groups);

}  // namespace bvsweep
