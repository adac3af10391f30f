#pragma once

#include "bvsweep/problem/problem.hpp"

namespace bvsweep {

/// Refuses inputs or targets that are so large or so small that their squares, or the fourth powers
/// behind the error bars, would leave the range of a double. Throws `InputError`.
void require_usable_magnitudes(const Problem& problem, const TableFacts& table);

}  // namespace bvsweep
