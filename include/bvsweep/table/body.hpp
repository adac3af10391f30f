#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "bvsweep/core/errors.hpp"
#include "bvsweep/table/field_column.hpp"
#include "bvsweep/table/layout.hpp"
#include "bvsweep/table/names.hpp"

namespace bvsweep {

/// The rows below the header, in the chosen columns.
struct Body {
    std::vector<FieldColumn> columns;  ///< the features, then the target
    std::vector<std::size_t> lines;    ///< where each row starts
    /// The lines of the rows that have a label such as "Total".
    std::vector<std::size_t> lines_called_total;
    char delimiter = ',';

    [[nodiscard]] std::size_t rows() const { return lines.size(); }
};

/// Throws `InputError` for a line that cannot be a row.
Body read_body(std::string_view text, const Layout& layout, const ColumnNames& names,
               const ColumnChoice& choice, const TableRequest& request, Remarks& remarks,
               const Poll& poll);

}  // namespace bvsweep
