#include "bvsweep/study/study_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "bvsweep/core/text.hpp"
#include "bvsweep/core/typed_text.hpp"
#include "bvsweep/study/covariance_spec.hpp"
#include "bvsweep/study/options.hpp"

namespace bvsweep {
namespace {

constexpr std::array<std::pair<std::string_view, std::string_view>, 4> quote_pairs{
    {{"\"", "\""}, {"'", "'"}, {"\u201c", "\u201d"}, {"\u2018", "\u2019"}}};

bool is_blank_or_comment(std::string_view text) {
    text = trim(text);
    return text.empty() || text.front() == '#' || text.front() == ';';
}

/// The text between the quotes, if they enclose the whole value. A doubled quote stands for one.
std::optional<std::string> quoted_value(std::string_view text) {
    for (const auto& [open, close] : quote_pairs) {
        if (!text.starts_with(open)) {
            continue;
        }
        std::string value;
        text.remove_prefix(open.size());
        for (auto at = text.find(close); at != text.npos; at = text.find(close)) {
            value.append(text.substr(0, at));
            text.remove_prefix(at + close.size());
            if (!text.starts_with(close)) {
                return is_blank_or_comment(text) ? std::optional(value) : std::nullopt;
            }
            value.append(close);
            text.remove_prefix(close.size());
        }
        throw InputError("a quote is not closed");
    }
    return std::nullopt;
}

/// A comment starts after white space, so that `run#3.csv` is a name.
std::string bare_value(std::string_view text, std::string_view comment_marks = "#;") {
    for (std::size_t at = 0; at < text.size(); ++at) {
        if (comment_marks.find(text[at]) == text.npos) {
            continue;
        }
        const std::string_view before = trim(text.substr(0, at));
        if (at == 0 || before.size() < at) {
            return std::string(before);
        }
    }
    return std::string(text);
}

/// The NAME of `[model NAME]`. Any other section, a bare `[model]` too, is only a caption.
std::optional<std::string> model_heading(std::string_view line) {
    constexpr std::string_view opening = "[model ";
    std::size_t end = line.find(']');
    while (end != line.npos && !is_blank_or_comment(line.substr(end + 1))) {
        end = line.find(']', end + 1);
    }
    if (!lowercase(line).starts_with(opening) || end == line.npos) {
        return std::nullopt;
    }
    return std::string(trim(line.substr(opening.size(), end - opening.size())));
}

/// An input lies beside its study file. The output goes to the current folder.
bool names_input_file(const Option& option, std::string_view value) {
    if (option.name == "covariance") {
        return names_covariance_file(value);
    }
    return option.value_name == "FILE" && option.group != Option::Group::control;
}

void read_line(std::string_view line, const std::filesystem::path& folder, const std::string& place,
               Settings& settings) {
    const auto equals = line.find('=');
    const std::string name = bare_value(trim(as_typed(line.substr(0, equals))));
    const Option* const option = find_option(name);
    if (equals == line.npos && (option == nullptr || !option->is_flag())) {
        throw InputError(fmt::format("expected 'name = value', found '{}'", excerpt(line)));
    }
    if (option == nullptr) {
        throw InputError(unknown_option_message(name));
    }
    const bool repeats = settings.has(option->name);
    if (repeats && option->name != "param") {
        throw InputError(fmt::format("{} is set twice", option->name));
    }
    const bool bare_flag = equals == line.npos || line.substr(0, equals).find('#') != line.npos;
    const std::string_view written = bare_flag ? "true" : trim(line.substr(equals + 1));
    // Semicolons part the weights of classes.
    std::string value = quoted_value(written).value_or(
        bare_value(written, option->name == "probability" ? "#" : "#;"));
    if (trim(value).empty()) {
        throw InputError(fmt::format("{} has no value", option->name));
    }
    if (names_input_file(*option, value)) {
        value = (folder / value).string();
    }
    settings.set(option->name, repeats ? settings.text(option->name) + "; " + value : value, place);
}

}  // namespace

StudyFile parse_sections(std::string_view bytes, const std::filesystem::path& path) {
    const std::string text =
        replace_all(replace_all(as_text(bytes, path.string()), "\r\n", "\n"), "\r", "\n");
    StudyFile file;
    std::size_t number = 0;
    for (const std::string& line : split(text, '\n')) {
        const std::string place = fmt::format("{}, line {}", path.string(), ++number);
        const std::optional<std::string> name = model_heading(line);
        if (name) {
            file.models.emplace_back().set("name", *name, place);
        }
        const bool is_section = name || (line.starts_with('[') && bare_value(line).ends_with(']'));
        if (is_blank_or_comment(as_typed(line)) || is_section) {
            continue;
        }
        try {
            read_line(line, path.parent_path(), place,
                      file.models.empty() ? file.shared : file.models.back());
        } catch (const InputError& error) {
            throw InputError(fmt::format("{}: {}", place, error.what()));
        }
    }
    return file;
}

Settings parse_study_file(std::string_view bytes, const std::filesystem::path& path) {
    return parse_sections(bytes, path).shared;
}

bool sets_nothing(const Settings& settings) {
    return std::none_of(run_options().begin(), run_options().end(),
                        [&](const Option& option) { return settings.has(option.name); });
}

std::string format_study_file(const Settings& settings) {
    std::string text;
    for (const Option& option : run_options()) {
        if (option.group == Option::Group::control || !settings.has(option.name)) {
            continue;
        }
        std::string value = settings.text(option.name);
        if (value.find_first_of("#;\"'") != value.npos || value != trim(value) ||
            value.starts_with("\u201c") || value.starts_with("\u2018")) {
            value = fmt::format("\"{}\"", replace_all(value, "\"", "\"\""));
        }
        text += fmt::format("{} = {}\n", option.name, value);
    }
    return text;
}

}  // namespace bvsweep
