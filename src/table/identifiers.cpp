#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <span>

#include "bvsweep/core/text.hpp"
#include "bvsweep/table/leaks.hpp"
#include "bvsweep/table/names.hpp"

namespace bvsweep {
namespace {

/// "passenger" and "id", for `PassengerId` or `passenger_id`.
std::vector<std::string> words_of_name(std::string_view name) {
    std::string spaced;
    bool after_small_letter = false;
    for (const unsigned char letter : name) {
        spaced += after_small_letter && std::isupper(letter) != 0 ? " " : "";
        spaced += std::isalpha(letter) != 0 || letter >= 0x80U ? static_cast<char>(letter) : ' ';
        after_small_letter = std::islower(letter) != 0;
    }
    return split(trim(lowercase(spaced)), ' ');
}

bool is_named_as_identifier(const Column& column) {
    constexpr auto last = std::to_array<std::string_view>(
        {"id", "uid", "uuid", "identifier", "key", "serial", "no", "nr", "idx"});
    constexpr auto whole = std::to_array<std::string_view>({"index", "row", "rowid", "rownames"});
    const std::vector<std::string> words = words_of_name(column.name);
    return words.front() == "id" || std::ranges::count(last, words.back()) > 0 ||
           (words.size() == 1 && std::ranges::count(whole, words.front()) > 0);
}

bool is_named_as_time(const Column& column) {
    constexpr auto times = std::to_array<std::string_view>(
        {"t", "ts", "time", "timestamp", "date", "datetime", "year", "yr", "quarter", "month",
         "week", "day", "hour", "minute", "second", "sec", "period", "epoch", "age"});
    return std::ranges::any_of(words_of_name(column.name), [&](const std::string& word) {
        return std::ranges::any_of(times, [&](std::string_view time) {
            return word == time || word == std::string(time) + 's';
        });
    });
}

/// The column's values, rising, if they are whole and only the copies of a row share one.
std::vector<double> labels_of_rows(const TypedTable& table, const Column& column,
                                   const RowNumbers& rows) {
    std::vector<std::pair<double, std::size_t>> sorted;
    for (const std::size_t row : rows) {
        if (const double value = column.values[row]; value == std::floor(value)) {
            sorted.emplace_back(value, row);
        } else if (!std::isnan(value)) {
            return {};
        }
    }
    // Most columns repeat a value early, which spares them the sorting of all their rows.
    const std::vector<const Column*> variables = table.variables();
    std::vector<double> labels;
    for (const std::size_t count : {std::min<std::size_t>(sorted.size(), 2000), sorted.size()}) {
        std::ranges::sort(std::span(sorted).first(count));
        labels.clear();
        for (std::size_t i = 0; i < count; ++i) {
            const auto differs = [&](const Column* other) {
                return std::islessgreater(other->values[sorted[i].second],
                                          other->values[sorted[i - 1].second]);
            };
            if (i == 0 || sorted[i].first != sorted[i - 1].first) {
                labels.push_back(sorted[i].first);
            } else if (std::ranges::any_of(variables, differs)) {
                return {};
            }
        }
    }
    return labels;
}

/// The birthday problem: so many measurements in so narrow a range would not all differ.
bool is_too_dense_for_chance(const std::vector<double>& labels) {
    const double range = labels.back() - labels.front() + 1;
    double chance = 1;
    for (std::size_t taken = 0; taken < labels.size(); ++taken) {
        chance *= 1 - static_cast<double>(taken) / range;
    }
    return chance < 5e-4;  // which the numbers 1 to 10 just reach
}

enum class Numbering { none, time, counter, identifier };

Numbering numbering_of(const TypedTable& table, const Column& column, const RowNumbers& rows) {
    constexpr std::size_t least_labels = 5;
    const std::vector<double> labels = labels_of_rows(table, column, rows);
    if (column.kind == Column::Kind::category || !column.other_content.empty() ||
        labels.size() < least_labels) {
        return Numbering::none;
    }
    if (column.kind == Column::Kind::text) {
        const auto is_code = [](const std::string& text) { return text.find(' ') == text.npos; };
        const bool names_rows =
            2 * labels.size() >= rows.size() &&
            (is_named_as_identifier(column) || std::ranges::all_of(column.levels, is_code));
        return names_rows ? Numbering::identifier : Numbering::none;
    }
    if (is_named_as_identifier(column)) {
        return Numbering::identifier;
    }
    // Few distinct rows that each come many times are the settings of an experiment.
    if (4 * labels.size() < rows.size() || !is_too_dense_for_chance(labels)) {
        return Numbering::none;
    }
    const bool are_years = labels.front() >= 1800 && labels.back() <= 2100;
    return are_years || is_named_as_time(column) ? Numbering::time : Numbering::counter;
}

}  // namespace

void leave_out_identifiers(TypedTable& table, const RowNumbers& rows, bool only_warns,
                           Remarks& remarks) {
    std::vector<Numbering> numberings;
    numberings.reserve(table.features.size());
    for (const Column& column : table.features) {
        numberings.push_back(numbering_of(table, column, rows));
    }
    const Numbering last_kept = std::max(Numbering::time, std::ranges::min(numberings));
    std::vector<Column> kept;
    for (std::size_t i = 0; i < numberings.size(); ++i) {
        Column& column = table.features[i];
        const std::string name = excerpt(column.name);
        if (numberings[i] > last_kept && !only_warns) {
            remarks.notes.push_back(fmt::format(
                "left out '{}', which numbers or names the rows; to use it, list it in --features",
                name));
            continue;
        }
        if (numberings[i] > last_kept) {
            remarks.warnings.push_back(
                fmt::format("'{}' numbers or names the rows. Unless the estimator leaves it out, "
                            "give --exclude {}",
                            name, as_option_value({column.name})));
        } else if (numberings[i] != Numbering::none && numberings.size() > 1) {
            remarks.notes.push_back(
                fmt::format("'{}' counts the rows, and is a feature unless you give --exclude {}",
                            name, as_option_value({column.name})));
        } else if (numberings[i] == Numbering::none && words_of_name(column.name).back() == "id" &&
                   column.kind != Column::Kind::category) {
            remarks.warnings.push_back(fmt::format(
                "'{0}' is a feature, though named as an identifier. If its rows belong together, "
                "give --groups {1}; --categorical {1} makes its values levels",
                name, as_option_value({column.name})));
        }
        kept.push_back(std::move(column));
    }
    table.features = std::move(kept);
}

}  // namespace bvsweep
