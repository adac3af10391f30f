#include "bvsweep/study/python_text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <cctype>
#include <filesystem>
#include <vector>

#include "bvsweep/core/text.hpp"
#include "bvsweep/study/options.hpp"
#include "bvsweep/study/settings.hpp"

namespace bvsweep {
namespace {

constexpr auto file_options = std::to_array<std::string_view>({"data", "test-data", "covariance"});

/// Whether a value only names an object of the session that called `bvsweep.run`.
bool is_stand_in(std::string_view value) {
    return value.starts_with('<') && value.ends_with('>');
}

std::string file_name(const Settings& settings, std::string_view option) {
    return settings.has(option) ? std::filesystem::path(settings.text(option)).filename().string()
                                : "";
}

std::string without_python_spacing(std::string_view code) {
    std::string kept;
    std::string_view closing;  // the quotes that end the string being read
    for (std::size_t step = 0; !code.empty(); code.remove_prefix(step)) {
        step = 1;
        if (!closing.empty()) {
            if (code.starts_with(closing)) {
                step = closing.size();
                closing = {};
            } else if (code[0] == '\\' && code.size() > 1) {
                step = 2;
            }
        } else if (code[0] == '"' || code[0] == '\'') {
            step = code.starts_with(std::string(3, code[0])) ? 3 : 1;
            closing = code.substr(0, step);
        } else if (code[0] == ' ' || code[0] == '\t') {
            if (kept.empty() || code.size() == 1 || !is_word_letter(kept.back()) ||
                !is_word_letter(code[1])) {
                continue;
            }
        }
        kept += code.substr(0, step);
    }
    return kept;
}

std::string python_identity(std::string_view code) {
    return is_stand_in(code) ? std::string(code) : without_python_spacing(code);
}

}  // namespace

bool is_word_letter(char letter) {
    const auto byte = static_cast<unsigned char>(letter);
    return std::isalnum(byte) != 0 || letter == '_' || byte > 127;
}

std::optional<std::string> python_code(std::string_view value) {
    const std::size_t colon = value.find(':');
    if (colon == value.npos || lowercase(trim(value.substr(0, colon))) != "python") {
        return std::nullopt;
    }
    return std::string(trim(value.substr(colon + 1)));
}

std::vector<std::string_view> options_in_python(const Settings& settings) {
    std::vector<std::string_view> names{"truth", "probability", "inputs", "test-inputs"};
    std::erase_if(names, [&](std::string_view name) { return !python_code(settings.text(name)); });
    names.insert(names.end(), settings.has("estimator") ? 1 : 0, "estimator");
    return names;
}

Settings without_temporary_folders(Settings settings) {
    for (const std::string_view option : file_options) {
        if (std::string name = file_name(settings, option); is_stand_in(name)) {
            settings.set(option, std::move(name));
        }
    }
    return settings;
}

std::string why_unrepeatable(const Settings& settings) {
    std::vector<std::string_view> names;
    for (const std::string_view option : file_options) {
        if (is_stand_in(file_name(settings, option))) {
            names.push_back(option);
        }
    }
    for (const std::string_view option : options_in_python(settings)) {
        if (const std::string text = settings.text(option);
            is_stand_in(python_code(text).value_or(text))) {
            names.push_back(option);
        }
    }
    if (names.empty()) {
        return "";
    }
    return fmt::format(
        "The stored study cannot repeat this run, as its {} came from a Python session.",
        fmt::join(names, " and "));
}

std::string identity::python(const Settings& settings, std::string_view name) {
    return python_identity(trim(settings.text(name)));
}

std::string identity::truth(const Settings& settings, std::string_view name) {
    const std::optional<std::string> code = python_code(settings.text(name));
    return code ? "python:" + python_identity(*code) : formula(settings, name);
}

}  // namespace bvsweep
