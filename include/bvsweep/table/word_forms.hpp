#pragma once

#include <string>
#include <string_view>

/// Forms of text that are not the levels of a category, however often they repeat.
namespace bvsweep {

/// As 2024-03-01, 1/3/24, 2024-03, 1 March 2024 or 12:30.
bool is_date_or_time(std::string_view word);

/// As $1,200, 12%, <5, 3.5 kg or 1,234.5.
bool is_number_with_decoration(std::string_view word);

/// What is left of such a number without its digits, sign and separators.
std::string decoration_of(std::string_view word);

}  // namespace bvsweep
