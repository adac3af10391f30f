#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "bvsweep/study/table_options.hpp"
#include "bvsweep/table/fields.hpp"
#include "bvsweep/table/records.hpp"
#include "bvsweep/table/remarks.hpp"

namespace bvsweep {

/// What the rows of a table look like. Here true and false count as numbers.
struct RowShape {
    std::vector<bool> is_numeric;  ///< one for each field of a row

    [[nodiscard]] std::size_t width() const { return is_numeric.size(); }
    /// Whether it has a number in most columns of numbers, and a word in none.
    [[nodiscard]] bool is_row(const Record& record, const FieldReader& reader) const;
    /// Tells comments from rows that start with `#`, such as `#N/A,2` or `#ff0000,2`.
    [[nodiscard]] bool is_comment(const Record& record, const FieldReader& reader) const;
};

/// Where a table's rows are, and how they are split.
struct Layout {
    char delimiter = ',';
    std::vector<std::string> names;  ///< as written: some may be empty, or the same
    std::size_t header_line = 0;     ///< 0 with --no-header
    TextPosition body;
    RowShape shape;
    std::size_t comments = 0;  ///< above `body`
};

/// By the rules of docs/tables.md. Throws `InputError` if there is no header, or if the lines above
/// it look like data.
Layout find_layout(std::string_view text, const TableRequest& request, Remarks& remarks);

/// The same choice for a text that has no target.
char find_delimiter(std::string_view text);

}  // namespace bvsweep
