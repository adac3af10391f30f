#include "bvsweep/table/records.hpp"

#include <algorithm>

#include "bvsweep/core/text.hpp"

namespace bvsweep {
namespace {

std::size_t after_line_break(std::string_view text, std::size_t at) {
    return std::min(text.size(), at + (text.substr(at).starts_with("\r\n") ? 2 : 1));
}

}  // namespace

std::string Field::unescaped() const {
    return escape == 0 ? std::string(text) : replace_all(text, std::string{escape, '"'}, "\"");
}

std::size_t Record::extent() const {
    std::size_t count = fields.size();
    while (count > 0 && fields[count - 1].text.empty()) {
        --count;
    }
    return count;
}

bool RecordReader::ends_line(std::size_t at) const {
    return at == text_.size() || text_[at] == '\n' || text_[at] == '\r';
}

bool RecordReader::ends_field(std::size_t at) const {
    return ends_line(at) || text_[at] == delimiter_ ||
           (delimiter_ == any_space && text_[at] == '\t');
}

std::size_t RecordReader::after_blanks(std::size_t at) const {
    while (at < text_.size() && (text_[at] == ' ' || (text_[at] == '\t' && delimiter_ != '\t'))) {
        ++at;
    }
    return at;
}

/// False if the quote at `at_` does not enclose the field, which is then read as it stands.
bool RecordReader::read_quoted(Record& record, Field& field) {
    // R's write.table, which separates by spaces unless told otherwise, escapes with a backslash.
    const std::string_view escapes = delimiter_ == any_space ? "\\\"" : "\"\\";
    const Record::Fault before = record.fault;
    if (read_escaped(record, field, escapes[0])) {
        return true;
    }
    const Record::Fault first = record.fault;
    const bool is_read = read_escaped(record, field, escapes[1]);
    record.fault = is_read ? before : first;
    return is_read;
}

bool RecordReader::read_escaped(Record& record, Field& field, char escape) {
    std::size_t close = at_ + 1;
    std::size_t line_breaks = 0;
    bool has_escape = false;
    for (; close < text_.size(); ++close) {
        const std::string_view rest = text_.substr(close);
        if (rest.front() == escape && rest.substr(1).starts_with('"')) {
            has_escape = true;
            ++close;
        } else if (rest.front() == '"' || (record.starts_with_hash && ends_line(close))) {
            break;
        } else if (ends_line(close) && !rest.starts_with("\r\n")) {
            ++line_breaks;
        }
    }
    const std::string_view inside = text_.substr(at_ + 1, close - at_ - 1);
    if (ends_line(close)) {
        record.fault = Record::Fault::open_quote;
        return false;
    }
    const std::size_t end = delimiter_ == any_space ? close + 1 : after_blanks(close + 1);
    if (!ends_field(end)) {
        // `"Big" pipe` is harmless, but a quote that spans fields leaves their ends in doubt.
        if (line_breaks > 0 || inside.find(delimiter_) != inside.npos) {
            record.fault = Record::Fault::open_quote;
        }
        return false;
    }
    field = {trim(inside), true, has_escape ? escape : '\0'};
    at_ = end;
    line_ += line_breaks;
    return true;
}

void RecordReader::split(Record& record) {
    for (;; ++at_) {
        at_ = after_blanks(at_);
        if (delimiter_ == any_space && ends_line(at_)) {
            return;
        }
        if (record.fields.size() == Record::most_fields) {
            record.fault = Record::Fault::too_wide;
            return;
        }
        Field field;
        if (ends_line(at_) || text_[at_] != '"' || !read_quoted(record, field)) {
            const std::size_t first = at_;
            while (!ends_field(at_)) {
                ++at_;
            }
            field.text = trim(text_.substr(first, at_ - first));
        }
        const bool is_lone_hash = delimiter_ == any_space && !field.quoted && field.text == "#";
        if (!is_lone_hash) {
            record.fields.push_back(field);
        }
        if (ends_line(at_) || (is_lone_hash && !record.fields.empty())) {
            return;
        }
    }
}

bool RecordReader::next(Record& record) {
    while (at_ < text_.size()) {
        if (text_[at_] == '\n') {  // quickly, since a small gzip file can hold 10⁹ of them
            ++at_;
            ++line_;
            continue;
        }
        record.fields.clear();
        record.fault = Record::Fault::none;
        record.start = {at_, line_};
        record.starts_with_hash = text_.substr(after_blanks(at_)).starts_with('#');
        split(record);
        while (!ends_line(at_)) {
            ++at_;
        }
        record.text = text_.substr(record.start.offset, at_ - record.start.offset);
        at_ = after_line_break(text_, at_);
        record.next = {at_, ++line_};
        if (record.extent() > 0) {
            return true;
        }
    }
    return false;
}

TextPosition after_lines(std::string_view text, std::size_t lines) {
    TextPosition position;
    for (; position.line <= lines && position.offset < text.size(); ++position.line) {
        const std::size_t end = std::min(text.size(), text.find_first_of("\r\n", position.offset));
        position.offset = after_line_break(text, end);
    }
    return position;
}

}  // namespace bvsweep
