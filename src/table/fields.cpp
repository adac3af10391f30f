#include "bvsweep/table/fields.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "bvsweep/core/errors.hpp"
#include "bvsweep/core/text.hpp"
#include "bvsweep/core/typed_text.hpp"

namespace bvsweep {
namespace {

constexpr auto usual_missing_words = std::to_array<std::string_view>(
    {"", "?", "-", ".", "na", "n/a", "#n/a", "<na>", "nan", "null"});

/// As in 12,345: one to three digits, the first not 0, and then exactly three.
bool could_separate_thousands(std::string_view number, std::size_t mark) {
    const std::size_t first = number.find_first_of("0123456789");
    return first < mark && number[first] != '0' && mark - first <= 3 && number.size() == mark + 4 &&
           number.find_first_of("eE") == number.npos;
}

/// For a given decimal mark, beside which the other one separates thousands.
std::optional<double> to_grouped_number(std::string word, char decimal_mark) {
    const char separator = decimal_mark == '.' ? ',' : '.';
    std::size_t end = std::min(word.find(decimal_mark), word.size());
    for (std::size_t at = 0; (at = word.rfind(separator)) != word.npos; end = at) {
        const bool is_first = word.find(separator) == at;
        if (at + 4 != end || (is_first && !could_separate_thousands(word.substr(0, end), at))) {
            return std::nullopt;
        }
        word.erase(at, 1);
    }
    std::ranges::replace(word, ',', '.');
    return to_number(word);
}

}  // namespace

FieldReader::FieldReader(const TableRequest& request)
    : decimal_mark_(request.decimal_mark),
      missing_words_(usual_missing_words.begin(), usual_missing_words.end()) {
    for (const std::string& text : request.missing) {
        const FieldValue value = read(text);
        if (value.kind == FieldValue::Kind::number) {
            missing_numbers_.push_back(value.number);
        } else {
            missing_words_.push_back(lowercase(as_typed(text)));
        }
    }
}

FieldValue FieldReader::read(std::string_view text) const {
    using Kind = FieldValue::Kind;
    std::optional<double> number = decimal_mark_ == ',' ? std::nullopt : to_number(text);
    bool has_comma = false;
    if ((!number || !std::isfinite(*number)) && text.size() <= longest_label) {
        std::string word = lowercase(as_typed(text));
        if (std::ranges::find(missing_words_, word) != missing_words_.end()) {
            return {Kind::missing};
        }
        if (word == "none") {
            return {Kind::none};
        }
        if (const auto comma = word.find(','); comma != word.npos && decimal_mark_ == 0) {
            word[comma] = '.';
            has_comma = true;
        }
        number = decimal_mark_ == 0 ? to_number(word) : to_grouped_number(word, decimal_mark_);
    }
    if (!number || std::isinf(*number)) {
        return {Kind::word};
    }
    if (std::isnan(*number) ||
        std::ranges::find(missing_numbers_, *number) != missing_numbers_.end()) {
        return {Kind::missing};
    }
    return {Kind::number, *number, has_comma};
}

std::string_view FieldReader::without_comment(const Field& field) const {
    const std::size_t hash = field.quoted ? field.text.npos : field.text.find('#', 1);
    if (hash == field.text.npos) {
        return field.text;
    }
    const std::string_view before = trim(field.text.substr(0, hash));
    return before.size() < hash && read(before).kind != FieldValue::Kind::word ? before
                                                                               : field.text;
}

std::optional<bool> to_boolean(std::string_view word) {
    constexpr auto pairs = std::to_array<std::string_view>(
        {"true", "false", "yes", "no", "t", "f", "y", "n", "on", "off"});
    const auto* const found = std::ranges::find(pairs, lowercase(word));
    return found == pairs.end() ? std::nullopt : std::optional((found - pairs.begin()) % 2 == 0);
}

bool is_true_or_false(std::string_view word) {
    return word.size() > 3 && to_boolean(word).has_value();
}

void DecimalMarks::note(std::string_view number, const FieldValue& value, std::size_t line) {
    Use& use = value.has_decimal_comma ? comma_ : point_;
    if (const auto at = use.is_decimal ? number.npos : number.find_first_of(".,");
        at != number.npos) {
        if (use.example.empty()) {
            use = {std::string(number), line};
        }
        use.is_decimal = !could_separate_thousands(number, at);
    }
}

void DecimalMarks::add(const DecimalMarks& other) {
    for (const auto member : {&DecimalMarks::point_, &DecimalMarks::comma_}) {
        const bool is_decimal = (this->*member).is_decimal || (other.*member).is_decimal;
        if ((this->*member).example.empty()) {
            this->*member = other.*member;
        }
        (this->*member).is_decimal = is_decimal;
    }
}

void DecimalMarks::check(char delimiter) const {
    const auto place = [](const Use& use) {
        return fmt::format("line {} has '{}'", use.line, excerpt(use.example));
    };
    constexpr std::string_view remedy =
        "Name a table's decimal mark with --decimal point or --decimal comma, or save the file "
        "with commas between fields, decimal points and no thousands separators";
    if (!point_.example.empty() && !comma_.example.empty()) {
        throw InputError(fmt::format("{}, but {}. {}", place(point_), place(comma_), remedy));
    }
    // A point is decimal, except in the countries that put semicolons between fields.
    const Use& use = delimiter == ';' && comma_.example.empty() ? point_ : comma_;
    if (!use.example.empty() && !use.is_decimal) {
        throw InputError(fmt::format(
            "{}, which is ambiguous: the mark could be decimal or separate thousands. {}",
            place(use), remedy));
    }
}

}  // namespace bvsweep
