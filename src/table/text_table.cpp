#include "bvsweep/table/text_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "bvsweep/core/text.hpp"
#include "bvsweep/table/field_column.hpp"
#include "bvsweep/table/layout.hpp"
#include "bvsweep/table/totals.hpp"

namespace bvsweep {
namespace {

/// Counts the lines of one kind, for a single remark about them all.
struct LineTally {
    std::size_t count = 0;
    std::size_t first = 0;

    void add(const Record& record) { first = count++ == 0 ? record.start.line : first; }

    [[nodiscard]] std::string describe() const {
        return count == 1 ? fmt::format("line {}", first)
                          : fmt::format("{}, from line {}", counted(count, "line"), first);
    }
};

struct UnnamedColumn {
    std::size_t position = 0;
    bool is_filled = false;
    bool has_fraction = false;
};

/// As `-----  ---` or `|---|:--|` under the header.
bool is_ruled_line(std::string_view text) {
    return text.find_first_not_of("-=+|: \t") == text.npos &&
           (text.find("--") != text.npos || text.find("==") != text.npos);
}

/// Reads the rows below the header, in the chosen columns.
class BodyReader {
public:
    BodyReader(std::string_view text, const Layout& layout, const ColumnNames& names,
               const ColumnChoice& choice, const TableRequest& request, const Poll& poll)
        : layout_(layout), names_(names), request_(request), reader_(request) {
        // Counted before any field is read, so that a table above the limit is refused at once. A
        // value takes two bytes or more, which keeps blank lines from counting for much.
        const std::string_view rest = text.substr(layout.body.offset);
        const std::size_t rows = std::min(static_cast<std::size_t>(std::ranges::count(rest, '\n')),
                                          rest.size() / (2 * choice.used.size()));
        check_table_size(rows, choice.used.size());
        for (const ColumnChoice::Use& use : choice.used) {
            columns_.emplace_back(names[use.position], use, rows + 1);
            heeds_totals_ =
                heeds_totals_ && !(use.position == 0 && use.kind == Column::Kind::category);
        }
        for (const std::size_t position : choice.unnamed) {
            unnamed_.push_back({position});
        }
        RecordReader records(text, layout.delimiter, layout.body);
        constexpr std::size_t bytes_between_polls = 1U << 20U;
        std::size_t polled_at = 0;
        for (Record record; records.next(record);) {
            take(record);
            if (record.next.offset - polled_at > bytes_between_polls) {
                polled_at = record.next.offset;
                poll();
            }
        }
    }

    /// Marks as text the columns that have proved to be, and whose numbers were read without their
    /// spelling. False if there is none.
    bool mark_text_with_numbers(ColumnChoice& choice) const {
        bool has_marked = false;
        for (std::size_t i = 0; i < columns_.size(); ++i) {
            if (columns_[i].lacks_spellings()) {
                choice.used[i].kind = Column::Kind::text;
                has_marked = true;
            }
        }
        return has_marked;
    }

    TypedTable finish(bool has_groups, Remarks& remarks) {
        report_lines(remarks);
        DecimalMarks marks;
        std::vector<Column> columns;
        for (FieldColumn& fields : columns_) {
            if (!columns.emplace_back(fields.finish()).has_levels()) {
                marks.add(fields.marks());
            }
        }
        if (request_.decimal_mark == 0) {
            marks.check(layout_.delimiter);
        }
        TypedTable table(std::move(columns), has_groups);
        table.lines = std::move(lines_);
        table.rows_called_total = std::move(rows_called_total_);
        return table;
    }

private:
    void take(Record& record) {
        if (layout_.shape.is_comment(record, reader_)) {
            ++comments_;
        } else if (repeats_header(record) || (lines_.empty() && is_ruled_line(record.text))) {
            headings_.add(record);
        } else {
            cut_comment(record);
            check_row(record);
            add_row(record);
        }
    }

    void report_lines(Remarks& remarks) const {
        if (const std::size_t comments = comments_ + layout_.comments; comments > 0) {
            remarks.notes.push_back("skipped " + counted(comments, "comment"));
        }
        if (headings_.count > 0) {
            remarks.notes.push_back("skipped a repeat or underline of the header on " +
                                    headings_.describe());
        }
        if (rows_with_hash_.count > 0 && 2 * rows_with_hash_.count < lines_.size()) {
            remarks.warnings.push_back(fmt::format(
                "a row starts with # on {}, and was read as data, since it has a row's fields; "
                "delete it if it is a comment",
                rows_with_hash_.describe()));
        }
        if (joined_rows_.count > 0) {
            remarks.warnings.push_back(fmt::format(
                "a quote on {} joins lines that each look like a row; if it is a ditto or inch "
                "mark, write it as \"\"\"\"",
                joined_rows_.describe()));
        }
        for (const UnnamedColumn& column : unnamed_) {
            report_unnamed(column, remarks);
        }
    }

    [[nodiscard]] bool repeats_header(const Record& record) const {
        return layout_.header_line > 0 && record.extent() == layout_.names.size() &&
               std::ranges::equal(layout_.names,
                                  std::span(record.fields).first(layout_.names.size()),
                                  [](const std::string& name, const Field& field) {
                                      return name == field.text;
                                  }) &&
               !layout_.shape.is_row(record, reader_);
    }

    void cut_comment(Record& record) {
        const std::size_t width = names_.size();
        if (record.fields.size() < width) {
            return;
        }
        Field& last = record.fields[width - 1];
        const std::string_view value = reader_.without_comment(last);
        if (value.size() < last.text.size() ||
            (record.fields.size() > width && !record.fields[width].quoted &&
             record.fields[width].text.starts_with('#'))) {
            last.text = value;
            record.fields.resize(width);
            record.fault = Record::Fault::none;
            ++comments_;
        }
    }

    /// If not even the first row fits the header, that may be a line of a long title.
    [[nodiscard]] std::string doubt_of_header() const {
        return !lines_.empty() || layout_.header_line == 0
                   ? ""
                   : fmt::format(". {}If line {} is not the header, skip it with --skip-lines",
                                 layout_.delimiter == any_space
                                     ? "Quote any name that holds a space. "
                                     : "",
                                 layout_.header_line);
    }

    void check_row(Record& record) {
        const std::size_t line = record.start.line;
        if (record.fault == Record::Fault::open_quote) {
            throw InputError(fmt::format(
                "line {}: a quote is out of place or not closed; double it inside a quoted field",
                line));
        }
        if (record.extent() > names_.size() || record.fault == Record::Fault::too_wide) {
            throw InputError(fmt::format(
                "line {} has {}, but {} {}; {}quote any field that holds the delimiter, and keep "
                "one table to a file{}",
                line, counted(record.extent(), "field"),
                layout_.header_line > 0 ? "the header names" : "the other rows have", names_.size(),
                layout_.header_line > 0 ? "name every column, " : "", doubt_of_header()));
        }
        if (layout_.delimiter == any_space && record.fields.size() < names_.size()) {
            if (!request_.drop_missing) {
                throw InputError(fmt::format(
                    "line {} ('{}') has {} for {}, and spaces do not show which is missing; write "
                    "NA for it, start the line with # if it is a note, or give --drop-missing{}",
                    line, excerpt(trim(record.text)), counted(record.fields.size(), "field"),
                    counted(names_.size(), "column"), doubt_of_header()));
            }
            record.fields.clear();
        }
        if (record.next.line > line + 1 && joins_rows(record)) {
            joined_rows_.add(record);
        }
        if (record.starts_with_hash && !record.fields.empty() &&
            reader_.read(record.fields[0].text).kind == FieldValue::Kind::word) {
            rows_with_hash_.add(record);
        }
    }

    [[nodiscard]] bool joins_rows(const Record& record) const {
        const auto is_full = [&](std::string_view line) {
            return static_cast<std::size_t>(std::ranges::count(line, layout_.delimiter)) + 1 >=
                   names_.size();
        };
        return is_full(record.text.substr(0, record.text.find_first_of("\r\n"))) &&
               is_full(record.text.substr(record.text.find_last_of("\r\n")));
    }

    void add_row(const Record& record) {
        const auto field = [&](std::size_t position) {
            return position < record.fields.size() ? record.fields[position] : Field{};
        };
        if (heeds_totals_ && is_total_label(field(0).text)) {
            rows_called_total_.push_back(lines_.size());
        }
        lines_.push_back(record.start.line);
        check_table_size(lines_.size(), columns_.size());
        for (FieldColumn& column : columns_) {
            const Field own = field(column.position());
            column.add(own, reader_.read(own.text), record.start.line);
        }
        for (UnnamedColumn& column : unnamed_) {
            if (const std::string_view text = field(column.position).text; !text.empty()) {
                const double number = reader_.read(text).number;
                column.is_filled = true;
                column.has_fraction = column.has_fraction || number != std::floor(number);
            }
        }
    }

    void report_unnamed(const UnnamedColumn& column, Remarks& remarks) const {
        if (!column.is_filled) {
            return;
        }
        // pandas writes "Unnamed: 0" for an index that it has read back as a column.
        const bool may_be_index = column.position == 0 || !layout_.names[column.position].empty();
        if (may_be_index && !column.has_fraction) {
            remarks.notes.push_back(fmt::format(
                "left out column {}, which has no name, as the row labels", column.position + 1));
        } else {
            remarks.warnings.push_back(fmt::format(
                "left out column {}, which has no name. To use it, name it in the file, or list it "
                "in --features as '{}'",
                column.position + 1, excerpt(names_[column.position])));
        }
    }

    const Layout& layout_;
    const ColumnNames& names_;
    const TableRequest& request_;
    FieldReader reader_;
    std::vector<FieldColumn> columns_;
    std::vector<std::size_t> lines_;
    bool heeds_totals_ = true;
    RowNumbers rows_called_total_;
    std::vector<UnnamedColumn> unnamed_;
    std::size_t comments_ = 0;
    LineTally headings_;
    LineTally rows_with_hash_;
    LineTally joined_rows_;
};

}  // namespace

TypedTable read_text_table(std::string_view text, const TableRequest& request,
                           const ColumnChooser& choose, Remarks& remarks, const Poll& poll) {
    const Layout layout = find_layout(text, request, remarks);
    const ColumnNames names(layout.names, layout.header_line);
    ColumnChoice choice = choose(names);
    for (;;) {
        BodyReader body(text, layout, names, choice, request, poll);
        if (!body.mark_text_with_numbers(choice)) {
            return body.finish(choice.has_groups, remarks);
        }
    }
}

}  // namespace bvsweep
