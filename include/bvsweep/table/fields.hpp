#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "bvsweep/study/table_options.hpp"
#include "bvsweep/table/records.hpp"

/// What the text of one field means.
namespace bvsweep {

/// Longer texts are not looked into, since the wrong delimiter makes one field of a whole line.
constexpr std::size_t longest_label = 1000;

struct FieldValue {
    enum class Kind {
        number,
        missing,
        none,  ///< "None", which is missing among numbers, and a level among words
        word,  ///< any other text, "inf" included
    };

    Kind kind = Kind::missing;
    double number = 0;
    bool has_decimal_comma = false;
};

class FieldReader {
public:
    explicit FieldReader(const TableRequest& request);

    [[nodiscard]] FieldValue read(std::string_view text) const;

    /// Its text without a comment, which is a space and `#` after a number or a gap's mark. So
    /// `12#A` and `Unit # A` are whole.
    [[nodiscard]] std::string_view without_comment(const Field& field) const;

private:
    char decimal_mark_;
    std::vector<std::string> missing_words_;
    std::vector<double> missing_numbers_;
};

/// For true/false, yes/no, t/f, y/n and on/off, in either letter case.
std::optional<bool> to_boolean(std::string_view word);
bool is_true_or_false(std::string_view word);

/// The use of the point and of the comma in some numbers.
class DecimalMarks {
public:
    void note(std::string_view number, const FieldValue& value, std::size_t line);
    void add(const DecimalMarks& other);

    /// Throws `InputError` if both are used, or if one may as well separate thousands.
    void check(char delimiter) const;

private:
    struct Use {
        std::string example;  ///< the first number that has the mark; empty if none has
        std::size_t line = 0;
        bool is_decimal = false;  ///< seen where it cannot separate thousands
    };

    Use point_;
    Use comma_;
};

}  // namespace bvsweep
