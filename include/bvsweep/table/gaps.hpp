#pragma once

#include "bvsweep/study/table_options.hpp"
#include "bvsweep/table/columns.hpp"
#include "bvsweep/table/remarks.hpp"

namespace bvsweep {

/// Removes the features that have no value in any of `rows`, unless that leaves none.
void leave_out_empty_features(TypedTable& table, const RowList& rows, Remarks& remarks);

/// Those of `rows` that lack no value. Throws `InputError` if there is none, or if there are
/// others and they may not be dropped.
RowList complete_rows(const TypedTable& table, const RowList& rows, const TableRequest& request,
                      Remarks& remarks);

}  // namespace bvsweep
