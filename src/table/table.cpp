#include "bvsweep/table/table.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "bvsweep/core/text.hpp"
#include "bvsweep/table/decoding.hpp"
#include "bvsweep/table/encoder.hpp"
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

/// Such a column may be a time, which is a fair feature, or a mere row number.
void note_row_counters(const Body& body, const std::vector<ColumnKind>& kinds, Remarks& remarks) {
    constexpr std::size_t least_rows = 10;
    if (body.rows() < least_rows || kinds.size() == 2) {
        return;
    }
    for (std::size_t i = 0; i + 1 < kinds.size(); ++i) {
        const std::vector<double>& numbers = body.columns[i].numbers();
        const auto skips = [](double a, double b) { return b != a + 1; };
        if (kinds[i] == ColumnKind::number && (numbers[0] == 0 || numbers[0] == 1) &&
            std::ranges::adjacent_find(numbers, skips) == numbers.end()) {
            const std::string& name = body.columns[i].name;
            remarks.notes.push_back(
                fmt::format("'{}' counts the rows, and is a feature unless you give --exclude {}",
                            excerpt(name), as_option_value({name})));
        }
    }
}

void warn_of_target_copies(const LoadedTables& tables, Remarks& remarks) {
    constexpr std::size_t least_rows = 10;
    const std::size_t width = tables.feature_names.size() + 1;
    const std::size_t rows = tables.rows.size() / width;
    for (std::size_t feature = 0; rows >= least_rows && feature + 1 < width; ++feature) {
        std::size_t row = 0;
        while (row < rows &&
               tables.rows[row * width + feature] == tables.rows[(row + 1) * width - 1]) {
            ++row;
        }
        if (row == rows) {
            remarks.warnings.push_back(fmt::format(
                "the feature '{}' equals the target in every row, so the fits are given "
                "the answer; leave it out with --exclude",
                excerpt(tables.feature_names[feature])));
        }
    }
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
    std::vector<std::string> used_names;
    Body body = read_columns(std::move(bytes), request.file, request, remarks, poll,
                             [&](const ColumnNames& names) {
                                 choice = choose_columns(names, request);
                                 training_width = names.size();
                                 note_shared_names(names, choice, remarks);
                                 return choice;
                             });
    const Encoder encoder = within(request.file, [&] {
        return Encoder(body, find_column_kinds(body, choice), request, remarks);
    });
    note_row_counters(body, encoder.kinds(), remarks);
    poll();
    LoadedTables tables;
    tables.feature_names = encoder.feature_names();
    tables.row_numbers = encoder.complete_rows(body);
    warn_of_totals(body, tables.row_numbers, remarks);
    poll();
    tables.rows =
        within(request.file, [&] { return encoder.encode(body, tables.row_numbers, remarks); });
    warn_of_target_copies(tables, remarks);
    tables.notes = std::move(remarks.notes);
    tables.warnings = std::move(remarks.warnings);
    if (!test_bytes) {
        return tables;
    }

    for (const Column& column : body.columns) {
        used_names.push_back(column.name);
    }
    body = {};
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
        check_column_kinds(body, encoder.kinds());
        const std::vector<std::size_t> rows = encoder.complete_rows(body);
        warn_of_totals(body, rows, remarks);
        return encoder.encode(body, rows, remarks);
    });
    for (const std::string& note : remarks.notes) {
        tables.notes.push_back("the test table: " + note);
    }
    for (const std::string& warning : remarks.warnings) {
        tables.warnings.push_back("the test table: " + warning);
    }
    return tables;
}

}  // namespace bvsweep
