#include "bvsweep/table/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "bvsweep/core/text.hpp"
#include "bvsweep/table/column_kinds.hpp"
#include "bvsweep/table/decoding.hpp"
#include "bvsweep/table/encoder.hpp"
#include "bvsweep/table/gaps.hpp"
#include "bvsweep/table/groups.hpp"
#include "bvsweep/table/leaks.hpp"
#include "bvsweep/table/totals.hpp"

namespace bvsweep {
namespace {

/// Runs `step`, with the file's name in front of its errors.
template <class Step>
auto within(const std::filesystem::path& file, Step step) {
    try {
        return step();
    } catch (const InputError& error) {
        throw InputError(fmt::format("{}: {}", file.string(), error.what()));
    }
}

/// `choose` gives the `ColumnChoice` for the table's `ColumnNames`.
template <class Choose>
Body read_columns(std::string bytes, const std::filesystem::path& file, const TableRequest& request,
                  Remarks& remarks, const Poll& poll, Choose choose) {
    bytes = within(file, [&] { return decode_table(std::move(bytes), request.encoding, poll); });
    std::string_view text;
    try {
        text = as_text(bytes, file.string());
    } catch (const InputError& error) {
        throw InputError(
            fmt::format("{} CSV, or name its encoding with --encoding, such as cp1252 or utf-16",
                        error.what()));
    }
    return within(file, [&] {
        const Layout layout = find_layout(text, request, remarks);
        const ColumnNames names(layout.names, layout.header_line);
        return read_body(text, layout, names, choose(names), request, remarks, poll);
    });
}

void note_shared_names(const ColumnNames& names, const ColumnChoice& choice, Remarks& remarks) {
    std::vector<std::string> shared;
    for (const std::size_t column : choice.used) {
        if (names.is_shared(column)) {
            shared.push_back(names[column]);
        }
    }
    if (!shared.empty()) {
        remarks.notes.push_back("numbered the columns that share a name: " +
                                quoted_list(shared, 8));
    }
}

Column typed_column(const FieldColumn& fields, ColumnKind kind, Remarks& remarks) {
    Column column;
    column.name = fields.name;
    column.position = fields.position;
    column.values = fields.numbers();
    column.first_missing = fields.first_missing;
    std::map<std::string, double> codes;
    for (std::size_t row = 0; kind != ColumnKind::number && row < column.values.size(); ++row) {
        double& value = column.values[row];
        const FieldColumn::Word* const word = fields.word(row);
        if (kind == ColumnKind::boolean) {
            column.kind = Column::Kind::boolean;
            value = word != nullptr && !word->is_none ? (to_boolean(word->text) == true ? 1 : 0)
                                                      : value;
            continue;
        }
        column.kind = Column::Kind::category;
        if (word != nullptr ? !word->is_none || fields.word_count > 0 : !std::isnan(value)) {
            const auto [code, is_new] =
                codes.emplace(word != nullptr ? word->text : fmt::to_string(value),
                              static_cast<double>(codes.size()));
            if (is_new) {
                column.levels.push_back(code->first);
            }
            value = code->second;
        }
    }
    if (kind == ColumnKind::boolean) {
        remarks.notes.push_back(
            fmt::format("encoded '{}' as 1 for true and 0 for false", excerpt(column.name)));
    }
    return column;
}

TypedTable typed_table(const Body& body, const std::vector<ColumnKind>& kinds, Remarks& remarks) {
    TypedTable table;
    for (std::size_t i = 0; i + 1 < kinds.size(); ++i) {
        table.features.push_back(typed_column(body.columns[i], kinds[i], remarks));
    }
    table.target = typed_column(body.columns.back(), kinds.back(), remarks);
    table.lines = body.lines;
    for (const std::size_t line : body.lines_called_total) {
        table.rows_called_total.push_back(static_cast<std::size_t>(
            std::ranges::lower_bound(body.lines, line) - body.lines.begin()));
    }
    return table;
}

ColumnChoice same_columns(const ColumnNames& names, const std::vector<std::string>& used) {
    ColumnChoice choice;
    for (const std::string& name : used) {
        choice.used.push_back(names.find(name, "the training table's"));
    }
    return choice;
}

}  // namespace

LoadedTables parse_tables(std::string bytes, std::optional<std::string> test_bytes,
                          const TableRequest& request, const Poll& poll) {
    Remarks remarks;
    ColumnChoice choice;
    std::size_t training_width = 0;
    std::optional<std::size_t> group_position;
    std::vector<std::string> used_names;
    Body body = read_columns(
        std::move(bytes), request.file, request, remarks, poll, [&](const ColumnNames& names) {
            choice = choose_columns(names, request);
            if (!request.groups.empty() && request.groups != "none") {
                group_position = names.find(request.groups, "--groups");
                choice.used.insert(choice.used.begin(), *group_position);
                if (request.features.empty()) {
                    choice.used.erase(std::remove(choice.used.begin() + 1, choice.used.end() - 1,
                                                  *group_position),
                                      choice.used.end() - 1);
                }
            }
            training_width = names.size();
            note_shared_names(names, choice, remarks);
            return choice;
        });
    std::optional<Column> groups;
    if (group_position) {
        groups = typed_column(body.columns.front(), ColumnKind::category, remarks);
        body.columns.erase(body.columns.begin());
    }
    LoadedTables tables;
    TypedTable table;
    const Encoder encoder = within(request.file, [&] {
        table = typed_table(body, find_column_kinds(body, choice), remarks);
        table.groups = std::move(groups);
        body = {};
        RowList rows = rows_without_totals(table, remarks);
        if (request.features.empty() && !table.features.empty()) {
            leave_out_empty_features(table, rows, remarks);
            leave_out_identifiers(table, rows, remarks);
        }
        poll();
        rows = complete_rows(table, rows, request, remarks);
        if (request.features.empty()) {
            refuse_rescaled_target(table, rows, remarks);
        }
        if (table.groups) {
            tables.groups = groups_by_column(*table.groups, rows, remarks);
        } else if (request.groups.empty()) {
            tables.groups = groups_of_copies(table, rows, remarks);
            tables.groups_are_copies = !tables.groups.empty();
        }
        poll();
        Encoder own(table, rows, remarks);
        tables.rows = own.encode(table, rows, remarks);
        tables.row_numbers = std::move(rows);
        return own;
    });
    tables.feature_names = encoder.feature_names();
    tables.notes = std::move(remarks.notes);
    tables.warnings = std::move(remarks.warnings);
    if (!test_bytes) {
        return tables;
    }

    std::vector<ColumnKind> kinds;
    for (const Column* column : table.variables()) {
        used_names.push_back(column->name);
        kinds.push_back(column->has_levels()                    ? ColumnKind::category
                        : column->kind == Column::Kind::boolean ? ColumnKind::boolean
                                                                : ColumnKind::number);
    }
    remarks = {};
    body = read_columns(
        std::move(*test_bytes), request.test_file, request, remarks, poll,
        [&](const ColumnNames& names) {
            if (request.header == TableRequest::Header::absent && names.size() != training_width) {
                throw InputError(
                    fmt::format("it has {} and the training table {}, so with --no-header they "
                                "cannot be matched",
                                counted(names.size(), "column"), training_width));
            }
            return same_columns(names, used_names);
        });
    tables.test_rows = within(request.test_file, [&] {
        check_column_kinds(body, kinds);
        table = typed_table(body, kinds, remarks);
        return encoder.encode(
            table, complete_rows(table, rows_without_totals(table, remarks), request, remarks),
            remarks);
    });
    if (const std::size_t repeats =
            count_repeated_rows(tables.rows, tables.test_rows, tables.feature_names.size() + 1)) {
        remarks.notes.push_back(
            fmt::format("it shares {} with the training table", counted(repeats, "row")));
    }
    for (const std::string& note : remarks.notes) {
        tables.notes.push_back("the test table: " + note);
    }
    for (const std::string& warning : remarks.warnings) {
        tables.warnings.push_back("the test table: " + warning);
    }
    return tables;
}

}  // namespace bvsweep
