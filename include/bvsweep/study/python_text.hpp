#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

/// What can be told of a study's Python from its text alone. Nothing here evaluates it.
namespace bvsweep {

class Settings;

/// Whether it can be part of a name in Python.
bool is_word_letter(char letter);

/// The EXPR of a value that is written `python:EXPR`.
std::optional<std::string> python_code(std::string_view value);

/// The options that the settings give Python code or objects to.
std::vector<std::string_view> options_in_python(const Settings& settings);

/// A sentence that says why these settings cannot repeat their run; empty if they can.
std::string why_unrepeatable(const Settings& settings);

/// The same settings, with each file that stands for an object under its bare name, as `<data>`.
Settings without_temporary_folders(Settings settings);

namespace identity {

/// Letter case counts, and white space only within strings and between words.
std::string python(const Settings& settings, std::string_view name);
/// `python` for a truth in Python, else `formula`.
std::string truth(const Settings& settings, std::string_view name);

}  // namespace identity
}  // namespace bvsweep
