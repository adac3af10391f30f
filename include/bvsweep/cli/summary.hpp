#pragma once

#include <span>
#include <string>

#include "bvsweep/results/results.hpp"

namespace bvsweep {

/// The resolved study, indented under a heading.
std::string format_study(std::span<const Results* const> models);

/// The same in a line for each model, without the settings that have no effect.
std::string format_study_briefly(std::span<const Results* const> models);

/// The status, a short table and the best cell.
std::string format_summary(const Results& results);

/// To stderr, after the model's name if it `has_rivals`.
void print_warnings(const Study& study, const Warnings& warnings, bool has_rivals);

/// To stdout unless `quiet`: one model's summary, or the standings of several. The warnings come
/// first, on stderr. Those that do not bear on the answer are only counted, unless `in_full`.
void print_summary(std::span<const Results* const> models, bool quiet, bool in_full = false);

}  // namespace bvsweep
