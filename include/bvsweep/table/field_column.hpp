#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "bvsweep/table/columns.hpp"
#include "bvsweep/table/fields.hpp"
#include "bvsweep/table/names.hpp"

namespace bvsweep {

/// The fields of one column of text, before its type is known. The text must outlive it.
class FieldColumn {
public:
    FieldColumn(std::string name, ColumnChoice::Use use, std::size_t expected_rows);

    void add(const Field& field, const FieldValue& value, std::size_t line);

    [[nodiscard]] std::size_t position() const { return use_.position; }
    [[nodiscard]] const DecimalMarks& marks() const { return marks_; }

    /// Whether it is text with numbers in it, of which only the values were kept. As levels, 3.1
    /// and 3.10 differ, so it must be read again as text.
    [[nodiscard]] bool lacks_spellings() const;

    /// Leaves this one without values.
    Column finish();

private:
    static constexpr std::uint32_t no_word = UINT32_MAX;

    [[nodiscard]] Column::Kind kind() const;
    [[nodiscard]] bool holds_booleans() const;
    [[nodiscard]] bool is_mostly_numbers() const;

    ColumnChoice::Use use_;
    Column column_;                     ///< with the numbers as values, and the words as levels
    std::vector<std::uint32_t> words_;  ///< each row's level, up to the last row that has one
    std::unordered_map<std::string_view, std::uint32_t> level_of_;
    std::size_t number_count_ = 0;
    std::size_t word_count_ = 0;  ///< without "None"
    DecimalMarks marks_;
};

}  // namespace bvsweep
