#pragma once

#include <vector>

#include "bvsweep/table/body.hpp"

namespace bvsweep {

enum class ColumnKind { number, boolean, category };

/// What each column of `body` holds. Throws one `InputError` that names every column which is
/// none of these, with the remedies.
std::vector<ColumnKind> find_column_kinds(const Body& body, const ColumnChoice& choice);

/// For a test table, whose columns must be of the training table's kinds. Throws `InputError`.
void check_column_kinds(const Body& body, const std::vector<ColumnKind>& kinds);

}  // namespace bvsweep
