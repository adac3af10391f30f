#pragma once

#include <string>
#include <vector>

#include "bvsweep/results/results.hpp"

namespace bvsweep {

/// Warnings about how a table is resampled. They are known before any trial is run.
Warnings resampling_warnings(const Study& study, const TableRecord& table);

/// Where a result means less than it seems to.
std::vector<std::string> result_notes(const Results& results);

}  // namespace bvsweep
