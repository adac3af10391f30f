#include "bvsweep/table/fields.hpp"

#include <algorithm>
#include <array>
#include <cmath>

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

}  // namespace

FieldReader::FieldReader(const std::vector<std::string>& missing)
    : missing_words_(usual_missing_words.begin(), usual_missing_words.end()) {
    for (const std::string& text : missing) {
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
    std::optional<double> number = to_number(text);
    bool has_comma = false;
    if ((!number || !std::isfinite(*number)) && text.size() <= longest_label) {
        std::string word = lowercase(as_typed(text));
        if (std::ranges::find(missing_words_, word) != missing_words_.end()) {
            return {Kind::missing};
        }
        if (word == "none") {
            return {Kind::none};
        }
        if (const auto comma = word.find(','); comma != word.npos) {
            word[comma] = '.';
            has_comma = true;
        }
        number = to_number(word);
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

std::optional<bool> to_boolean(std::string_view word) {
    constexpr auto pairs = std::to_array<std::string_view>(
        {"true", "false", "yes", "no", "t", "f", "y", "n", "on", "off"});
    const auto* const found = std::ranges::find(pairs, lowercase(word));
    return found == pairs.end() ? std::nullopt : std::optional((found - pairs.begin()) % 2 == 0);
}

bool is_true_or_false(std::string_view word) {
    return word.size() > 3 && to_boolean(word).has_value();
}

void DecimalMark::note(std::string_view number, std::size_t in_line) {
    if (is_decimal) {
        return;
    }
    const auto at = std::ranges::find_if(number, [](char c) { return c == '.' || c == ','; });
    if (at != number.end()) {
        if (example.empty()) {
            example = number;
            line = in_line;
        }
        is_decimal =
            !could_separate_thousands(number, static_cast<std::size_t>(at - number.begin()));
    }
}

}  // namespace bvsweep
