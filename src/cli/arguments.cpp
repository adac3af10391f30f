#include "bvsweep/cli/arguments.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>
#include <boost/program_options/value_semantic.hpp>

#include "bvsweep/core/errors.hpp"
#include "bvsweep/core/text.hpp"
#include "bvsweep/core/typed_text.hpp"
#include "bvsweep/study/values.hpp"

namespace bvsweep {
namespace {

namespace po = boost::program_options;

/// Boost only splits the words. Values stay text, as its conversions let -1 wrap and nan through.
std::vector<po::option> split_words(const Words& words, std::span<const Option> options) {
    po::options_description known;
    for (const Option& option : options) {
        const std::string names =
            fmt::format("{}{}{}", option.name, option.letter.empty() ? "" : ",", option.letter);
        if (option.is_flag()) {
            known.add_options()(names.c_str(), "");
        } else {
            known.add_options()(names.c_str(), po::value<std::string>());
        }
    }
    namespace style = po::command_line_style;
    return po::command_line_parser(words)
        .options(known)
        .style((style::unix_style & ~style::allow_guessing) | style::case_insensitive)
        .run()
        .options;
}

/// A flag may be repeated, but not contradicted.
void set_flag(std::string_view name, const std::string& value, Arguments& arguments) {
    const auto [earlier, is_new] = arguments.options.emplace(name, value);
    try {
        if (!is_new && parse_flag(earlier->second) != parse_flag(value)) {
            throw InputError("it is switched both on and off; give it once");
        }
    } catch (const InputError& error) {
        throw InputError(fmt::format("--{}: {}", name, error.what()));
    }
}

/// Word processors turn the hyphens of a pasted command into dashes.
void refuse_typeset_option(const std::string& word) {
    const std::string typed = as_typed(word);
    const Option* const option = typed.starts_with('-') && !word.starts_with('-')
                                     ? find_option(typed.substr(0, typed.find('=')))
                                     : nullptr;
    if (std::error_code unknown; option != nullptr && !std::filesystem::exists(word, unknown)) {
        throw InputError(fmt::format("'{}' starts with a typeset dash; type --{} with two hyphens",
                                     excerpt(word), option->name));
    }
}

/// Takes out each `--flag=no`, which overrides a study file and which Boost would refuse.
Words take_flag_values(const Words& words, Arguments& arguments) {
    Words rest;
    for (const std::string& word : words) {
        const std::size_t equals = word.starts_with("--") ? word.find('=') : word.npos;
        const Option* option = equals == word.npos ? nullptr : find_option(word.substr(0, equals));
        if (option != nullptr && option->is_flag()) {
            set_flag(option->name, word.substr(equals + 1), arguments);
        } else {
            rest.push_back(word);
        }
    }
    return rest;
}

}  // namespace

Arguments parse_arguments(std::string_view command, const Words& words,
                          std::span<const Option> options) {
    Arguments arguments;
    std::vector<po::option> parsed;
    try {
        // The other commands ask only whether a flag is there, and would read `--force=no` as yes.
        parsed =
            split_words(command == "run" ? take_flag_values(words, arguments) : words, options);
    } catch (const po::unknown_option& error) {
        const std::string word = split(error.get_option_name(), '=').front();
        throw InputError(command == "run"
                             ? unknown_option_message(word)
                             : fmt::format("unknown option '{}'; see 'bvsweep {} --help'",
                                           excerpt(word), command));
    } catch (const po::error& error) {
        throw InputError(error.what());
    }

    for (const po::option& option : parsed) {
        if (option.position_key >= 0) {
            refuse_typeset_option(option.value.front());
            arguments.files.emplace_back(option.value.front());
            continue;
        }
        if (option.value.empty()) {
            set_flag(option.string_key, "true", arguments);
            continue;
        }
        const std::string& value = option.value.front();
        if (trim(value).empty() || value.starts_with("--") || value == "-q") {
            throw InputError(fmt::format("--{} needs a value, but is followed by '{}'",
                                         option.string_key, excerpt(value)));
        }
        // Elsewhere a line break is a space, which here would name another file.
        if (value.find_first_of("\r\n") != value.npos &&
            std::ranges::find(options, option.string_key, &Option::name)->value_name == "FILE") {
            throw InputError(
                fmt::format("--{}: the file's name has a line break", option.string_key));
        }
        std::string& stored = arguments.options[option.string_key];
        if (!stored.empty() && option.string_key != "param") {
            throw InputError(fmt::format("--{} is given twice; a list is written with commas",
                                         option.string_key));
        }
        stored +=
            (stored.empty() ? "" : "; ") + replace_all(replace_all(value, "\r", " "), "\n", " ");
    }
    return arguments;
}

void protect_inputs(const std::filesystem::path& output,
                    const std::vector<std::filesystem::path>& inputs) {
    for (const std::filesystem::path& input : inputs) {
        if (std::error_code missing; std::filesystem::equivalent(output, input, missing)) {
            throw InputError(fmt::format("--output '{}': it is also an input; choose another name",
                                         output.string()));
        }
    }
}

}  // namespace bvsweep
