#pragma once

#include <span>
#include <string>

#include "bvsweep/results/results.hpp"

namespace bvsweep {

/// For each problem: every model at its best, and which wins and why.
std::string format_standings(std::span<const Results* const> models);

}  // namespace bvsweep
