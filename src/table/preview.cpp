#include "bvsweep/table/preview.hpp"

#include <algorithm>
#include <map>

#include "bvsweep/core/text.hpp"

namespace bvsweep {
namespace {

/// Here true and false count as numbers, since they too mark a row.
Agreement tally(const Field& field, const FieldReader& reader) {
    const FieldValue::Kind kind = reader.read(field.text).kind;
    const bool is_word = kind == FieldValue::Kind::word;
    if (kind == FieldValue::Kind::number || (is_word && is_true_or_false(field.text))) {
        return {.numbers = 1};
    }
    return {.words = is_word ? 1U : 0U};
}

void operator+=(Agreement& sum, const Agreement& more) {
    sum.numbers += more.numbers;
    sum.words += more.words;
}

/// Enough to get past a long title, and no more of a wide table than its shape needs.
std::vector<Record> first_records(std::string_view text, TextPosition start, char delimiter) {
    constexpr std::size_t most_lines = 400;
    constexpr std::size_t most_with_comments = 50'000;
    constexpr std::size_t enough_fields = 500'000;
    std::vector<Record> records;
    RecordReader reader(text, delimiter, start);
    std::size_t lines = 0;
    std::size_t fields = 0;
    for (Record record; lines < most_lines && records.size() < most_with_comments &&
                        (fields < enough_fields || records.size() < 10) && reader.next(record);) {
        lines += record.starts_with_hash ? 0 : 1;
        fields += record.fields.size();
        records.push_back(record);
    }
    return records;
}

/// Lines that start with `#` count only if there are no others.
std::vector<std::size_t> records_with_numbers(const std::vector<Record>& records,
                                              const FieldReader& reader) {
    std::vector<std::size_t> plain;
    std::vector<std::size_t> with_hash;
    for (std::size_t i = 0; i < records.size(); ++i) {
        if (std::ranges::any_of(records[i].fields, [&](const Field& field) {
                return tally(field, reader).numbers > 0;
            })) {
            (records[i].starts_with_hash ? with_hash : plain).push_back(i);
        }
    }
    return plain.empty() ? with_hash : plain;
}

/// The last rows are the furthest from any title, which may hold numbers too.
constexpr std::size_t last_rows = 7;

std::size_t usual_width(const std::vector<Record>& records, const std::vector<std::size_t>& rows) {
    std::map<std::size_t, std::size_t> votes;
    std::size_t winner = 0;
    for (std::size_t i = rows.size() - std::min(rows.size(), last_rows); i < rows.size(); ++i) {
        const std::size_t width = records[rows[i]].fields.size();
        ++votes[width];
        winner = votes[width] >= votes[winner] ? width : winner;
    }
    return winner;
}

}  // namespace

Agreement RowShape::agreement(const Record& record, const FieldReader& reader,
                              std::size_t first_column) const {
    Agreement sum;
    for (std::size_t i = first_column; i < std::min(width(), record.fields.size()); ++i) {
        if (is_numeric[i]) {
            sum += tally(record.fields[i], reader);
        }
    }
    return sum;
}

RowShape::Role RowShape::role(const Record& record, const FieldReader& reader) const {
    const std::string_view first = record.fields.front().text;
    const bool hash_in_field = first.starts_with('#');
    if (!record.starts_with_hash ||
        (hash_in_field && reader.read(first).kind == FieldValue::Kind::missing)) {
        return Role::text;
    }
    const Agreement rest = agreement(record, reader, 1);
    const bool is_full = record.fields.size() >= width() && record.extent() > 1;
    const bool is_like_a_row = numeric_columns > 0 && rest.numbers >= rest.words &&
                               (is_full || 2 * rest.numbers > numeric_columns);
    if (!is_like_a_row) {
        return Role::comment;
    }
    if (is_numeric.front() && tally({without_hash(first)}, reader).numbers > 0) {
        return Role::commented_row;
    }
    const bool reads_as_prose =
        first.starts_with("# ") && (is_numeric.front() || rest.numbers == 0);
    return !hash_in_field || reads_as_prose ? Role::comment : Role::text;
}

Preview::Preview(std::string_view text, TextPosition start, char delimiter_tried,
                 const FieldReader& reader)
    : delimiter(delimiter_tried),
      records(first_records(text, start, delimiter)),
      typical_rows(records_with_numbers(records, reader)) {
    if (typical_rows.empty()) {
        return;
    }
    const std::size_t width = usual_width(records, typical_rows);
    std::erase_if(typical_rows, [&](std::size_t i) { return records[i].fields.size() != width; });

    Agreement whole;
    for (std::size_t column = 0; column < width; ++column) {
        Agreement all;
        Agreement last;
        for (std::size_t i = 0; i < typical_rows.size(); ++i) {
            const Agreement one = tally(records[typical_rows[i]].fields[column], reader);
            all += one;
            last += i + last_rows >= typical_rows.size() ? one : Agreement{};
        }
        shape.is_numeric.push_back(all.numbers > all.words || last.numbers > last.words);
        shape.numeric_columns += shape.is_numeric.back() ? 1 : 0;
        whole += all;
    }
    share_of_numbers =
        static_cast<double>(whole.numbers) / static_cast<double>(whole.numbers + whole.words);

    std::vector<std::size_t> extents;
    extents.reserve(typical_rows.size());
    for (const std::size_t row : typical_rows) {
        extents.push_back(records[row].extent());
    }
    std::ranges::sort(extents);
    typical_extent = extents[(extents.size() - 1) / 2];
}

std::string_view without_hash(std::string_view text) {
    const std::size_t first = text.find_first_not_of('#');
    const bool means_number = first == text.npos || lowercase(text.substr(0, 5)) == "# of ";
    return means_number ? text : trim(text.substr(first));
}

}  // namespace bvsweep
