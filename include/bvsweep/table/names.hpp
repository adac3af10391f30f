#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "bvsweep/study/table_options.hpp"
#include "bvsweep/table/columns.hpp"

namespace bvsweep {

/// With a space for each line break or other control character.
std::string on_one_line(std::string_view text);

/// The text of a header's first field, without the `#` that makes its line a comment.
std::string_view without_hash(std::string_view text);

/// Whether `typed` means the column `name`, letter case, spacing and a comment's `#` aside.
bool is_name_for(std::string_view name, std::string_view typed);

/// Gives every column a name that an option can use: `Unnamed: 0` for one that has none, as in
/// pandas, and `a#1` and `a#2` for two that are called `a`.
class ColumnNames {
public:
    /// `header_line` is for messages, and 0 if there is no header.
    ColumnNames(const std::vector<std::string>& written, std::size_t header_line);

    [[nodiscard]] std::size_t size() const { return names_.size(); }
    [[nodiscard]] const std::string& operator[](std::size_t column) const { return names_[column]; }
    [[nodiscard]] bool is_unnamed(std::size_t column) const;
    [[nodiscard]] bool is_shared(std::size_t column) const;

    /// Throws `InputError`, which starts with `source`, unless just one column has that name.
    [[nodiscard]] std::size_t find(const std::string& name, std::string_view source) const;

private:
    std::vector<std::string> written_;
    std::vector<std::string> names_;
    std::vector<std::size_t> sorted_;  ///< the columns, by name
    std::size_t header_line_;
};

struct ColumnChoice {
    struct Use {
        std::size_t position = 0;
        /// Given by an option, or to a test table by the training table.
        std::optional<Column::Kind> kind = std::nullopt;

        [[nodiscard]] bool needs_levels() const {
            return kind == Column::Kind::category || kind == Column::Kind::text;
        }
    };

    std::vector<Use> used;  ///< the features, the target, and the groups if there are any
    bool has_groups = false;
    std::vector<std::size_t> unnamed;  ///< left out, though no option said so
};

using ColumnChooser = std::function<ColumnChoice(const ColumnNames&)>;

/// Throws `InputError`.
ColumnChoice choose_columns(const ColumnNames& names, const TableRequest& request,
                            bool keeps_unnamed);

/// A list as it is typed after `--exclude` or `--missing` in a shell.
std::string as_option_value(const std::vector<std::string>& items);

/// "'a', 'b', 'c'", shortened with "..." after `most`.
std::string quoted_list(const std::vector<std::string>& items, std::size_t most);

}  // namespace bvsweep
