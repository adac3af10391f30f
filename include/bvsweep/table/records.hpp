#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

/// Splits text into records and fields. It knows nothing of what they mean.
namespace bvsweep {

/// The delimiter that stands for any run of spaces and tabs.
constexpr char any_space = ' ';

struct TextPosition {
    std::size_t offset = 0;
    std::size_t line = 1;
};

struct Field {
    std::string_view text;  ///< without its enclosing quotes, and the white space at its ends
    bool quoted = false;
    char escape = 0;  ///< what stands before each quote in `text`, if any is escaped

    [[nodiscard]] std::string unescaped() const;
};

/// One line, or several if a quoted field holds line breaks.
struct Record {
    enum class Fault { none, open_quote, too_wide };
    static constexpr std::size_t most_fields = 2'000'000;

    std::vector<Field> fields;
    std::string_view text;
    TextPosition start;
    TextPosition next;
    bool starts_with_hash = false;  ///< a comment, or a row whose first field starts with `#`
    Fault fault = Fault::none;

    /// The number of fields, less the empty ones at the end.
    [[nodiscard]] std::size_t extent() const;
};

class RecordReader {
public:
    RecordReader(std::string_view text, char delimiter, TextPosition start)
        : text_(text), delimiter_(delimiter), at_(start.offset), line_(start.line) {}

    /// Reads the next record that is not blank; false at the end. A fault does not stop it, as a
    /// title or comment may hold anything.
    bool next(Record& record);

private:
    void split(Record& record);
    bool read_quoted(Record& record, Field& field);
    bool read_escaped(Record& record, Field& field, char escape);
    [[nodiscard]] std::size_t after_blanks(std::size_t at) const;
    [[nodiscard]] bool ends_line(std::size_t at) const;
    [[nodiscard]] bool ends_field(std::size_t at) const;

    std::string_view text_;
    char delimiter_;
    std::size_t at_;
    std::size_t line_;
};

/// The start of the line that follows `lines` others, or the end of the text.
TextPosition after_lines(std::string_view text, std::size_t lines);

}  // namespace bvsweep
