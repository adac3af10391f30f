#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "bvsweep/core/ranges.hpp"
#include "bvsweep/study/grid.hpp"

/// Parsers of option values. Each throws `InputError` with the cause; `Settings` adds the place.
namespace bvsweep {

double parse_number(std::string_view text, Interval allowed);

/// A whole number, which may be written as `1e6`.
std::size_t parse_count(std::string_view text, std::size_t least, std::size_t most);

std::uint64_t parse_seed(std::string_view text);

/// A LIST, in the order written.
std::vector<double> parse_list(std::string_view text, Interval allowed);

/// A LIST, sorted and without duplicates.
std::vector<double> parse_axis(std::string_view text, Interval allowed);
std::vector<std::size_t> parse_count_axis(std::string_view text, std::size_t least,
                                          std::size_t most);

/// The index of `text` among `choices`, in either letter case.
std::size_t parse_choice(std::string_view text, const std::vector<std::string_view>& choices);

/// Names between commas; sorted and without duplicates.
std::vector<Intercept> parse_intercepts(std::string_view text);

bool parse_flag(std::string_view text);

/// Seconds, from `90s`, `30m`, `2h`, `1d` or `[D-]HH:MM:SS`.
double parse_duration(std::string_view text);

}  // namespace bvsweep
