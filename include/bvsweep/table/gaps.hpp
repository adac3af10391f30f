#pragma once

#include "bvsweep/study/table_options.hpp"
#include "bvsweep/table/columns.hpp"
#include "bvsweep/table/remarks.hpp"

namespace bvsweep {

/// Removes the features that have no value in any of `rows`, unless that leaves none.
void leave_out_empty_features(TypedTable& table, const RowNumbers& rows, Remarks& remarks);

/// Those of `rows` that lack no value which the learner needs. Throws `InputError` if there is
/// none, or if there are others and they may not be dropped.
RowNumbers complete_rows(const TypedTable& table, const RowNumbers& rows,
                         const TableRequest& request, Remarks& remarks);

}  // namespace bvsweep
