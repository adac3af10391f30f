#include "bvsweep/table/layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <optional>
#include <tuple>

#include "bvsweep/core/text.hpp"
#include "bvsweep/table/header_evidence.hpp"
#include "bvsweep/table/names.hpp"

namespace bvsweep {
namespace {

/// Looks for the header, given one delimiter. Records are known by their index in the preview.
///
/// Only a line above the first row can be the header, or that row itself if its numbers are
/// evidently names. --target merely chooses between lines of words, of which a title may have many.
class HeaderSearch {
public:
    HeaderSearch(std::string_view text, char delimiter, const TableRequest& request,
                 const FieldReader& reader)
        : request_(&request),
          reader_(&reader),
          preview_(text, after_lines(text, request.skipped_lines), delimiter, reader) {
        for (const Record& record : preview_.records) {
            const Line line{preview_.shape.agreement(record, reader),
                            preview_.shape.role(record, reader) != RowShape::Role::text};
            lines_.push_back(line);
        }
        while (first_row_ < lines_.size() && !is_clean_row(first_row_)) {
            ++first_row_;
        }
        if (request.header == TableRequest::Header::first_line && !lines_.empty()) {
            header_ = 0;
        } else if (request.header == TableRequest::Header::found) {
            header_ = search();
        }
    }

    /// The delimiter with the greatest is the table's.
    [[nodiscard]] auto merit() const {
        const bool by_spaces = preview_.delimiter == any_space;
        const bool has_rows = preview_.shape.width() > 1 && preview_.shape.numeric_columns > 0;
        const bool has_target = header_ && names_target(*header_) && record(*header_).extent() > 1;
        const bool fits = has_rows && (!header_ || spans_rows(*header_));
        // Spaces also split text, and then find numbers in it.
        const double share = preview_.share_of_numbers * (by_spaces ? 0.7 : 1);
        return std::tuple(has_target && fits, has_target, has_target && !by_spaces,
                          fits && header_.has_value(), fits, share,
                          header_ ? record(*header_).extent() : 0);
    }

    [[nodiscard]] Layout layout(Remarks& remarks) const {
        if (lines_.empty()) {
            throw InputError("there is no header row with column names, and no data");
        }
        Layout layout;
        layout.delimiter = preview_.delimiter;
        layout.shape = preview_.shape;
        std::size_t first_used = 0;
        if (request_->header == TableRequest::Header::absent) {
            first_used = first_line_without_header();
            layout.body = record(first_used).start;
            for (std::size_t i = 0; i < widest_row(); ++i) {
                layout.names.push_back(std::to_string(i + 1));
            }
        } else if (header_) {
            first_used = *header_;
            check_header(first_used, remarks);
            layout.names = names_in(first_used);
            layout.header_line = record(first_used).start.line;
            layout.body = record(first_used).next;
        } else {
            refuse_missing_header();
        }
        layout.comments = account_for_lines_above(first_used, remarks);
        return layout;
    }

private:
    struct Line {
        Agreement agreement;
        bool is_comment = false;
    };

    [[nodiscard]] const Record& record(std::size_t i) const { return preview_.records[i]; }

    [[nodiscard]] std::string quote(std::size_t i) const {
        return fmt::format("line {} ('{}')", record(i).start.line, excerpt(trim(record(i).text)));
    }

    [[nodiscard]] bool looks_like_data(std::size_t i) const {
        return !lines_[i].is_comment && record(i).fields.size() >= preview_.shape.width() &&
               2 * lines_[i].agreement.numbers > preview_.shape.numeric_columns;
    }

    [[nodiscard]] bool is_clean_row(std::size_t i) const {
        return looks_like_data(i) && !has_words_for_numbers(i);
    }

    /// Words such as `***`, or one that later rows have too, mark gaps in a row and name nothing.
    [[nodiscard]] bool has_words_for_numbers(std::size_t i) const {
        const std::vector<Field>& fields = record(i).fields;
        for (std::size_t j = 0; j < std::min(fields.size(), preview_.shape.width()); ++j) {
            const std::string_view word = fields[j].text;
            if (!preview_.shape.is_numeric[j] || is_true_or_false(word) || to_number(word) ||
                reader_->read(word).kind != FieldValue::Kind::word) {
                continue;
            }
            const bool has_letter = std::ranges::any_of(word, [](unsigned char c) {
                return std::isalpha(c) != 0 || c >= 0x80U || c == '#';
            });
            if (has_letter && std::ranges::none_of(preview_.typical_rows, [&](std::size_t row) {
                    return row > i && record(row).fields[j].text == word;
                })) {
                return true;
            }
        }
        return false;
    }

    [[nodiscard]] bool names_target(std::size_t i) const {
        return std::ranges::any_of(record(i).fields, [&](const Field& field) {
            return is_name_for(field.unescaped(), request_->target);
        });
    }

    /// Spaces leave no trace of an empty field, so there the widths must be equal.
    [[nodiscard]] bool spans_rows(std::size_t i) const {
        const std::size_t names = record(i).fields.size();
        if (record(i).extent() < 2 && preview_.typical_extent > 2) {
            return false;
        }
        return has_row_names(preview_, i) ||
               (preview_.delimiter == any_space ? names == preview_.shape.width()
                                                : names >= preview_.typical_extent);
    }

    [[nodiscard]] Evidence numeric_names(std::size_t i) const {
        return evidence_of_numeric_names(preview_, i, *reader_);
    }

    [[nodiscard]] bool could_be_header(std::size_t i) const {
        if (lines_[i].is_comment && preview_.shape.width() > 0 && !spans_rows(i)) {
            return false;
        }
        if (lines_[i].is_comment && lines_[i].agreement.numbers > 0 &&
            lines_[i].agreement.words < 2) {
            // Its first field may be a word only by the `#`, as in a row that is commented out.
            return preview_.shape.role(record(i), *reader_) == RowShape::Role::comment ||
                   numeric_names(i) != Evidence::none;
        }
        return lines_[i].agreement.numbers == 0 || has_words_for_numbers(i) ||
               (has_row_names(preview_, i) && numeric_names(i) != Evidence::none);
    }

    [[nodiscard]] std::optional<std::size_t> search() const {
        const auto rank = [&](std::size_t i) {
            return std::tuple(names_target(i), spans_rows(i), !lines_[i].is_comment,
                              lines_[i].agreement.words);
        };
        std::optional<std::size_t> best;
        bool numbers_since_best = false;
        for (std::size_t i = 0; i < first_row_; ++i) {
            // Of equals the lower is nearer to the rows, unless rows have begun between them.
            const bool wins_ties = !numbers_since_best && first_row_ < lines_.size();
            if (could_be_header(i) &&
                (!best || rank(i) > rank(*best) || (wins_ties && rank(i) == rank(*best)))) {
                best = i;
                numbers_since_best = false;
            } else if (!lines_[i].is_comment && lines_[i].agreement.numbers > 0) {
                numbers_since_best = true;
            }
        }
        const bool has_rows = first_row_ < lines_.size();
        if (best && (names_target(*best) || !has_rows)) {
            return best;
        }
        const bool has_words_header = best && spans_rows(*best);
        const Evidence evidence = has_rows ? numeric_names(first_row_) : Evidence::none;
        if (has_words_header && !lines_[*best].is_comment
                ? evidence == Evidence::strong && names_target(first_row_)
                : evidence != Evidence::none) {
            return first_row_;
        }
        return has_words_header ? best : std::nullopt;
    }

    void check_header(std::size_t header, Remarks& remarks) const {
        if (request_->header != TableRequest::Header::found) {
            return;
        }
        if (!names_target(header)) {
            refuse_header_below(first_row_);
        }
        if (lines_[header].agreement.numbers > lines_[header].agreement.words) {
            const Evidence evidence = numeric_names(header);
            const bool has_words = has_words_for_numbers(header);
            if (evidence == Evidence::strong || (has_words && evidence == Evidence::weak)) {
                remarks.notes.push_back(fmt::format("took the numbers on line {} for column names",
                                                    record(header).start.line));
            } else {
                remarks.warnings.push_back(fmt::format(
                    "took {} for the header, though it holds numbers. If it is data, give "
                    "--no-header; --header confirms it",
                    quote(header)));
            }
        }
        for (std::size_t i = 0; i < header && lines_[header].is_comment; ++i) {
            if (lines_[i].is_comment && could_be_header(i) && names_target(i) &&
                names_target(header) && names_in(i) != names_in(header)) {
                throw InputError(fmt::format(
                    "both {} and {} could be the header; remove the # from the right one", quote(i),
                    quote(header)));
            }
        }
    }

    [[nodiscard]] std::vector<std::string> names_in(std::size_t header) const {
        const Record& line = record(header);
        if (line.fault == Record::Fault::too_wide) {
            throw InputError(fmt::format("the header has more than the limit of {}",
                                         counted(Record::most_fields, "name")));
        }
        // Empty names at the end are a trailing delimiter, unless the rows fill those columns.
        const std::size_t count =
            std::max(line.extent(), std::min(line.fields.size(), preview_.typical_extent));
        std::vector<std::string> names(has_row_names(preview_, header) ? 1 : 0);
        for (std::size_t i = 0; i < count; ++i) {
            const std::string name = line.fields[i].unescaped();
            names.emplace_back(i == 0 && line.starts_with_hash ? without_hash(name) : name);
        }
        return names;
    }

    [[nodiscard]] std::size_t widest_row() const {
        std::size_t widest = preview_.typical_rows.empty() ? record(0).extent() : 0;
        for (const std::size_t row : preview_.typical_rows) {
            widest = std::max(widest, record(row).extent());
        }
        return widest;
    }

    /// A title has no number where the rows have theirs, and is narrower than they are.
    [[nodiscard]] std::size_t first_line_without_header() const {
        std::size_t i = 0;
        const auto is_title = [&] {
            return lines_[i].agreement.numbers == 0 &&
                   record(i).extent() < preview_.typical_extent &&
                   (lines_[i].agreement.words > 0 || record(i).extent() == 1);
        };
        while (i + 1 < lines_.size() && (lines_[i].is_comment || is_title())) {
            ++i;
        }
        if (lines_[i].agreement.numbers == 0 && has_words_for_numbers(i)) {
            throw InputError(
                fmt::format("{} looks like a header; leave out --no-header, or add --skip-lines {}",
                            quote(i), record(i).next.line - 1));
        }
        return i;
    }

    void refuse_header_below(std::size_t row) const {
        for (std::size_t i = row + 1; i < lines_.size(); ++i) {
            if (lines_[i].agreement.numbers == 0 && spans_rows(i) && names_target(i)) {
                refuse_data_above(row, i);
            }
        }
    }

    [[noreturn]] void refuse_missing_header() const {
        const std::size_t first = first_row_ < lines_.size() ? first_row_ : 0;
        refuse_header_below(first);
        throw InputError(fmt::format(
            "{} looks like data, and there is no header above it. Give --no-header, which names "
            "the columns 1, 2, ..., or --header if the first line does hold the names",
            quote(first)));
    }

    [[noreturn]] void refuse_data_above(std::size_t data, std::size_t header) const {
        throw InputError(fmt::format(
            "{} looks like data, but stands above {}, which looks like the header. If all above "
            "that is a title, give --skip-lines {}; if there is no header, give --no-header",
            quote(data), quote(header), record(header).start.line - 1));
    }

    /// Returns the number of comments.
    std::size_t account_for_lines_above(std::size_t first_used, Remarks& remarks) const {
        std::vector<std::size_t> title;
        for (std::size_t i = 0; i < first_used; ++i) {
            if (looks_like_data(i) && lines_[i].agreement.numbers > lines_[i].agreement.words) {
                refuse_data_above(i, first_used);
            }
            if (!lines_[i].is_comment) {
                title.push_back(i);
            }
        }
        if (request_->skipped_lines > 0) {
            remarks.notes.push_back(
                fmt::format("skipped {} at the top", counted(request_->skipped_lines, "line")));
        }
        if (!title.empty()) {
            remarks.notes.push_back(fmt::format("skipped {} as a title, from {}",
                                                counted(title.size(), "line"), quote(title[0])));
        }
        return first_used - title.size();
    }

    const TableRequest* request_;
    const FieldReader* reader_;
    Preview preview_;
    std::vector<Line> lines_;
    std::size_t first_row_ = 0;
    std::optional<std::size_t> header_;
};

}  // namespace

Layout find_layout(std::string_view text, const TableRequest& request, Remarks& remarks) {
    const FieldReader reader(request.missing);
    HeaderSearch best(text, ',', request, reader);
    for (const char delimiter : {';', '\t', '|', any_space}) {
        HeaderSearch search(text, delimiter, request, reader);
        if (search.merit() > best.merit()) {
            best = std::move(search);
        }
    }
    return best.layout(remarks);
}

}  // namespace bvsweep
