#pragma once

#include <span>
#include <string>
#include <string_view>

#include "bvsweep/table/columns.hpp"
#include "bvsweep/table/names.hpp"

/// Typed columns as they pass between the program and the Python package, whose `column_file.py`
/// describes the layout. They are never kept, so it may change with any release.
namespace bvsweep {

bool is_column_file(std::string_view bytes);

/// Throws `InputError`.
TypedTable read_column_file(std::string_view bytes, const TableRequest& request,
                            const ColumnChooser& choose);

std::string write_column_file(std::span<const Column> columns);

}  // namespace bvsweep
