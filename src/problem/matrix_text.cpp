#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "bvsweep/core/text.hpp"
#include "bvsweep/problem/covariance.hpp"
#include "bvsweep/study/limits.hpp"
#include "bvsweep/table/records.hpp"

namespace bvsweep {
namespace {

/// Calls `visit(record)` for each line that is neither blank nor a comment.
template <class Visit>
void for_each_matrix_line(std::string_view text, char delimiter, Visit visit) {
    RecordReader reader(text, delimiter, {});
    for (Record record; reader.next(record);) {
        if (!record.starts_with_hash && record.extent() > 0) {
            visit(record);
        }
    }
}

std::optional<double> matrix_entry(const Field& field) {
    return field.text.find(',') == field.text.npos ? to_number(field.text)
                                                   : to_number(replace_all(field.text, ",", "."));
}

/// Judged by the last line with a digit, which is never a header.
char matrix_delimiter(std::string_view text) {
    std::string_view last;
    for_each_matrix_line(text, ';', [&](const Record& record) {
        last = record.text.find_first_of("0123456789") != text.npos ? record.text : last;
    });
    for (const char delimiter : {';', '\t', ',', any_space}) {
        bool fits = false;
        for_each_matrix_line(last, delimiter, [&](const Record& record) {
            const std::size_t count = record.extent();
            // In "1,\t2" the comma is the delimiter, and in "1,5\t2,5" it is the decimal mark.
            fits = count > 1 && !record.fields[count - 2].text.ends_with(',') &&
                   (delimiter != ',' || record.fields[count - 2].quoted ||
                    record.fields[count - 2].text.find(' ') == text.npos);
        });
        if (fits) {
            return delimiter;
        }
    }
    return any_space;
}

/// Whether a first line names the columns: by words, or by counting them from 0 or 1.
bool names_columns(const Record& record) {
    const std::size_t count = record.extent();
    const std::optional<double> last = matrix_entry(record.fields[count - 1]);
    if (!last || record.fields[0].text.empty()) {
        return true;
    }
    const double first = *last - static_cast<double>(count - 1);
    for (std::size_t i = 0; i < count; ++i) {
        if (matrix_entry(record.fields[i]) != first + static_cast<double>(i)) {
            return false;
        }
    }
    return first == 0 || first == 1;
}

void append_matrix_row(const Record& record, bool has_header, std::size_t size,
                       std::vector<double>& matrix) {
    const std::size_t count = record.extent();
    const bool has_name = count == size + 1 && (has_header || !matrix_entry(record.fields[0]));
    if (count != size && !has_name) {
        throw InputError(fmt::format("line {} has {}, but --dim is {}", record.start.line,
                                     counted(count, "value"), size));
    }
    for (std::size_t i = count - size; i < count; ++i) {
        const std::optional<double> entry = matrix_entry(record.fields[i]);
        if (!entry || !(std::abs(*entry) <= limits::magnitude)) {
            throw InputError(fmt::format("line {} holds '{}', which is not a number within ±{}",
                                         record.start.line, excerpt(record.fields[i].text),
                                         limits::magnitude));
        }
        matrix.push_back(*entry);
    }
}

}  // namespace

std::vector<double> parse_matrix(std::string_view text, std::size_t size) {
    const char delimiter = matrix_delimiter(text);
    std::size_t lines = 0;
    std::size_t width = 0;
    bool may_have_header = false;
    for_each_matrix_line(text, delimiter, [&](const Record& record) {
        may_have_header = lines++ == 0 ? names_columns(record) : may_have_header;
        width = record.extent();
    });
    const bool has_header = may_have_header && lines == size + 1;
    if (lines != size && !has_header) {
        throw InputError(fmt::format("it has {} of {}, but --dim {} needs a matrix of {} by {}",
                                     counted(lines, "line"), counted(width, "value"), size, size,
                                     size));
    }
    std::vector<double> matrix;
    bool skips = has_header;
    for_each_matrix_line(text, delimiter, [&](const Record& record) {
        if (!std::exchange(skips, false)) {
            append_matrix_row(record, has_header, size, matrix);
        }
    });
    return matrix;
}

}  // namespace bvsweep
