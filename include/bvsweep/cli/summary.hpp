#pragma once

#include <string>

#include "bvsweep/results/results.hpp"

namespace bvsweep {

/// The resolved study, indented under a heading.
std::string format_study(const Study& study);

/// The status, a short table and the best cell.
std::string format_summary(const Results& results);

/// The summary to stdout unless `quiet`, and the warnings to stderr.
void print_summary(const Results& results, bool quiet);

}  // namespace bvsweep
