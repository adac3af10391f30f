#pragma once

#include "bvsweep/table/columns.hpp"
#include "bvsweep/table/remarks.hpp"

/// Features that would give the answer away. A user who lists the features is not asked. With
/// `only_warns` they stay, for an estimator that picks its own columns from the user's frame.
namespace bvsweep {

/// Removes the features that number or name the rows, except a time and the only feature.
void leave_out_identifiers(TypedTable& table, const RowNumbers& rows, bool only_warns,
                           Remarks& remarks);

/// Throws `InputError` if one of several features is the target in another unit, rounded or not.
/// The `rows` have a target.
void refuse_rescaled_target(const TypedTable& table, const RowNumbers& rows, bool only_warns,
                            Remarks& remarks);

}  // namespace bvsweep
