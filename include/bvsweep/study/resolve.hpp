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

/// The part of `resolve_study` for settings without lists; it leaves out the grid and the tuning.
/// In a list of --dim, K may go up to `most_inputs`, and stands for all inputs where there are
/// fewer.
Study resolve_variant(Settings settings, const std::optional<TableShape>& table,
                      std::size_t most_inputs);

/// The part of that which chooses the learner and its axes. `inputs` is unknown for a table that
/// is not loaded.
void resolve_model(Study& study, std::optional<std::size_t> inputs,
                   const std::optional<TableShape>& table);

/// Whether the settings alone say so. A table's target or an estimator may also make a study
/// classify.
bool asks_for_classes(const Settings& settings);

/// Makes the study of these settings classify, with the usual metric unless they name some.
void choose_classes(Settings& settings);

/// The part of `resolve_variant` that reads --metric, and refuses what does not go with it.
/// A table that is not loaded may yet turn out to have classes.
void resolve_metrics(Study& study, bool is_unsettled);

/// Reads --tune, and marks the tuned axes of the study's grid.
void resolve_tuning(Study& study);

/// The part of `resolve_study` that reads the options of a simulated truth.
Simulation resolve_simulation(const Settings& settings);

/// The one that the settings name or imply. Throws `InputError`.
const LearnerKind& chosen_learner(const Settings& settings);
/// Whether the option means anything to that learner.
bool takes(const LearnerKind& kind, const Option& option);

}  // namespace bvsweep
