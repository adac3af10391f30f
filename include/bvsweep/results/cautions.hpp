#pragma once

#include "bvsweep/results/results.hpp"
#include "bvsweep/stats/estimates.hpp"
#include "bvsweep/study/caution.hpp"

namespace bvsweep {

/// A squared error has a variance only if the noise has a fourth moment.
bool has_heavy_noise(const Study& study);

/// What theory says before any trial is run: of the noise at a position of the σ axis, and of a
/// cell.
Caution noise_caution(const Study& study, std::size_t sigma);
Caution predicted_caution(const Study& study, const Cell& cell);

/// What the trials say of a cell's tail.
Caution observed_caution(const CellEstimates& estimates);

/// One warning for each kind of predicted caution, with its cells.
Warnings study_warnings(const Study& study);

/// The same for a result whose `caution` tells of the tails alone. Then marks the failed fits in
/// it.
Warnings mark_and_warn(Results& results);

}  // namespace bvsweep
