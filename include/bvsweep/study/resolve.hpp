#pragma once

#include <cstddef>
#include <optional>

#include "bvsweep/study/study.hpp"

namespace bvsweep {

/// The table that `settings` ask for, if any. Throws `InputError`.
std::optional<Resampling> resolve_resampling(const Settings& settings);

/// Checks every option and fills in the defaults. Throws `InputError`.
/// A study with `--data` needs `table` for its defaults; one read from a result has them already.
Study resolve_study(Settings settings, std::optional<TableShape> table = std::nullopt);

/// The parts of `resolve_study` that choose the learner and its axes, and the rule of --tune.
/// `inputs` is unknown for a table that is not loaded.
void resolve_model(Study& study, std::optional<std::size_t> inputs,
                   const std::optional<TableShape>& table);
void resolve_tuning(Study& study);

/// The part of `resolve_study` that reads the options of a simulated truth.
Simulation resolve_simulation(const Settings& settings);

/// The one that the settings name or imply. Throws `InputError`.
const LearnerKind& chosen_learner(const Settings& settings);
/// Whether the option means anything to that learner.
bool takes(const LearnerKind& kind, const Option& option);

}  // namespace bvsweep
