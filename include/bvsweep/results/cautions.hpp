#pragma once

#include <string>
#include <vector>

#include "bvsweep/results/results.hpp"
#include "bvsweep/stats/estimates.hpp"
#include "bvsweep/study/caution.hpp"

namespace bvsweep {

/// What theory says before any trial is run: of the noise at a position of the σ axis, and of a
/// cell.
Caution noise_caution(const Study& study, std::size_t sigma);
Caution predicted_caution(const Study& study, const Cell& cell);

/// What the trials say of a cell's tail.
Caution observed_caution(const CellEstimates& estimates);

/// One warning for each kind of predicted caution, with its cells and the remedy.
std::vector<std::string> study_warnings(const Study& study);

/// The same for a result whose `caution` tells of the tails alone. Then marks the failed fits in
/// it.
std::vector<std::string> mark_and_warn(Results& results);

}  // namespace bvsweep
