#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "bvsweep/table/columns.hpp"
#include "bvsweep/table/remarks.hpp"

/// The rows that must stay on one side of every split. Groups are numbered from 0 in their order
/// of appearance, and the list is empty if each row is on its own.
namespace bvsweep {

std::vector<std::uint32_t> groups_by_column(const Column& column, const RowNumbers& rows,
                                            Remarks& remarks);

/// Rows that are equal in all features and the target, unless they are so by chance.
std::vector<std::uint32_t> groups_of_copies(const TypedTable& table, const RowNumbers& rows,
                                            Remarks& remarks);

/// How many of `test_rows` are among `rows`. Both hold `width` values a row.
std::size_t count_repeated_rows(const std::vector<double>& rows,
                                const std::vector<double>& test_rows, std::size_t width);

}  // namespace bvsweep
