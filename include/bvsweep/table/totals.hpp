#pragma once

#include <string_view>

#include "bvsweep/table/columns.hpp"
#include "bvsweep/table/remarks.hpp"

namespace bvsweep {

/// As "Total" or "Sum".
bool is_total_label(std::string_view text);

/// All rows but one that holds the sums of the others. Throws `InputError` for a row that is
/// labelled as a total and does not hold them, since only the user can know what it is.
RowNumbers rows_without_totals(const TypedTable& table, Remarks& remarks);

}  // namespace bvsweep
