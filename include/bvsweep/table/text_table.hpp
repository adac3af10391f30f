#pragma once

#include <string_view>

#include "bvsweep/core/errors.hpp"
#include "bvsweep/table/columns.hpp"
#include "bvsweep/table/names.hpp"
#include "bvsweep/table/remarks.hpp"

namespace bvsweep {

/// The chosen columns of delimited text. Throws `InputError` for a line that cannot be a row.
TypedTable read_text_table(std::string_view text, const TableRequest& request,
                           const ColumnChooser& choose, Remarks& remarks, const Poll& poll);

}  // namespace bvsweep
