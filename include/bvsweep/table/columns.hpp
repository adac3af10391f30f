#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace bvsweep {

/// One typed column of a table, with a value for every row of the file.
struct Column {
    /// A `category` was declared one, by its type or by --categorical. Other words are `text`.
    enum class Kind { number, boolean, category, text };
    /// A field that a column of numbers cannot hold, such as a word. Its value is NaN.
    struct Stray {
        std::size_t row = 0;
        std::string text;
    };
    static constexpr std::size_t most_strays = 1000;

    std::string name;
    std::size_t position = 0;  ///< in the file, from 0
    Kind kind = Kind::number;
    std::vector<double> values;       ///< a number, 0 or 1, or an index of `levels`; NaN for a gap
    std::vector<std::string> levels;  ///< of a category or text; else the words that it had
    std::string first_missing;        ///< how its first gap is spelled
    std::vector<Stray> strays;        ///< the first ones
    std::string_view
        other_content;  ///< what text holds that is no levels, such as "dates or times"

    [[nodiscard]] bool has_levels() const { return kind == Kind::category || kind == Kind::text; }
};

/// Indices of a table's rows, rising.
using RowNumbers = std::vector<std::size_t>;

/// The columns of a file that a study uses.
struct TypedTable {
    TypedTable() = default;
    /// From the features, the target, and the groups if there are any.
    TypedTable(std::vector<Column> columns, bool has_groups);

    std::vector<Column> features;
    Column target;
    std::optional<Column> groups;
    std::vector<std::size_t> lines;  ///< where each row starts; empty if the file is not text
    RowNumbers rows_called_total;

    [[nodiscard]] std::size_t rows() const { return target.values.size(); }
    /// The features, then the target.
    [[nodiscard]] std::vector<const Column*> variables() const;
    /// "line 8", or "row 7".
    [[nodiscard]] std::string place(std::size_t row) const;
    /// "line 8, column 2 ('age')".
    [[nodiscard]] std::string place(std::size_t row, const Column& column) const;
};

/// Throws `InputError` if so many rows and columns are above the limit of a table.
void check_table_size(std::size_t rows, std::size_t columns);

}  // namespace bvsweep
