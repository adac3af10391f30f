#include "bvsweep/table/field_column.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <span>

#include "bvsweep/core/text.hpp"
#include "bvsweep/study/limits.hpp"
#include "bvsweep/table/word_forms.hpp"

namespace bvsweep {
namespace {

bool is_none(std::string_view word) {
    return word.size() == 4 && lowercase(word) == "none";
}

std::string_view content_of(const std::vector<std::string>& words) {
    const std::span first(words.data(), std::min<std::size_t>(words.size(), 100));
    const auto are_most = [&](auto predicate) {
        return 2 * static_cast<std::size_t>(std::ranges::count_if(first, predicate)) > first.size();
    };
    const auto has_the_unit = [&](const std::string& word) {
        return is_number_with_decoration(word) && decoration_of(word) == decoration_of(words[0]);
    };
    if (are_most(is_date_or_time)) {
        return "dates or times";
    }
    return words.size() > 1 && are_most(has_the_unit) ? "numbers with units or separators" : "";
}

}  // namespace

FieldColumn::FieldColumn(std::string name, ColumnChoice::Use use, std::size_t expected_rows)
    : use_(use) {
    column_.name = std::move(name);
    column_.position = use.position;
    column_.values.reserve(expected_rows);
}

void FieldColumn::add(const Field& field, const FieldValue& value, std::size_t line) {
    using Kind = FieldValue::Kind;
    std::vector<double>& values = column_.values;
    const bool is_number =
        value.kind == Kind::number && std::abs(value.number) <= limits::magnitude;
    const bool is_gap = value.kind == Kind::missing || value.kind == Kind::none;
    if (is_gap && number_count_ + word_count_ == values.size()) {
        column_.first_missing = field.text;
    }
    number_count_ += is_number ? 1 : 0;
    word_count_ += is_number || is_gap ? 0 : 1;
    if (is_number && !use_.needs_levels()) {
        marks_.note(field.text, value, line);
        values.push_back(value.number);
        return;
    }
    if (value.kind != Kind::missing) {
        const auto [level, is_new] =
            level_of_.try_emplace(field.text, static_cast<std::uint32_t>(level_of_.size()));
        if (is_new) {
            column_.levels.push_back(field.unescaped());
        }
        words_.resize(values.size(), no_word);
        words_.push_back(level->second);
    }
    values.push_back(std::nan(""));
}

/// A lone F or N may as well be "female" or "north", so a letter needs its opposite.
bool FieldColumn::holds_booleans() const {
    std::set<std::string> spellings;
    for (const std::string& word : column_.levels) {
        if (!to_boolean(word) && !is_none(word)) {
            return false;
        }
        spellings.insert(lowercase(word));
    }
    const auto is_paired = [&](const char* yes, const char* no) {
        return spellings.contains(yes) == spellings.contains(no);
    };
    return is_paired("t", "f") && is_paired("y", "n") &&
           std::ranges::none_of(column_.values,
                                [](double x) { return x < 0 || (x > 0 && x != 1); });
}

/// By the count of its fields, or of its different values.
bool FieldColumn::is_mostly_numbers() const {
    if (number_count_ >= word_count_) {
        return true;
    }
    std::set<double> distinct;
    for (const double value : column_.values) {
        if (!std::isnan(value) && distinct.size() < column_.levels.size()) {
            distinct.insert(value);
        }
    }
    return distinct.size() == column_.levels.size();
}

Column::Kind FieldColumn::kind() const {
    if (use_.kind) {
        return *use_.kind;
    }
    if (word_count_ > 0 && holds_booleans()) {
        return Column::Kind::boolean;
    }
    return is_mostly_numbers() ? Column::Kind::number : Column::Kind::text;
}

bool FieldColumn::lacks_spellings() const {
    return !use_.kind && number_count_ > 0 && kind() == Column::Kind::text;
}

Column FieldColumn::finish() {
    column_.kind = kind();
    const bool is_boolean = column_.kind == Column::Kind::boolean;
    for (std::size_t row = 0; row < words_.size(); ++row) {
        if (words_[row] == no_word) {
            continue;
        }
        const std::string& word = column_.levels[words_[row]];
        if (is_none(word) && !(column_.has_levels() && word_count_ > 0)) {
            continue;
        }
        if (column_.has_levels()) {
            column_.values[row] = words_[row];
        } else if (const auto truth = is_boolean ? to_boolean(word) : std::nullopt) {
            column_.values[row] = *truth ? 1 : 0;
        } else if (column_.strays.size() < Column::most_strays) {
            column_.strays.push_back({row, word});
        }
    }
    if (column_.kind == Column::Kind::text) {
        column_.other_content = content_of(column_.levels);
    }
    return std::move(column_);
}

}  // namespace bvsweep
