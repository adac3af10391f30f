#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "bvsweep/study/table_options.hpp"
#include "bvsweep/table/preview.hpp"
#include "bvsweep/table/remarks.hpp"

namespace bvsweep {

/// Where a table's rows are, and how they are split.
struct Layout {
    char delimiter = ',';
    std::vector<std::string> names;  ///< as written: some may be empty, or the same
    std::size_t header_line = 0;     ///< 0 with --no-header
    TextPosition body;
    RowShape shape;
    std::size_t comments = 0;  ///< above `body`
};

/// The header is a line above the first row. Throws `InputError` if there is none, or if the
/// lines above it look like data.
Layout find_layout(std::string_view text, const TableRequest& request, Remarks& remarks);

}  // namespace bvsweep
