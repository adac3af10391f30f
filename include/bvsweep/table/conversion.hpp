#pragma once

#include <string>
#include <string_view>

#include "bvsweep/core/errors.hpp"
#include "bvsweep/study/table_options.hpp"
#include "bvsweep/table/remarks.hpp"

/// The formats that libraries of the Python package read.
namespace bvsweep {

bool is_workbook(std::string_view bytes);
bool is_parquet(std::string_view bytes);

/// A workbook's sheet as CSV, or Parquet as a column file. Throws `InputError`.
std::string convert_table(std::string_view bytes, const TableRequest& request, Remarks& remarks,
                          const Poll& poll);

}  // namespace bvsweep
