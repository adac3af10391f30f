#include "bvsweep/study/parameters.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "bvsweep/core/text.hpp"
#include "bvsweep/study/python_text.hpp"
#include "bvsweep/study/settings.hpp"

namespace bvsweep {
namespace {

/// The text in pieces that are each a word or a number, or what lies between those.
std::vector<std::string_view> words_and_gaps(std::string_view text) {
    std::vector<std::string_view> pieces;
    while (!text.empty()) {
        const auto* const end = std::ranges::find(text, !is_word_letter(text[0]), is_word_letter);
        pieces.emplace_back(text.begin(), end);
        text.remove_prefix(pieces.back().size());
    }
    return pieces;
}

void check_parameter_name(const std::string& name) {
    const auto is_plain = [](char letter) {
        return is_word_letter(letter) && (letter & 0x80) == 0;
    };
    if (name.empty() || std::isalpha(static_cast<unsigned char>(name[0])) == 0 ||
        !std::ranges::all_of(name, is_plain)) {
        throw InputError(fmt::format(
            "'{}' is no name: it must be a letter, and then letters, digits or _", excerpt(name)));
    }
    // The second row are the keywords of the Python package's functions, which take axes too.
    constexpr std::string_view taken =
        " K lambda lambda_ intercept n sigma seed pi e "
        " along ax color curves data label legend path quantity relative title tuned yscale ";
    const bool is_input = name[0] == 'x' && name.find_first_not_of("0123456789", 1) == name.npos;
    if (is_input || taken.find(" " + name + " ") != taken.npos) {
        throw InputError(fmt::format("the name '{}' has a meaning already; choose another", name));
    }
}

Parameters parse_parameters(std::string_view text) {
    Parameters parameters;
    for (const std::string& item : split(text, ';')) {
        const std::size_t equals = item.find('=');
        if (equals == item.npos || equals + 1 == item.size()) {
            throw InputError("write NAME=LIST, as in C=0.1,1,10");
        }
        const std::string name(trim(item.substr(0, equals)));
        check_parameter_name(name);
        if (std::ranges::count(parameters, name, &Parameter::name) > 0) {
            throw InputError(fmt::format("{} is defined twice", name));
        }
        parameters.push_back({name, std::string(trim(item.substr(equals + 1)))});
    }
    return parameters;
}

}  // namespace

Parameters parameters_of(const Settings& settings) {
    return settings.has("param") ? settings.parse("param", parse_parameters) : Parameters{};
}

std::string format_parameters(const Parameters& parameters) {
    std::string text;
    for (const auto& [name, value] : parameters) {
        text += fmt::format("{}{}={}", text.empty() ? "" : "; ", name, value);
    }
    return text;
}

bool mentions(std::string_view code, std::string_view name) {
    if (code.ends_with('>')) {  // as in <function f, 1a2b, of a b>
        code.remove_prefix(std::min(code.rfind(", of "), code.size()));
    }
    return std::ranges::count(words_and_gaps(code), name) > 0;
}

Parameters mentioned_in(std::string_view code, Parameters parameters) {
    std::erase_if(parameters, [&](const Parameter& own) { return !mentions(code, own.name); });
    return parameters;
}

bool problem_uses(const Settings& settings, std::string_view name) {
    return std::ranges::any_of(run_options(), [&](const Option& option) {
        if (option.group != Option::Group::simulation || !settings.has(option.name)) {
            return false;
        }
        const std::string text = settings.text(option.name);
        return (option.value_name == "EXPR" || python_code(text)) && mentions(text, name);
    });
}

std::string substitute(std::string_view formula, const Parameters& parameters) {
    std::string text;
    for (const std::string_view piece : words_and_gaps(formula)) {
        const auto found = std::ranges::find(parameters, piece, &Parameter::name);
        if (found == parameters.end()) {
            text += piece;
        } else {  // a single word may be a function's name
            const std::string& value = found->value;
            text += std::ranges::all_of(value, is_word_letter) ? value : "(" + value + ")";
        }
    }
    return text;
}

}  // namespace bvsweep
