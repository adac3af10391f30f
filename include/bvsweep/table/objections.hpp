#pragma once

#include <string>

#include "bvsweep/table/columns.hpp"

namespace bvsweep {

/// Whether a feature of text may hold anything, or only levels that repeat.
enum class TextUse { anything, levels };

/// One message that names every column which cannot be used in these rows, with the remedies.
/// Empty if there is none.
std::string objections_to(const TypedTable& table, const RowNumbers& rows, TextUse use);

}  // namespace bvsweep
