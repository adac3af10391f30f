#pragma once

#include <string>

#include "bvsweep/learn/learners.hpp"
#include "bvsweep/state/state.hpp"
#include "bvsweep/sweep/memory.hpp"

namespace bvsweep {

/// Throws `InputError` if `ranks_on_node` copies of the study cannot fit in this machine's memory.
void require_memory(const MemoryEstimate& memory, std::size_t ranks_on_node);

/// What `--dry-run` prints: the study's size, its memory, and its time as `estimate_time` finds it.
/// The set-up has just been done in full, and took `setup_seconds`.
std::string format_sizing(const Study& study, const Problem& problem, State& state,
                          Learners& learners, std::size_t ranks, double setup_seconds,
                          const Poll& poll);

}  // namespace bvsweep
