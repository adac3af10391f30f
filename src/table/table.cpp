#include "bvsweep/table/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "bvsweep/core/text.hpp"
#include "bvsweep/table/column_file.hpp"
#include "bvsweep/table/conversion.hpp"
#include "bvsweep/table/decoding.hpp"
#include "bvsweep/table/encoder.hpp"
#include "bvsweep/table/fields.hpp"
#include "bvsweep/table/gaps.hpp"
#include "bvsweep/table/groups.hpp"
#include "bvsweep/table/leaks.hpp"
#include "bvsweep/table/objections.hpp"
#include "bvsweep/table/text_table.hpp"
#include "bvsweep/table/totals.hpp"
#include "bvsweep/table/word_forms.hpp"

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

template <class Value>
std::string bytes_of(const std::vector<Value>& values) {
    return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(Value)};
}

void raise_objections(const TypedTable& table, const RowNumbers& rows, TextUse use) {
    if (const std::string message = objections_to(table, rows, use); !message.empty()) {
        throw InputError(message);
    }
}

/// One file, from its bytes to the rows and columns that are used.
class TableFile {
public:
    TableFile(std::filesystem::path file, const TableRequest& request, const Poll& poll)
        : file_(std::move(file)), request_(request), poll_(poll) {}

    void read(std::string bytes, const ColumnChooser& choose) {
        // An estimator gets a frame as it was given, unless options change what its values mean.
        const bool gives_original =
            request_.for_estimator && request_.categorical.empty() && request_.missing.empty();
        is_users_frame = gives_original && is_column_file(bytes);
        if (is_users_frame) {
            original_ = file_.filename().string();
        } else if (gives_original && is_parquet(bytes)) {
            original_ = bytes;
        }
        const bool is_converted = is_workbook(bytes) || is_parquet(bytes);
        bytes = within(file_, [&] {
            if (is_converted) {
                return convert_table(bytes, request_, remarks, poll_);
            }
            return is_column_file(bytes) ? std::move(bytes)
                                         : decode_table(std::move(bytes), request_.encoding, poll_);
        });
        const bool is_typed = is_column_file(bytes);
        const std::string_view text = is_typed ? "" : checked_text(bytes);
        // An error may come of the choice of a workbook's sheet, so it says which one that was.
        const std::string sheet = remarks.notes.empty() ? "" : " (" + remarks.notes.front() + ")";
        within(file_.string() + sheet, [&] {
            table = is_typed ? read_column_file(bytes, request_, choose)
                             : read_text_table(text, request_, choose, remarks, poll_);
            rows = rows_without_totals(table, remarks);
        });
        for (Column& feature : table.features) {
            if (!original_.empty()) {
                feature.strays.clear();  // infinite values are the estimator's affair
            }
        }
    }

    /// Appends its three parts of `LoadedTables::estimator_table`.
    void describe(std::vector<std::string>& parts) {
        std::string positions;
        for (const Column* column : table.variables()) {
            positions += fmt::format("{} ", column->position);
        }
        const bool has_original = !original_.empty();
        parts.push_back(has_original ? std::move(original_) : write_column_file(table.features));
        parts.push_back(has_original ? positions : "");
        parts.push_back(bytes_of(rows));
    }

    TypedTable table;
    RowNumbers rows;
    Remarks remarks;
    bool is_users_frame = false;  ///< whose columns an estimator may pick by name or position

private:
    [[nodiscard]] std::string_view checked_text(std::string_view bytes) const {
        try {
            return as_text(bytes, file_.string());
        } catch (const InputError& error) {
            throw InputError(fmt::format(
                "{} CSV, or name its encoding with --encoding, such as cp1252 or utf-16",
                error.what()));
        }
    }

    std::filesystem::path file_;
    const TableRequest& request_;
    const Poll& poll_;
    std::string original_;  ///< Parquet's bytes, or the name under which a frame was pickled
};

void note_shared_names(const ColumnNames& names, const ColumnChoice& choice, Remarks& remarks) {
    std::vector<std::string> shared;
    for (const ColumnChoice::Use& use : choice.used) {
        if (names.is_shared(use.position)) {
            shared.push_back(names[use.position]);
        }
    }
    if (!shared.empty()) {
        remarks.notes.push_back("numbered the columns that share a name: " +
                                quoted_list(shared, 8));
    }
}

void settle_training_table(TableFile& file, const TableRequest& request, const Poll& poll) {
    TypedTable& table = file.table;
    RowNumbers& rows = file.rows;
    Remarks& remarks = file.remarks;
    if (request.features.empty()) {
        if (!file.is_users_frame) {
            leave_out_empty_features(table, rows, remarks);
        }
        leave_out_identifiers(table, rows, file.is_users_frame, remarks);
    }
    poll();
    raise_objections(table, rows, request.for_estimator ? TextUse::anything : TextUse::levels);
    rows = complete_rows(table, rows, request, remarks);
    if (request.features.empty()) {
        refuse_rescaled_target(table, rows, file.is_users_frame, remarks);
    }
    for (const Column* column : table.variables()) {
        if (column->kind == Column::Kind::boolean && !column->levels.empty() &&
            (column != &table.target || std::ranges::all_of(column->levels, is_true_or_false))) {
            remarks.notes.push_back(
                fmt::format("encoded '{}' as 1 for true and 0 for false", excerpt(column->name)));
        }
    }
}

Encoder make_encoder(TableFile& file, const TableRequest& request, LoadedTables& tables) {
    if (!request.for_estimator) {
        return {file.table, file.rows, Encoder::Levels::indicators, file.remarks};
    }
    std::string objections = objections_to(file.table, file.rows, TextUse::levels);
    if (objections.empty() && !Encoder::has_room(file.table, file.rows.size())) {
        objections = "there are too many levels";
    }
    const bool has_levels = std::ranges::any_of(file.table.features, &Column::has_levels);
    if (objections.empty() && has_levels) {
        file.remarks.notes.emplace_back(
            "the estimator gets categories as they are or, if it cannot take them, as indicator "
            "columns");
    }
    std::vector<double> targets;
    for (const std::size_t row : file.rows) {
        targets.push_back(file.table.target.values[row]);
    }
    tables.estimator_table = {objections, has_levels ? "1" : "0", bytes_of(targets)};
    Remarks unsaid;
    return {file.table, file.rows,
            objections.empty() ? Encoder::Levels::indicators : Encoder::Levels::codes, unsaid};
}

void note_target_words(const Column& target, LoadedTables& tables) {
    tables.needs_classes = target.has_levels();
    if (target.has_levels()) {
        tables.target_words = target.levels;
    } else if (target.kind == Column::Kind::boolean) {
        tables.target_words = {"false", "true"};
        for (std::size_t level = target.levels.size(); level-- > 0;) {  // the first spelling wins
            const std::string& word = target.levels[level];
            if (const std::optional<bool> value = to_boolean(word)) {
                tables.target_words[*value ? 1 : 0] = word;
                tables.needs_classes = tables.needs_classes || !is_true_or_false(word);
            }
        }
    }
}

/// Numbers a test table's words as the training table does, and any new ones after those.
void match_target_words(Column& target, std::vector<std::string>& words) {
    std::vector<double> numbers;
    for (const std::string& level : target.levels) {
        words.insert(words.end(), std::ranges::count(words, level) > 0 ? 0 : 1, level);
        numbers.push_back(static_cast<double>(std::ranges::find(words, level) - words.begin()));
    }
    for (double& value : target.values) {
        value = std::isnan(value) ? value : numbers[static_cast<std::size_t>(value)];
    }
}

/// The columns of a test table: the training table's, by their names, and of their kinds.
ColumnChooser same_columns(const TypedTable& training, const TableRequest& request,
                           std::size_t width) {
    return [&, width](const ColumnNames& names) {
        if (request.header == TableRequest::Header::absent && names.size() != width) {
            throw InputError(
                fmt::format("it has {} and the training table {}, so with --no-header they "
                            "cannot be matched",
                            counted(names.size(), "column"), width));
        }
        ColumnChoice choice;
        for (const Column* column : training.variables()) {
            choice.used.push_back({names.find(column->name, "the training table's"), column->kind});
        }
        return choice;
    };
}

}  // namespace

LoadedTables parse_tables(std::string bytes, std::optional<std::string> test_bytes,
                          const TableRequest& request, const Poll& poll) {
    if (!request.sheet.empty() && !is_workbook(bytes) &&
        !(test_bytes && is_workbook(*test_bytes))) {
        throw InputError(
            fmt::format("--sheet is for a workbook, and '{}' is none", request.file.string()));
    }
    TableFile training(request.file, request, poll);
    std::size_t width = 0;
    training.read(std::move(bytes), [&](const ColumnNames& names) {
        width = names.size();
        ColumnChoice choice = choose_columns(names, request, training.is_users_frame);
        note_shared_names(names, choice, training.remarks);
        return choice;
    });
    LoadedTables tables;
    const Encoder encoder = within(request.file, [&] {
        settle_training_table(training, request, poll);
        if (training.table.groups) {
            tables.groups =
                groups_by_column(*training.table.groups, training.rows, training.remarks);
        } else if (request.groups.empty()) {
            tables.groups = groups_of_copies(training.table, training.rows, training.remarks);
            tables.groups_are_copies = !tables.groups.empty();
        }
        poll();
        Encoder own = make_encoder(training, request, tables);
        tables.rows = own.encode(training.table, training.rows, training.remarks);
        return own;
    });
    if (request.for_estimator) {
        training.describe(tables.estimator_table);
    }
    note_target_words(training.table.target, tables);
    warn_of_like_levels(training.table.target.name, tables.target_words, training.remarks);
    tables.feature_names = encoder.feature_names();
    tables.row_numbers = std::move(training.rows);
    tables.notes = std::move(training.remarks.notes);
    tables.warnings = std::move(training.remarks.warnings);
    if (!test_bytes) {
        return tables;
    }

    TableFile test(request.test_file, request, poll);
    test.read(std::move(*test_bytes), same_columns(training.table, request, width));
    within(request.test_file, [&] {
        raise_objections(test.table, test.rows, TextUse::anything);
        test.rows = complete_rows(test.table, test.rows, request, test.remarks);
        if (test.table.target.has_levels()) {
            match_target_words(test.table.target, tables.target_words);
        }
        tables.test_rows = encoder.encode(test.table, test.rows, test.remarks);
    });
    if (request.for_estimator) {
        test.describe(tables.estimator_table);
    }
    if (const std::size_t repeats =
            count_repeated_rows(tables.rows, tables.test_rows, tables.feature_names.size() + 1)) {
        test.remarks.warnings.push_back(
            fmt::format("it shares {} with the training table, which flatters a flexible model",
                        counted(repeats, "row")));
    }
    for (const std::string& note : test.remarks.notes) {
        tables.notes.push_back("the test table: " + note);
    }
    for (const std::string& warning : test.remarks.warnings) {
        tables.warnings.push_back("the test table: " + warning);
    }
    return tables;
}

}  // namespace bvsweep
