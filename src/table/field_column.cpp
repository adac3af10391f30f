#include "bvsweep/table/field_column.hpp"

#include <fmt/format.h>

#include <cmath>

#include "bvsweep/core/errors.hpp"
#include "bvsweep/core/text.hpp"
#include "bvsweep/study/limits.hpp"

namespace bvsweep {

FieldColumn::FieldColumn(std::string column_name, std::size_t column_position,
                         std::size_t expected_rows)
    : name(std::move(column_name)), position(column_position) {
    numbers_.reserve(expected_rows);
}

void FieldColumn::add(const Field& field, const FieldValue& value, std::size_t line) {
    using Kind = FieldValue::Kind;
    if (value.kind == Kind::number) {
        if (std::abs(value.number) > limits::magnitude) {
            throw InputError(fmt::format(
                "{}: '{}' is beyond the limit of {}; if it marks a missing value, name it with "
                "--missing",
                place(line), excerpt(field.text), limits::magnitude));
        }
        (value.has_decimal_comma ? comma : point).note(field.text, line);
        numbers_.push_back(value.number);
        ++number_count;
        return;
    }
    if (value.kind != Kind::word && number_count + word_count == numbers_.size()) {
        first_missing = field.text;
    }
    if (value.kind != Kind::missing) {
        codes_.resize(numbers_.size());
        codes_.push_back(code_for(field.unescaped(), line, value.kind == Kind::none));
        word_count += value.kind == Kind::word ? 1 : 0;
    }
    numbers_.push_back(std::nan(""));
}

std::uint32_t FieldColumn::code_for(std::string text, std::size_t line, bool is_none) {
    if (const auto known = code_of_.find(text); known != code_of_.end()) {
        return known->second;
    }
    if (words_.size() == most_words) {
        words_.push_back({"...", line, false});
    } else if (words_.size() < most_words) {
        code_of_.emplace(text, static_cast<std::uint32_t>(words_.size() + 1));
        words_.push_back({std::move(text), line, is_none});
    }
    return static_cast<std::uint32_t>(words_.size());
}

const FieldColumn::Word* FieldColumn::word(std::size_t row) const {
    return row < codes_.size() && codes_[row] > 0 ? &words_[codes_[row] - 1] : nullptr;
}

std::string FieldColumn::place(std::size_t line) const {
    return fmt::format("line {}, column {} ('{}')", line, position + 1, excerpt(name));
}

}  // namespace bvsweep
