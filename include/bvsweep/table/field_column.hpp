#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

#include "bvsweep/table/fields.hpp"
#include "bvsweep/table/records.hpp"

namespace bvsweep {

/// The fields of one column, before it is known whether they are numbers or levels.
class FieldColumn {
public:
    struct Word {
        std::string text;
        std::size_t line = 0;  ///< of its first use
        bool is_none = false;  ///< see `FieldValue::Kind::none`
    };

    /// Further words are not told apart, so that a column of identifiers takes little memory.
    static constexpr std::size_t most_words = 100'000;

    FieldColumn(std::string column_name, std::size_t column_position, std::size_t expected_rows);

    /// Throws `InputError` for a number beyond the limit.
    void add(const Field& field, const FieldValue& value, std::size_t line);

    /// NaN where there is a word, or nothing.
    [[nodiscard]] const std::vector<double>& numbers() const { return numbers_; }
    /// Null where there is a number, or nothing.
    [[nodiscard]] const Word* word(std::size_t row) const;
    /// The different words in their order of appearance.
    [[nodiscard]] const std::vector<Word>& words() const { return words_; }

    /// "line 8, column 2 ('age')".
    [[nodiscard]] std::string place(std::size_t line) const;

    std::string name;
    std::size_t position;  ///< from 0
    std::size_t number_count = 0;
    std::size_t word_count = 0;  ///< without "None"
    std::string first_missing;   ///< its spelling
    DecimalMark point;
    DecimalMark comma;

private:
    std::uint32_t code_for(std::string text, std::size_t line, bool is_none);

    std::vector<double> numbers_;
    std::vector<std::uint32_t> codes_;  ///< 1 + a row's index in `words_`, up to the last word
    std::vector<Word> words_;
    std::unordered_map<std::string, std::uint32_t> code_of_;
};

}  // namespace bvsweep
