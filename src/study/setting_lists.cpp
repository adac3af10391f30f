#include "bvsweep/study/setting_lists.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "bvsweep/core/text.hpp"
#include "bvsweep/core/typed_text.hpp"
#include "bvsweep/study/covariance_spec.hpp"
#include "bvsweep/study/limits.hpp"
#include "bvsweep/study/parameters.hpp"
#include "bvsweep/study/python_text.hpp"
#include "bvsweep/study/resolve.hpp"
#include "bvsweep/study/values.hpp"

namespace bvsweep {
namespace {

constexpr Interval any_value{-limits::lambda, limits::lambda};

/// A comma inside brackets, as in the tuple (10, 10), separates nothing.
std::vector<std::string> items_of(std::string_view text) {
    std::vector<std::string> items;
    std::ptrdiff_t depth = 0;
    for (const std::string& piece : split(text, ',')) {
        if (depth > 0) {
            items.back() += ", " + piece;
        } else if (!piece.empty()) {
            items.push_back(piece);
        }
        for (const char letter : piece) {
            depth += std::ranges::count("([{", letter) - std::ranges::count(")]}", letter);
        }
    }
    return items;
}

/// A number, or a range of them.
bool is_numeric(std::string_view item) {
    const std::vector<std::string> parts = split(lowercase(as_typed(item)), ':');
    return std::isfinite(to_number(parts[0]).value_or(NAN)) ||
           (parts.size() > 1 && (parts[0] == "lin" || parts[0] == "log" || parts[0] == "rep"));
}

/// Python tells 1 from 1.0, so a number keeps its spelling, and a range is whole or real
/// throughout.
std::vector<std::string> values_in(const std::string& item, bool are_counts) {
    if (!is_numeric(item) || item.find(':') == item.npos) {
        return {is_numeric(item) ? as_typed(item) : item};
    }
    std::vector<double> numbers = parse_list(item, any_value);
    const bool are_whole = are_counts || std::ranges::all_of(numbers, [](double number) {
                               return number == std::round(number);
                           });
    std::vector<std::string> values;
    for (const double number : numbers) {
        const std::string text = fmt::to_string(number);
        const bool looks_whole = text.find_first_of(".e") == text.npos;
        values.push_back(are_whole ? fmt::format("{:.0f}", number)
                                   : text + (looks_whole ? ".0" : ""));
    }
    return values;
}

/// Numbers are sorted, and words keep their order. Each counts once.
void fill_values(std::string_view text, bool are_counts, SettingList& list) {
    const std::vector<std::string> items = items_of(text);
    const bool has_words = !std::ranges::all_of(items, is_numeric);
    if (!has_words) {
        parse_list(text, any_value);  // for its messages, such as that on 10,000
    }
    std::map<double, std::string> by_number;
    for (const std::string& item : items) {
        for (std::string& value : values_in(item, are_counts)) {
            if (!has_words) {
                by_number.emplace(parse_number(value, any_value), std::move(value));
            } else if (std::ranges::count(list.values, value) == 0) {
                list.values.push_back(value);
                list.axis.words.push_back(std::move(value));
            }
            if (list.values.size() > limits::variants) {
                throw InputError("the limit is " + counted(limits::variants, "value"));
            }
        }
    }
    list.axis.is_whole = !has_words;
    for (const auto& [number, value] : by_number) {
        list.axis.numbers.push_back(number);
        list.values.push_back(value);
        const bool is_count = are_counts || (list.is_parameter && std::abs(number) < 1e15 &&
                                             value.find_first_of(".eE") == value.npos);
        list.axis.is_whole = list.axis.is_whole && is_count;
    }
}

bool is_list(const Option& option, const std::string& text) {
    const bool is_file = option.name == "covariance" && names_covariance_file(text);
    return !is_file && !python_code(text) &&
           (text.find(',') != text.npos || (is_numeric(text) && text.find(':') != text.npos));
}

SettingList list_of_option(const Settings& settings, const Option& option) {
    SettingList list{std::string(option.name), false, false, {}, {}};
    Axis& axis = list.axis;
    const bool are_counts = option.value_name == "COUNT" || option.value_name == "D";
    settings.parse(option.name,
                   [&](std::string_view text) { fill_values(lowercase(text), are_counts, list); });
    const bool names_dataset = option.name == "noise" || option.name == "inputs";
    axis.name = replace_all(option.name, "-", "_") + (names_dataset ? "_" : "");
    axis.meaning = option.help.substr(0, option.help.find_first_of(";:("));
    axis.meaning = trim(axis.meaning);
    const bool is_metric = option.name == "metric";
    axis.role = option.group == Option::Group::simulation || is_metric ? Axis::Role::problem
                                                                       : Axis::Role::model;
    axis.least_possible = are_counts ? 1 : 0;
    axis.ceiling = option.ceiling;
    list.shares_fits =
        is_metric || (axis.words.empty() && option.name == chosen_learner(settings).staged_by);
    return list;
}

SettingList list_of_parameter(const Settings& settings, const Parameter& parameter) {
    SettingList list{parameter.name, true, false, {}, {}};
    settings.parse("param", [&](std::string_view) { fill_values(parameter.value, false, list); });
    const bool changes_data = problem_uses(settings, parameter.name);
    if (!changes_data && !mentions(settings.text("estimator"), parameter.name)) {
        settings.refuse("param", fmt::format("nothing uses {}; write it in a formula or in "
                                             "--estimator, in the same letter case",
                                             parameter.name));
    }
    list.axis.name = parameter.name;
    list.axis.meaning =
        changes_data ? "a parameter of the problem" : "a parameter of the estimator";
    list.axis.role = changes_data ? Axis::Role::problem : Axis::Role::model;
    return list;
}

}  // namespace

std::vector<SettingList> find_lists(const Settings& settings) {
    std::vector<SettingList> lists;
    for (const Option& option : run_options()) {
        if (option.makes_an_axis() && settings.has(option.name) &&
            is_list(option, settings.text(option.name))) {
            lists.push_back(list_of_option(settings, option));
        }
    }
    for (const Parameter& parameter : parameters_of(settings)) {
        lists.push_back(list_of_parameter(settings, parameter));
    }
    std::ranges::stable_sort(lists, {}, [](const SettingList& list) {
        return std::pair(is_model_axis(list.axis), list.shares_fits);
    });
    return lists;
}

std::vector<Settings> combinations(const Settings& settings, std::span<const SettingList> lists) {
    std::size_t count = 1;
    for (const SettingList& list : lists) {
        if ((count *= list.shares_fits ? 1 : list.values.size()) > limits::variants) {
            settings.refuse(list.is_parameter ? "param" : list.name,
                            fmt::format("with it the lists have more combinations than the limit "
                                        "of {}; K, lambda, n and sigma do not count",
                                        with_commas(limits::variants)));
        }
    }
    std::vector<Settings> all(count, settings);
    for (std::size_t index = 0; index < count; ++index) {
        Parameters parameters;
        std::size_t stride = count;
        for (const SettingList& list : lists) {
            if (list.shares_fits) {
                all[index].replace(list.name, fmt::to_string(fmt::join(list.values, ",")));
                continue;
            }
            stride /= list.values.size();
            const std::string& value = list.values[index / stride % list.values.size()];
            if (list.is_parameter) {
                parameters.push_back({list.name, value});
            } else {
                all[index].replace(list.name, value);
            }
        }
        if (!parameters.empty()) {
            all[index].replace("param", format_parameters(parameters));
        }
    }
    return all;
}

}  // namespace bvsweep
