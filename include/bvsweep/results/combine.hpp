#pragma once

#include "bvsweep/results/results.hpp"

namespace bvsweep {

/// Throws `InputError`, naming what differs, unless `stored` has the same problem, models and data.
void require_same_study(const Results& stored, const Results& other);

/// Throws `InputError` unless both have the same models in the same order. One alone may be
/// renamed.
void require_same_models(std::span<const Results* const> stored,
                         std::span<const Results* const> now);

/// `require_same_study`, and that `wanted` asks for the same shard and no fewer trials.
void require_resumable(const Results& stored, const State& state, const Results& wanted);

/// Throws `InputError` if something that the results depend on has changed, such as a package.
void require_same_fingerprints(const Fingerprints& stored, const Fingerprints& now);

/// Notes that a result now holds trials from the vector paths in `added` too.
void add_instruction_sets(Provenance& provenance, const std::string& added);

}  // namespace bvsweep
