#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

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
    /// `missing` adds to the usual spellings of a missing value.
    explicit FieldReader(const std::vector<std::string>& missing);

    [[nodiscard]] FieldValue read(std::string_view text) const;

private:
    std::vector<std::string> missing_words_;
    std::vector<double> missing_numbers_;
};

/// For true/false, yes/no, t/f, y/n and on/off, in either letter case.
std::optional<bool> to_boolean(std::string_view word);
bool is_true_or_false(std::string_view word);

/// The use of the point, or of the comma, in the numbers of one column.
struct DecimalMark {
    std::string example;  ///< the first number that has it; empty if none has
    std::size_t line = 0;
    bool is_decimal = false;  ///< seen where it cannot separate thousands

    void note(std::string_view number, std::size_t in_line);
};

}  // namespace bvsweep
