#include "bvsweep/table/names.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <numeric>
#include <set>

#include "bvsweep/core/errors.hpp"
#include "bvsweep/core/text.hpp"
#include "bvsweep/core/typed_text.hpp"
#include "bvsweep/study/limits.hpp"
#include "bvsweep/table/fields.hpp"

namespace bvsweep {
namespace {

std::string loose_name(std::string_view name) {
    std::string loose = lowercase(on_one_line(as_typed(name)));
    const auto both_spaces = [](char a, char b) { return a == ' ' && b == ' '; };
    loose.erase(std::unique(loose.begin(), loose.end(), both_spaces), loose.end());
    return std::string(without_hash(trim(loose)));
}

std::vector<std::size_t> find_all(const ColumnNames& names, const std::vector<std::string>& wanted,
                                  std::string_view option, std::size_t target) {
    std::vector<std::size_t> columns;
    for (const std::string& name : wanted) {
        columns.push_back(names.find(name, option));
        if (columns.back() == target) {
            throw InputError(
                fmt::format("'{}' is both the --target and among {}", excerpt(name), option));
        }
    }
    return columns;
}

}  // namespace

std::string on_one_line(std::string_view text) {
    std::string line = replace_all(text, "\r\n", " ");
    std::ranges::replace_if(
        line, [](unsigned char c) { return std::iscntrl(c) != 0; }, ' ');
    return line;
}

std::string_view without_hash(std::string_view text) {
    const std::size_t first = text.find_first_not_of('#');
    const bool means_number = first == text.npos || lowercase(text.substr(0, 5)) == "# of ";
    return means_number ? text : trim(text.substr(first));
}

bool is_name_for(std::string_view name, std::string_view typed) {
    if (name.size() > typed.size() + longest_label) {
        return false;
    }
    const std::string own = loose_name(name);
    const std::string wanted = loose_name(typed);
    return own == wanted || own.starts_with(wanted + " # ");
}

ColumnNames::ColumnNames(const std::vector<std::string>& written, std::size_t header_line)
    : sorted_(written.size()), header_line_(header_line) {
    std::map<std::string, std::size_t> uses;
    for (const std::string& name : written) {
        written_.push_back(name.empty() ? fmt::format("Unnamed: {}", written_.size())
                                        : on_one_line(name));
        ++uses[written_.back()];
    }
    std::map<std::string, std::size_t> seen;
    for (const std::string& name : written_) {
        names_.push_back(uses[name] > 1 ? fmt::format("{}#{}", name, ++seen[name]) : name);
    }
    std::iota(sorted_.begin(), sorted_.end(), 0);
    std::ranges::stable_sort(sorted_, {},
                             [&](std::size_t i) { return std::string_view(names_[i]); });
}

bool ColumnNames::is_unnamed(std::size_t column) const {
    return names_[column].starts_with("Unnamed: ");
}

bool ColumnNames::is_shared(std::size_t column) const {
    return names_[column] != written_[column];
}

std::size_t ColumnNames::find(const std::string& name, std::string_view source) const {
    std::vector<std::size_t> found;
    const auto name_at = [&](std::size_t i) { return std::string_view(names_[i]); };
    for (auto at = std::ranges::lower_bound(sorted_, std::string_view(name), {}, name_at);
         at != sorted_.end() && names_[*at] == name; ++at) {
        found.push_back(*at);
    }
    const auto otherwise = [&](auto matches) {
        const bool was_found = !found.empty();
        for (std::size_t i = 0; i < size() && !was_found; ++i) {
            if (matches(names_[i]) || matches(written_[i])) {
                found.push_back(i);
            }
        }
    };
    const std::string lower = lowercase(name);
    otherwise([&](const std::string& own) { return lowercase(own) == lower; });
    otherwise([&](const std::string& own) { return is_name_for(own, name); });
    if (found.size() == 1) {
        return found.front();
    }
    if (!found.empty()) {
        throw InputError(fmt::format(
            "{} '{}' is ambiguous: {} columns have that name; choose one, as in '{}' or '{}'",
            source, excerpt(name), found.size(), excerpt(names_[found[0]]),
            excerpt(names_[found[1]])));
    }
    constexpr std::size_t most_shown = 30;
    std::vector<std::string> shown;
    for (std::size_t i = 0; i < std::min(size(), most_shown); ++i) {
        shown.push_back(excerpt(names_[i]));
    }
    std::string advice;
    if (std::ranges::any_of(names_, [&](const auto& own) { return own.starts_with(name + ","); })) {
        advice = ". In a list, put a name that holds a comma in double quotes";
    } else if (header_line_ > 0 && (to_number(name) || to_number(names_.back()))) {
        advice = fmt::format(". If line {} is no header, give --no-header", header_line_);
    }
    throw InputError(fmt::format("{} '{}' is not a column; the columns are: {}{}{}", source,
                                 excerpt(name), fmt::join(shown, ", "),
                                 size() > most_shown ? ", ..." : "", advice));
}

ColumnChoice choose_columns(const ColumnNames& names, const TableRequest& request,
                            bool keeps_unnamed) {
    const std::size_t target = names.find(request.target, "--target");
    const auto set_of = [&](const std::vector<std::string>& wanted, std::string_view option) {
        const std::vector<std::size_t> columns = find_all(names, wanted, option, target);
        return std::set(columns.begin(), columns.end());
    };
    ColumnChoice choice;
    choice.has_groups = !request.groups.empty() && request.groups != "none";
    const std::size_t groups =
        choice.has_groups ? names.find(request.groups, "--groups") : names.size();
    std::vector<std::size_t> features = find_all(names, request.features, "--features", target);
    for (std::size_t column = 0; request.features.empty() && column < names.size(); ++column) {
        if (column != target && column != groups) {
            (names.is_unnamed(column) && !keeps_unnamed ? choice.unnamed : features)
                .push_back(column);
        }
    }
    const std::set excluded = set_of(request.excluded, "--exclude");
    const auto is_excluded = [&](std::size_t column) { return excluded.contains(column); };
    std::erase_if(features, is_excluded);
    std::erase_if(choice.unnamed, is_excluded);
    if (features.empty() || features.size() > limits::inputs) {
        throw InputError(fmt::format("there are {} besides the target, and 1 to {} are allowed",
                                     counted(features.size(), "column"),
                                     with_commas(limits::inputs)));
    }
    const std::set categorical = set_of(request.categorical, "--categorical");
    for (const std::size_t column : features) {
        choice.used.push_back({column});
        if (categorical.contains(column)) {
            choice.used.back().kind = Column::Kind::category;
        }
    }
    choice.used.push_back({target});
    if (choice.has_groups) {
        choice.used.push_back({groups, Column::Kind::category});
    }
    return choice;
}

std::string as_option_value(const std::vector<std::string>& items) {
    std::string value;
    for (const std::string& whole : items) {
        const std::string item = excerpt(whole);
        const bool needs_quotes =
            item.find(',') != item.npos || item.starts_with('"') || item.starts_with("--");
        value += value.empty() ? "" : ",";
        value += needs_quotes ? '"' + replace_all(item, "\"", "\"\"") + '"' : item;
    }
    const bool is_plain = std::ranges::all_of(value, [](unsigned char c) {
        return std::isalnum(c) != 0 || c == ',' || c == '.' || c == '_' || c == '-';
    });
    return is_plain ? value : "'" + replace_all(value, "'", "'\\''") + "'";
}

std::string quoted_list(const std::vector<std::string>& items, std::size_t most) {
    std::string list;
    for (std::size_t i = 0; i < std::min(items.size(), most); ++i) {
        list += fmt::format("{}'{}'", i == 0 ? "" : ", ", excerpt(items[i]));
    }
    return items.size() > most ? list + ", ..." : list;
}

}  // namespace bvsweep
