#include "bvsweep/table/word_forms.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include "bvsweep/core/text.hpp"
#include "bvsweep/core/typed_text.hpp"

namespace bvsweep {
namespace {

constexpr std::string_view decimal_digits = "0123456789";

/// The word in lower case, with one 9 for each run of digits.
std::string digit_pattern(std::string_view word) {
    std::string pattern;
    for (const char letter : lowercase(as_typed(word))) {
        if (decimal_digits.find(letter) == std::string_view::npos) {
            pattern += letter;
        } else if (!pattern.ends_with('9')) {
            pattern += '9';
        }
    }
    return pattern;
}

bool names_month(std::string_view pattern) {
    constexpr auto months = std::to_array<std::string_view>(
        {"january", "february", "march", "april", "may", "june", "july", "august", "september",
         "october", "november", "december"});
    std::string letters(pattern);
    std::ranges::replace_if(
        letters, [](unsigned char c) { return std::isalpha(c) == 0; }, ' ');
    return std::ranges::any_of(split(letters, ' '), [&](const std::string& part) {
        return part.size() >= 3 && std::ranges::any_of(months, [&](std::string_view month) {
                   return month.starts_with(part);
               });
    });
}

}  // namespace

bool is_date_or_time(std::string_view word) {
    const std::string pattern = digit_pattern(word);
    constexpr auto starts = std::to_array<std::string_view>({"9-9-9", "9/9/9", "9.9.9", "9:9"});
    const bool is_year_and_month = (pattern == "9-9" || pattern == "9/9") && word.size() == 7 &&
                                   (word.starts_with("19") || word.starts_with("20")) &&
                                   word.find_first_of("-/") == 4;
    return is_year_and_month ||
           std::ranges::any_of(starts, [&](auto start) { return pattern.starts_with(start); }) ||
           (pattern.find('9') != pattern.npos && names_month(pattern));
}

bool is_number_with_decoration(std::string_view word) {
    const std::string pattern = digit_pattern(word);
    const std::size_t first = pattern.find('9');
    if (first == pattern.npos) {
        return false;
    }
    const std::string_view front = std::string_view(pattern).substr(0, first);
    const std::string_view digits =
        std::string_view(pattern).substr(first, pattern.rfind('9') - first);
    // Letters in front make a code, such as Q1, and a dash between digits a range, such as 18-24.
    return std::ranges::none_of(front, [](unsigned char c) { return std::isalpha(c) != 0; }) &&
           digits.find_first_not_of("9., '_") == digits.npos;
}

std::string decoration_of(std::string_view word) {
    std::string rest = digit_pattern(word);
    std::erase_if(rest, [](char c) {
        return std::string_view("9., '_+-()").find(c) != std::string_view::npos;
    });
    return rest;
}

}  // namespace bvsweep
