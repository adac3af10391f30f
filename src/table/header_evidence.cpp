#include "bvsweep/table/header_evidence.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <set>

#include "bvsweep/core/text.hpp"

namespace bvsweep {
namespace {

bool is_whole_number(double value) {
    return value == std::floor(value);
}

bool is_year(double value) {
    return is_whole_number(value) && value >= 1500 && value <= 2200;
}

bool rises_strictly(const std::vector<double>& values) {
    return std::ranges::adjacent_find(values, std::greater_equal<>()) == values.end();
}

bool falls_strictly(const std::vector<double>& values) {
    return std::ranges::adjacent_find(values, std::less_equal<>()) == values.end();
}

bool steps_by(const std::vector<double>& values, double step) {
    return std::ranges::adjacent_find(values, [&](double a, double b) { return b - a != step; }) ==
           values.end();
}

std::vector<Field> fields_below(const Preview& preview, std::size_t line, std::size_t column) {
    std::vector<Field> fields;
    for (const std::size_t row : preview.typical_rows) {
        if (row > line && column < preview.shape.width()) {
            fields.push_back(preview.records[row].fields[column]);
        }
    }
    return fields;
}

/// A number above words, a whole number above fractions, or one far outside the column's range.
bool stands_out(double name, const std::vector<Field>& column, const FieldReader& reader) {
    std::vector<double> values;
    std::size_t words = 0;
    for (const Field& field : column) {
        const FieldValue value = reader.read(field.text);
        words += value.kind == FieldValue::Kind::word ? 1 : 0;
        if (value.kind == FieldValue::Kind::number) {
            values.push_back(value.number);
        }
    }
    if (values.size() < 2) {
        return values.empty() && words > 0;
    }
    const auto [low, high] = std::ranges::minmax(values);
    const auto wholes = static_cast<std::size_t>(std::ranges::count_if(values, is_whole_number));
    return (is_whole_number(name) && 2 * wholes < values.size()) || name < low - (high - low) ||
           name > high + (high - low);
}

}  // namespace

Evidence evidence_of_numeric_names(const Preview& preview, std::size_t line,
                                   const FieldReader& reader) {
    const Record& record = preview.records[line];
    std::vector<double> names;
    std::size_t standing_out = 0;
    bool only_names_are_quoted = true;
    bool has_years_below = false;
    for (std::size_t i = 0; i < record.fields.size(); ++i) {
        const Field& field = record.fields[i];
        const FieldValue value = reader.read(without_hash(field.text));
        if (value.kind == FieldValue::Kind::number) {
            const std::vector<Field> below = fields_below(preview, line, i);
            names.push_back(value.number);
            standing_out += stands_out(value.number, below, reader) ? 1 : 0;
            has_years_below =
                has_years_below || std::ranges::any_of(below, [&](const Field& other) {
                    return is_year(reader.read(other.text).number);
                });
            const bool is_numeric = i < preview.shape.width() && preview.shape.is_numeric[i];
            // A missing value is quoted by some writers that leave numbers bare.
            const auto is_quoted_number = [](const Field& other) {
                return other.quoted && !other.text.empty();
            };
            only_names_are_quoted = only_names_are_quoted && field.quoted &&
                                    !value.has_decimal_comma &&
                                    !(is_numeric && std::ranges::any_of(below, is_quoted_number));
        }
    }
    if (names.empty()) {
        return Evidence::none;
    }
    if (only_names_are_quoted) {
        return Evidence::strong;
    }
    const bool most_stand_out = 2 * standing_out > names.size();
    const bool are_ordered = rises_strictly(names) || falls_strictly(names);
    const bool are_even = names.size() > 2 && steps_by(names, names[1] - names[0]) && are_ordered;
    const bool are_years = std::ranges::all_of(names, is_year);
    const bool are_the_only_years = names.size() > 1 && are_ordered && !has_years_below;
    const bool count_columns = names.size() > 1 && steps_by(names, 1) && names[0] == 0;
    if ((are_years && (most_stand_out || are_even || are_the_only_years)) ||
        ((count_columns || are_even) && most_stand_out)) {
        return Evidence::strong;
    }
    const bool all_stand_out = names.size() > 1 && standing_out == names.size();
    return count_columns || (are_even && names.size() > 4) || (are_ordered && all_stand_out)
               ? Evidence::weak
               : Evidence::none;
}

bool has_row_names(const Preview& preview, std::size_t line) {
    const std::size_t names = preview.records[line].fields.size();
    if (names + 1 != preview.shape.width() || preview.typical_extent <= names) {
        return false;
    }
    const std::vector<Field> labels = fields_below(preview, line, 0);
    std::set<std::string_view> distinct;
    std::vector<double> numbers;
    for (const Field& label : labels) {
        distinct.insert(label.text);
        if (const auto number = label.quoted ? std::nullopt : to_number(label.text)) {
            numbers.push_back(*number);
        }
    }
    // Between commas, a spare field that rises may be the front of a number with a decimal comma.
    const bool is_index = std::ranges::all_of(numbers, is_whole_number) &&
                          (preview.delimiter != ',' || steps_by(numbers, 1));
    return distinct.size() == labels.size() && is_index;
}

}  // namespace bvsweep
