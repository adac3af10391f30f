#include "bvsweep/table/layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <set>
#include <tuple>

#include "bvsweep/core/errors.hpp"
#include "bvsweep/core/text.hpp"
#include "bvsweep/table/names.hpp"

namespace bvsweep {
namespace {

/// A letter for each field up to the last that is filled: `n` for a number, `w` for a word, and `-`
/// for a gap.
std::string pattern_of(const Record& record, const FieldReader& reader) {
    std::string pattern(record.extent(), '-');
    for (std::size_t i = 0; i < pattern.size(); ++i) {
        const std::string_view text = reader.without_comment(record.fields[i]);
        const FieldValue::Kind kind = reader.read(text).kind;
        if (kind == FieldValue::Kind::number || kind == FieldValue::Kind::word) {
            pattern[i] = kind == FieldValue::Kind::number || is_true_or_false(text) ? 'n' : 'w';
        }
    }
    return pattern;
}

/// The top of a text, as one delimiter splits it. Lines are known by their index here.
class Preview {
public:
    Preview(std::string_view text, char delimiter, const TableRequest& request)
        : request_(&request), reader_(request), delimiter_(delimiter) {
        read_lines(text);
        find_shape();
        while (first_row_ < lines_.size() && !is_row(first_row_)) {
            ++first_row_;
        }
        header_ = find_header();
    }

    [[nodiscard]] char delimiter() const { return delimiter_; }

    /// The delimiter with the greatest is the table's.
    [[nodiscard]] auto merit() const {
        const bool has_target = header_ && names_target(*header_) && fits(*header_);
        // Spaces also split text, and then find numbers in it.
        return std::tuple(has_target && shape_.width() > 1, has_target && delimiter_ != any_space,
                          shape_.width() > 1,
                          share_of_numbers_ * (delimiter_ == any_space ? 0.7 : 1));
    }

    [[nodiscard]] Layout layout(Remarks& remarks) const {
        if (lines_.empty()) {
            throw InputError("there is no header row with column names, and no data");
        }
        Layout layout;
        layout.delimiter = delimiter_;
        layout.shape = shape_;
        std::size_t first = 0;
        if (request_->header == TableRequest::Header::absent) {
            first = first_line_without_header();
            layout.body = lines_[first].start;
            while (layout.names.size() < std::max(filled_width_, std::size_t{1})) {
                layout.names.push_back(std::to_string(layout.names.size() + 1));
            }
        } else {
            first = request_->header == TableRequest::Header::found ? checked_header(remarks) : 0;
            layout.names = names_in(first);
            layout.header_line = lines_[first].start.line;
            layout.body = lines_[first].next;
        }
        layout.comments = skip_lines_above(first, remarks);
        return layout;
    }

private:
    struct Line : Record {
        std::string pattern;

        [[nodiscard]] std::ptrdiff_t count(char kind) const {
            return std::ranges::count(pattern, kind);
        }
    };

    /// Enough to get past a long title, and no more of a wide table than its shape needs.
    void read_lines(std::string_view text) {
        constexpr std::size_t most_bytes = 32'000'000;
        const TextPosition start = after_lines(text, request_->skipped_lines);
        RecordReader reader(text.substr(0, start.offset + most_bytes), delimiter_, start);
        std::size_t plain = 0;
        std::size_t fields = 0;
        for (Record record; plain < 400 && lines_.size() < 50'000 &&
                            (fields < 500'000 || lines_.size() < 10) && reader.next(record);) {
            plain += record.starts_with_hash ? 0 : 1;
            fields += record.fields.size();
            lines_.push_back({record, pattern_of(record, reader_)});
        }
    }

    /// From the last lines that hold a number, which are the furthest from any title.
    void find_shape() {
        constexpr std::size_t voters = 7;
        std::vector<const Line*> rows;
        for (const bool with_hash : {false, true}) {
            const bool is_needed = rows.empty();
            for (auto at = lines_.rbegin(); is_needed && at != lines_.rend(); ++at) {
                if (at->starts_with_hash == with_hash && at->count('n') > 0 &&
                    rows.size() < voters) {
                    rows.push_back(&*at);
                }
            }
        }
        std::map<std::size_t, std::size_t> votes;
        std::size_t width = 0;
        for (const Line* row : rows) {
            const std::size_t own = ++votes[row->fields.size()];
            width = own > votes[width] ? row->fields.size() : width;
        }
        std::erase_if(rows, [&](const Line* row) { return row->fields.size() != width; });
        std::vector<int> leads(width);
        double numbers = 0;
        double words = 0;
        for (const Line* row : rows) {
            for (std::size_t i = 0; i < row->pattern.size(); ++i) {
                leads[i] += (row->pattern[i] == 'n' ? 1 : 0) - (row->pattern[i] == 'w' ? 1 : 0);
            }
            numbers += static_cast<double>(row->count('n'));
            words += static_cast<double>(row->count('w'));
        }
        for (const int lead : leads) {
            shape_.is_numeric.push_back(lead > 0);
        }
        share_of_numbers_ = numbers / std::max(numbers + words, 1.0);
        for (const Line& line : lines_) {
            if (line.fields.size() == width && line.count('n') > 0 && !is_comment(line)) {
                filled_width_ = std::max(filled_width_, line.extent());
            }
        }
    }

    [[nodiscard]] bool is_comment(const Line& line) const {
        return shape_.is_comment(line, reader_);
    }

    [[nodiscard]] bool is_row(std::size_t i) const {
        return !is_comment(lines_[i]) && shape_.is_row(lines_[i], reader_);
    }

    [[nodiscard]] bool names_target(std::size_t i) const {
        return !request_->target.empty() &&
               std::ranges::any_of(lines_[i].fields, [&](const Field& field) {
                   return is_name_for(field.unescaped(), request_->target);
               });
    }

    /// Whether each row starts with a name of its own, for which the header has no field. R and
    /// pandas write tables so.
    [[nodiscard]] bool has_row_names(std::size_t header) const {
        if (lines_[header].fields.size() + 1 != shape_.width() || filled_width_ < shape_.width()) {
            return false;
        }
        std::set<std::string_view> names;
        std::optional<double> last;
        for (std::size_t i = std::max(header + 1, first_row_); i < lines_.size(); ++i) {
            const Field& name = lines_[i].fields.front();
            if (!is_row(i)) {
                continue;
            }
            const std::optional number = name.quoted ? std::nullopt : to_number(name.text);
            // Between commas, a spare number may be the front of one with a decimal comma.
            const bool is_index = !number || (*number == std::floor(*number) &&
                                              (delimiter_ != ',' || !last || *number == *last + 1));
            if (!names.insert(name.text).second || !is_index) {
                return false;
            }
            last = number;
        }
        return true;
    }

    /// Spaces leave no trace of an empty field, so there the widths must be equal.
    [[nodiscard]] bool fits(std::size_t i) const {
        const std::size_t names = lines_[i].fields.size();
        return (lines_[i].extent() > 1 || filled_width_ == 1) &&
               ((delimiter_ == any_space ? names == shape_.width() || shape_.width() == 0
                                         : names >= filled_width_) ||
                has_row_names(i));
    }

    /// Whether its numbers are years above other numbers, count from 0, or are five or more in even
    /// steps.
    [[nodiscard]] bool has_numbers_for_names(std::size_t i) const {
        const auto numbers_in = [&](std::size_t line) {
            std::vector<double> numbers;
            for (std::size_t j = 0; line < lines_.size() && j < lines_[line].extent(); ++j) {
                if (const auto number = to_number(without_hash(lines_[line].fields[j].text))) {
                    numbers.push_back(*number);
                }
            }
            return numbers;
        };
        const auto are_years = [](const std::vector<double>& numbers) {
            return std::ranges::all_of(
                numbers, [](double x) { return x == std::floor(x) && x >= 1500 && x <= 2200; });
        };
        const std::vector<double> names = numbers_in(i);
        const double step = names.size() > 1 ? names[1] - names[0] : 0;
        const bool is_even =
            step != 0 && std::ranges::adjacent_find(names, [&](double a, double b) {
                             return b - a != step;
                         }) == names.end();
        return (!names.empty() && are_years(names) && !are_years(numbers_in(i + 1))) ||
               (is_even && (names.size() >= 5 || (names[0] == 0 && step == 1)));
    }

    [[nodiscard]] std::optional<std::size_t> find_header() const {
        const auto rank = [&](std::size_t i) {
            return std::tuple(names_target(i), fits(i), !is_comment(lines_[i]),
                              -lines_[i].count('n'));
        };
        const bool has_rows = first_row_ < lines_.size();
        std::optional<std::size_t> best;
        for (std::size_t i = 0; i < first_row_; ++i) {
            const bool is_candidate = fits(i) || (names_target(i) && !is_comment(lines_[i]));
            if (is_candidate &&
                (!best || rank(i) > rank(*best) || (has_rows && rank(i) == rank(*best)))) {
                best = i;
            }
        }
        if (has_rows && (!best || (!names_target(*best) && names_target(first_row_))) &&
            has_numbers_for_names(first_row_)) {
            return first_row_;
        }
        return best;
    }

    [[nodiscard]] std::string quote(std::size_t i) const {
        return fmt::format("line {} ('{}')", lines_[i].start.line, excerpt(trim(lines_[i].text)));
    }

    [[nodiscard]] std::size_t checked_header(Remarks& remarks) const {
        const bool has_target = header_ && names_target(*header_);
        for (std::size_t i = first_row_ + 1; !has_target && i < lines_.size(); ++i) {
            if (lines_[i].count('n') == 0 && fits(i) && names_target(i)) {
                refuse_data_above(first_row_, i);
            }
        }
        if (!header_) {
            throw InputError(fmt::format(
                "{} looks like data, and there is no header above it. Give --no-header, which "
                "names the columns 1, 2, ..., or --header if the first line does hold the names",
                quote(first_row_ < lines_.size() ? first_row_ : 0)));
        }
        const std::size_t header = *header_;
        for (std::size_t i = 0; has_target && i < header && is_comment(lines_[header]); ++i) {
            if (fits(i) && names_target(i) && names_in(i) != names_in(header)) {
                throw InputError(fmt::format(
                    "both {} and {} could be the header; remove the # from the right one", quote(i),
                    quote(header)));
            }
        }
        if (to_number(request_->target)) {
            // Above small counts, 0, 1, 2 could be a row like the others.
            const bool could_be_row = header + 1 < lines_.size() &&
                                      lines_[header].text.starts_with('0') &&
                                      lines_[header + 1].text.find('.') == std::string_view::npos;
            const bool is_sure = has_numbers_for_names(header) && !could_be_row;
            (is_sure ? remarks.notes : remarks.warnings)
                .push_back(fmt::format(
                    "took the numbers on line {} for column names{}", lines_[header].start.line,
                    is_sure ? "" : ". If they are data, give --no-header; --header confirms it"));
        }
        return header;
    }

    [[nodiscard]] std::vector<std::string> names_in(std::size_t header) const {
        const Record& line = lines_[header];
        if (line.fault == Record::Fault::too_wide) {
            throw InputError(fmt::format("the header has more than the limit of {}",
                                         counted(Record::most_fields, "name")));
        }
        // Empty names at the end are a trailing delimiter, unless the rows fill those columns.
        const std::size_t count =
            std::max(line.extent(), std::min(line.fields.size(), filled_width_));
        std::vector<std::string> names(has_row_names(header) ? 1 : 0);
        for (std::size_t i = 0; i < count; ++i) {
            const std::string name = line.fields[i].unescaped();
            names.emplace_back(i == 0 && line.starts_with_hash ? without_hash(name) : name);
        }
        return names;
    }

    [[nodiscard]] std::size_t first_line_without_header() const {
        std::size_t i = 0;
        while (i + 1 < lines_.size() &&
               (is_comment(lines_[i]) || (lines_[i].count('n') == 0 && !fits(i)))) {
            ++i;
        }
        for (std::size_t j = 0; j < std::min(lines_[i].extent(), shape_.width()); ++j) {
            if (lines_[i].count('n') == 0 && lines_[i].pattern[j] == 'w' && shape_.is_numeric[j]) {
                throw InputError(fmt::format(
                    "{} looks like a header; leave out --no-header, or add --skip-lines {}",
                    quote(i), lines_[i].next.line - 1));
            }
        }
        return i;
    }

    [[noreturn]] void refuse_data_above(std::size_t data, std::size_t header) const {
        throw InputError(fmt::format(
            "{} looks like data, but stands above {}, which looks like the header. If all above "
            "that is a title, give --skip-lines {}; if it is another table, give each a file of "
            "its own; if there is no header, give --no-header",
            quote(data), quote(header), lines_[header].start.line - 1));
    }

    /// A title may hold numbers, as in "Year,2021", but not mostly, and not as a column does.
    [[nodiscard]] bool is_data_above(std::size_t i, std::size_t first) const {
        const Line& line = lines_[i];
        const auto goes_on = [&](std::size_t step) {
            return i + step < first && lines_[i + step].pattern == line.pattern;
        };
        const bool is_below_names =
            i > 0 && lines_[i - 1].pattern == std::string(line.extent(), 'w');
        return line.count('n') > std::max<std::ptrdiff_t>(line.count('w'), 1) ||
               (line.count('n') > 0 &&
                (is_below_names ? goes_on(1) || names_target(i - 1) : goes_on(1) && goes_on(2)));
    }

    /// Returns the number of comments.
    std::size_t skip_lines_above(std::size_t first, Remarks& remarks) const {
        std::vector<std::size_t> title;
        for (std::size_t i = 0; i < first; ++i) {
            if (is_comment(lines_[i])) {
                continue;
            }
            if (is_data_above(i, first)) {
                refuse_data_above(i, first);
            }
            title.push_back(i);
        }
        if (request_->skipped_lines > 0) {
            remarks.notes.push_back(
                fmt::format("skipped {} at the top", counted(request_->skipped_lines, "line")));
        }
        if (!title.empty()) {
            remarks.notes.push_back(fmt::format("skipped {} as a title, from {}",
                                                counted(title.size(), "line"), quote(title[0])));
        }
        return first - title.size();
    }

    const TableRequest* request_;
    FieldReader reader_;
    char delimiter_;
    std::vector<Line> lines_;
    RowShape shape_;
    std::size_t filled_width_ = 0;  ///< without the fields that a trailing delimiter makes
    double share_of_numbers_ = 0;
    std::size_t first_row_ = 0;
    std::optional<std::size_t> header_;
};

Preview best_preview(std::string_view text, const TableRequest& request) {
    Preview best(text, ',', request);
    for (const char delimiter : {';', '\t', '|', any_space}) {
        if (Preview preview(text, delimiter, request); preview.merit() > best.merit()) {
            best = std::move(preview);
        }
    }
    return best;
}

}  // namespace

bool RowShape::is_row(const Record& record, const FieldReader& reader) const {
    const std::string pattern = pattern_of(record, reader);
    std::ptrdiff_t numbers = 0;
    for (std::size_t i = 0; i < std::min(width(), pattern.size()); ++i) {
        if (is_numeric[i] && pattern[i] == 'w') {
            return false;
        }
        numbers += is_numeric[i] && pattern[i] == 'n' ? 1 : 0;
    }
    return record.fields.size() >= width() && 2 * numbers > std::ranges::count(is_numeric, true);
}

bool RowShape::is_comment(const Record& record, const FieldReader& reader) const {
    if (!record.starts_with_hash) {
        return false;
    }
    const std::string_view first = record.fields.front().text;
    if (first.starts_with('#') && reader.read(first).kind == FieldValue::Kind::missing) {
        return false;
    }
    if (!first.starts_with('#') || width() == 0 || record.fields.size() < width()) {
        return true;
    }
    const bool hides_a_value =
        first.starts_with("# ") || reader.read(without_hash(first)).kind != FieldValue::Kind::word;
    return (is_numeric.front() && hides_a_value) ||
           pattern_of(record, reader).find('n', 1) == std::string::npos;
}

Layout find_layout(std::string_view text, const TableRequest& request, Remarks& remarks) {
    return best_preview(text, request).layout(remarks);
}

char find_delimiter(std::string_view text) {
    return best_preview(text, {}).delimiter();
}

}  // namespace bvsweep
