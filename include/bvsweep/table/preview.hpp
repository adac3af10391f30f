#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "bvsweep/table/fields.hpp"
#include "bvsweep/table/records.hpp"

namespace bvsweep {

/// How a record's fields agree with the columns that hold numbers.
struct Agreement {
    std::size_t numbers = 0;  ///< as in a row
    std::size_t words = 0;    ///< as in a header
};

/// What the rows of a table look like.
struct RowShape {
    enum class Role { text, comment, commented_row };

    std::vector<bool> is_numeric;  ///< one for each field of a typical row
    std::size_t numeric_columns = 0;

    [[nodiscard]] std::size_t width() const { return is_numeric.size(); }
    [[nodiscard]] Agreement agreement(const Record& record, const FieldReader& reader,
                                      std::size_t first_column = 0) const;

    /// Tells comments from rows that start with `#`, such as `#N/A,2` or `#ff0000,2`.
    [[nodiscard]] Role role(const Record& record, const FieldReader& reader) const;
};

/// The first records of a text, as one delimiter splits them.
struct Preview {
    Preview(std::string_view text, TextPosition start, char delimiter_tried,
            const FieldReader& reader);

    char delimiter;
    std::vector<Record> records;
    RowShape shape;
    std::vector<std::size_t> typical_rows;  ///< the records of the shape's width that hold a number
    std::size_t typical_extent = 0;         ///< their median
    double share_of_numbers = 0;            ///< among their fields that are not missing
};

/// The text of a header's first field, without the `#` that makes its line a comment.
std::string_view without_hash(std::string_view text);

}  // namespace bvsweep
