#include <fmt/format.h>

#include <cmath>
#include <span>

#include "bvsweep/core/text.hpp"
#include "bvsweep/problem/covariance.hpp"
#include "bvsweep/study/limits.hpp"
#include "bvsweep/table/layout.hpp"

namespace bvsweep {
namespace {

/// Whether a line numbers the columns from 0 or 1, as pandas and spreadsheets do.
bool counts_columns(const Record& record, std::size_t size) {
    const std::size_t count = record.extent();
    const double last = to_number(record.fields[count - 1].text).value_or(-1);
    for (std::size_t back = 0; back < size; ++back) {
        if (back >= count ||
            to_number(record.fields[count - 1 - back].text) != last - static_cast<double>(back)) {
            return false;
        }
    }
    return last == static_cast<double>(size) || last + 1 == static_cast<double>(size);
}

}  // namespace

std::vector<double> parse_matrix(std::string_view text, std::size_t size) {
    const char delimiter = find_delimiter(text);
    const FieldReader reader({});
    const auto is_number = [&](const Field& field) {
        return reader.read(field.text).kind == FieldValue::Kind::number;
    };
    // The size is known, so it tells a header from a row.
    std::vector<TextPosition> rows;
    std::size_t width = 0;
    bool has_header = false;
    bool starts_with_counts = false;
    Record record;
    for (RecordReader records(text, delimiter, {}); records.next(record);) {
        if (record.starts_with_hash) {
            continue;
        }
        width = record.extent();
        if (rows.empty() && !is_number(record.fields[width - 1])) {
            has_header = true;
            continue;
        }
        starts_with_counts = rows.empty() ? counts_columns(record, size) : starts_with_counts;
        rows.push_back(record.start);
    }
    if (rows.size() == size + 1 && starts_with_counts) {
        rows.erase(rows.begin());
        has_header = true;
    }
    if (rows.size() != size) {
        throw InputError(fmt::format("it has {} of {}, but --dim {} needs a matrix of {} by {}",
                                     counted(rows.size(), "line"), counted(width, "value"), size,
                                     size, size));
    }
    std::vector<double> matrix;
    DecimalMarks marks;
    for (const TextPosition start : rows) {
        RecordReader(text, delimiter, start).next(record);
        const std::size_t count = record.extent();
        const bool has_name = count == size + 1 && (has_header || !is_number(record.fields[0]));
        if (count != size && !has_name) {
            throw InputError(fmt::format("line {} has {}, but --dim is {}", start.line,
                                         counted(count, "value"), size));
        }
        for (const Field& field : std::span(record.fields).subspan(count - size, size)) {
            const FieldValue value = reader.read(field.text);
            if (value.kind != FieldValue::Kind::number ||
                std::abs(value.number) > limits::magnitude) {
                throw InputError(fmt::format("line {} holds '{}', which is not a number within ±{}",
                                             start.line, excerpt(field.text), limits::magnitude));
            }
            marks.note(field.text, value, start.line);
            matrix.push_back(value.number);
        }
    }
    marks.check(delimiter);
    return matrix;
}

}  // namespace bvsweep
