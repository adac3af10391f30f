#include "bvsweep/table/columns.hpp"

#include <fmt/format.h>

#include "bvsweep/core/errors.hpp"
#include "bvsweep/core/text.hpp"
#include "bvsweep/study/limits.hpp"

namespace bvsweep {

TypedTable::TypedTable(std::vector<Column> columns, bool has_groups)
    : features(std::move(columns)) {
    if (has_groups) {
        groups = std::move(features.back());
        features.pop_back();
    }
    target = std::move(features.back());
    features.pop_back();
}

std::vector<const Column*> TypedTable::variables() const {
    std::vector<const Column*> columns;
    columns.reserve(features.size() + 1);
    for (const Column& feature : features) {
        columns.push_back(&feature);
    }
    columns.push_back(&target);
    return columns;
}

std::string TypedTable::place(std::size_t row) const {
    return lines.empty() ? fmt::format("row {}", row + 1) : fmt::format("line {}", lines[row]);
}

std::string TypedTable::place(std::size_t row, const Column& column) const {
    return fmt::format("{}, column {} ('{}')", place(row), column.position + 1,
                       excerpt(column.name));
}

void check_table_size(std::size_t rows, std::size_t columns) {
    if (rows > limits::table_values || rows * columns > limits::table_values) {
        throw InputError(fmt::format("{} of {} are above the limit of {}", counted(rows, "row"),
                                     counted(columns, "column"),
                                     counted(limits::table_values, "value")));
    }
}

}  // namespace bvsweep
