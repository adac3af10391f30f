#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "bvsweep/study/settings.hpp"

namespace bvsweep {

struct StudyFile {
    Settings shared;
    std::vector<Settings> models;  ///< of its `[model NAME]` sections, each with that `name`
};

/// Reads `name = value` lines. `path` names the file in errors, and anchors relative input paths.
StudyFile parse_sections(std::string_view bytes, const std::filesystem::path& path);

/// The same, for the text of one model.
Settings parse_study_file(std::string_view bytes, const std::filesystem::path& path);

/// As for a study file that is empty, or all comments.
bool sets_nothing(const Settings& settings);

/// The settings that define the results, as text that `parse_study_file` reads back.
std::string format_study_file(const Settings& settings);

}  // namespace bvsweep
