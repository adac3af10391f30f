#pragma once

#include <span>
#include <string>
#include <vector>

#include "bvsweep/study/study_file.hpp"

/// A study may compare several models on one problem. Each is run as a `Study` of its own.
namespace bvsweep {

/// Each model's settings. They come from the file's `[model NAME]` sections, or else from the list
/// of --learner. A shared setting goes to the models that use it, and one of `overrides` replaces
/// theirs. Throws `InputError`.
std::vector<Settings> split_into_models(const StudyFile& file, const Settings& overrides);

/// That of --name, or else the estimator's class or the learner's name.
std::string model_name(const Settings& settings);

/// As text that gives these models again. For a single one, that is `format_study_file`.
std::string format_models(std::span<const Settings> models);

}  // namespace bvsweep
