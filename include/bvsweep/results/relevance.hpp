#pragma once

#include "bvsweep/results/results.hpp"

namespace bvsweep {

struct RelevantWarnings {
    Warnings warnings;
    std::size_t other_marked_cells = 0;
};

/// A result's warnings, less those of heavy tails in cells that nobody would choose: each problem
/// has a best cell, and these lie clearly behind it.
RelevantWarnings relevant_warnings(const Results& results);

}  // namespace bvsweep
