#pragma once

#include <cstddef>

#include "bvsweep/table/preview.hpp"

/// The two kinds of header that only the rows below can vouch for.
namespace bvsweep {

enum class Evidence { none, weak, strong };

/// That the numbers in record `line` of the preview are names, such as years, and not data.
Evidence evidence_of_numeric_names(const Preview& preview, std::size_t line,
                                   const FieldReader& reader);

/// Whether each row starts with a name of its own, for which the header in record `line` has no
/// field. R and pandas write tables so.
bool has_row_names(const Preview& preview, std::size_t line);

}  // namespace bvsweep
