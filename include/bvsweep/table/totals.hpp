#pragma once

#include <cstddef>
#include <vector>

#include "bvsweep/table/body.hpp"

namespace bvsweep {

/// Warns if one of `rows` is labelled as a total, or holds the sums of the others. It stays in the
/// table, since only the user can know.
void warn_of_totals(const Body& body, const std::vector<std::size_t>& rows, Remarks& remarks);

}  // namespace bvsweep
