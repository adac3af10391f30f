#include "bvsweep/table/table.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "bvsweep/core/text.hpp"
#include "bvsweep/study/limits.hpp"
#include "bvsweep/table/cell_reader.hpp"
#include "bvsweep/table/csv.hpp"

namespace bvsweep {
namespace {

std::size_t find_column(const std::vector<std::string>& names, const std::string& wanted,
                        std::string_view option) {
    for (const bool exact : {true, false}) {
        const auto matches = [&](const std::string& name) {
            return exact ? name == wanted : lowercase(name) == lowercase(wanted);
        };
        const auto count = std::count_if(names.begin(), names.end(), matches);
        if (count > 1) {
            throw InputError(fmt::format("{} '{}' is ambiguous: {} columns have that name", option,
                                         excerpt(wanted), count));
        }
        if (count == 1) {
            return static_cast<std::size_t>(std::find_if(names.begin(), names.end(), matches) -
                                            names.begin());
        }
    }
    constexpr std::size_t most_shown = 30;
    std::vector<std::string> shown;
    for (std::size_t i = 0; i < std::min(names.size(), most_shown); ++i) {
        shown.push_back(excerpt(names[i]));
    }
    throw InputError(fmt::format("{} '{}' is not a column; the columns are: {}{}", option,
                                 excerpt(wanted), fmt::join(shown, ", "),
                                 names.size() > most_shown ? ", ..." : ""));
}

/// The features, then the target. A column without a name, such as an index, is no feature.
std::vector<std::size_t> choose_columns(const std::vector<std::string>& names,
                                        const TableRequest& request) {
    if (names.empty()) {
        throw InputError("there is no header row with column names");
    }
    const std::size_t target = find_column(names, request.target, "--target");
    std::vector<std::size_t> columns;
    for (const std::string& name : request.features) {
        columns.push_back(find_column(names, name, "--features"));
        if (columns.back() == target) {
            throw InputError(fmt::format("'{}' is both the --target and among --features", name));
        }
    }
    for (std::size_t column = 0; request.features.empty() && column < names.size(); ++column) {
        if (column != target && !names[column].empty() && !names[column].starts_with("Unnamed: ")) {
            columns.push_back(column);
        }
    }
    if (columns.empty() || columns.size() > limits::inputs) {
        throw InputError(fmt::format("there are {} besides the target, and 1 to {} are allowed",
                                     counted(columns.size(), "column"),
                                     with_commas(limits::inputs)));
    }
    columns.push_back(target);
    return columns;
}

/// Before any cell is read, so that a table above the limit is refused at once.
void check_size(std::string_view body, std::size_t columns) {
    const auto lines = static_cast<std::size_t>(std::count(body.begin(), body.end(), '\n'));
    if (lines * columns > limits::table_values && body.size() > 2 * limits::table_values) {
        throw InputError(fmt::format("{} of {} are above the limit of {}", counted(lines, "line"),
                                     counted(columns, "column"),
                                     counted(limits::table_values, "value")));
    }
}

}  // namespace

Table parse_table(std::string_view text, const TableRequest& request) {
    const CsvHeader header = find_header(text, request.target);
    const std::vector<std::size_t> columns = choose_columns(header.names, request);
    check_size(header.body, columns.size());

    Table table;
    for (std::size_t i = 0; i + 1 < columns.size(); ++i) {
        table.feature_names.push_back(header.names[columns[i]]);
    }
    CellReader reader(header.delimiter);
    std::string first_gap;
    const std::string absent;
    read_records(header, [&](const CsvRecord& record) {
        if (record.cells.size() > header.names.size()) {
            throw InputError(fmt::format(
                "line {} has {} cells, but the header names {}; name every column, and quote any "
                "cell that holds the delimiter",
                record.line, record.cells.size(), header.names.size()));
        }
        bool complete = true;
        for (const std::size_t column : columns) {
            const CellPlace place{record.line, column, header.names[column]};
            const std::string& cell = column < record.cells.size() ? record.cells[column] : absent;
            const std::optional<double> value = reader.read(cell, place);
            if (!value && first_gap.empty()) {
                first_gap = fmt::format("{}: the value is missing ('{}')", place.describe(), cell);
            }
            complete = complete && value;
            table.values.push_back(value.value_or(0));
        }
        if (!complete) {
            table.values.resize(table.values.size() - columns.size());
            ++table.dropped_rows;
        } else {
            table.row_numbers.push_back(table.row_numbers.size() + table.dropped_rows);
        }
    });
    reader.finish();
    if (table.dropped_rows > 0 && !request.drop_missing) {
        throw InputError(fmt::format("{}; fill it in, or drop the {} with --drop-missing",
                                     first_gap, counted(table.dropped_rows, "incomplete row")));
    }
    if (table.values.empty()) {
        throw InputError("there is no complete row below the header");
    }
    return table;
}

}  // namespace bvsweep
