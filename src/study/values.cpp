#include "bvsweep/study/values.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>

#include "bvsweep/core/errors.hpp"
#include "bvsweep/core/text.hpp"
#include "bvsweep/core/typed_text.hpp"
#include "bvsweep/study/limits.hpp"

namespace bvsweep {
namespace {

double whole(double value) {
    if (value != std::floor(value)) {
        throw InputError(fmt::format("{} is not a whole number", value));
    }
    return value;
}

void make_room(const std::vector<double>& values, double more) {
    if (static_cast<double>(values.size()) + more > limits::axis_values) {
        throw InputError(
            fmt::format("a list may have at most {} values", with_commas(limits::axis_values)));
    }
}

/// Makes 0.1 on a grid the very number that a user types to select it.
double rounded(double value) {
    return to_number(fmt::format("{:.14g}", value)).value_or(value);
}

void append_grid(const std::vector<std::string>& parts, Interval allowed,
                 std::vector<double>& values) {
    const bool logarithmic = parts[0] == "log";
    if (parts.size() != 4) {
        throw InputError(fmt::format("write {}:A:B:COUNT", parts[0]));
    }
    if (logarithmic &&
        std::min(to_number(parts[1]).value_or(1), to_number(parts[2]).value_or(1)) <= 0) {
        throw InputError("the ends of a log range are values, not exponents, and must be positive");
    }
    const Interval ends{parse_number(parts[1], allowed), parse_number(parts[2], allowed)};
    const std::size_t count = parse_count(parts[3], 1, limits::axis_values);
    make_room(values, static_cast<double>(count));
    values.push_back(ends.low);
    for (std::size_t i = 1; i + 1 < count; ++i) {
        const long double share = static_cast<long double>(i) / static_cast<long double>(count - 1);
        const long double low = logarithmic ? std::log10(1.0L * ends.low) : ends.low;
        const long double high = logarithmic ? std::log10(1.0L * ends.high) : ends.high;
        const long double position = low + (high - low) * share;
        const auto value = static_cast<double>(logarithmic ? std::pow(10.0L, position) : position);
        const bool is_zero = !logarithmic && std::abs(value) < 1e-14 * std::abs(ends.width());
        values.push_back(is_zero ? 0 : rounded(value));
    }
    if (count > 1) {
        values.push_back(ends.high);
    }
}

void append_repeats(const std::vector<std::string>& parts, Interval allowed,
                    std::vector<double>& values) {
    if (parts.size() != 3) {
        throw InputError("write rep:VALUE:COUNT");
    }
    const double value = parse_number(parts[1], allowed);
    const std::size_t count = parse_count(parts[2], 1, limits::axis_values);
    make_room(values, static_cast<double>(count));
    values.insert(values.end(), count, value);
}

void append_range(const std::vector<std::string>& parts, Interval allowed,
                  std::vector<double>& values) {
    if (parts.size() > 3) {
        throw InputError("write A:B, A:B:STEP, lin:A:B:COUNT, log:A:B:COUNT or rep:VALUE:COUNT");
    }
    const double first = parse_number(parts[0], allowed);
    const double last = parse_number(parts[1], allowed);
    const double step = parts.size() == 3 ? parse_number(parts[2], {-1e18, 1e18}) : 1;
    if (first != std::floor(first) || last != std::floor(last) || step != std::floor(step)) {
        throw InputError("A:B and A:B:STEP take whole numbers; use lin:A:B:COUNT for fractions");
    }
    if (step <= 0) {
        throw InputError("the step must be at least 1");
    }
    if (last < first) {
        throw InputError(fmt::format("the range {}:{} is empty", first, last));
    }
    const double count = std::floor((last - first) / step) + 1;
    make_room(values, count);
    for (std::size_t i = 0; i < static_cast<std::size_t>(count); ++i) {
        values.push_back(first + step * static_cast<double>(i));
    }
}

}  // namespace

double parse_number(std::string_view text, Interval allowed) {
    const auto value = to_number(trim(as_typed(text)));
    if (!value) {
        throw InputError(fmt::format("'{}' is not a number", excerpt(text)));
    }
    if (!std::isfinite(*value)) {
        throw InputError(fmt::format("{} is not finite", text));
    }
    if (*value < allowed.low) {
        throw InputError(allowed.low == 0
                             ? fmt::format("{} is negative", text)
                             : fmt::format("{} is below the least value, {}", text, allowed.low));
    }
    if (*value > allowed.high) {
        throw InputError(fmt::format("{} is above the limit of {}", text, allowed.high));
    }
    return *value;
}

std::size_t parse_count(std::string_view text, std::size_t least, std::size_t most) {
    return static_cast<std::size_t>(
        whole(parse_number(text, {static_cast<double>(least), static_cast<double>(most)})));
}

std::uint64_t parse_seed(std::string_view text) {
    std::uint64_t seed = 0;
    const char* const end = text.data() + text.size();
    const auto parsed = std::from_chars(text.data(), end, seed);
    if (parsed.ec == std::errc{} && parsed.ptr == end) {
        return seed;
    }
    const double value = to_number(text).value_or(-1);
    if (value >= 0 && value <= 0x1p53 && value == std::floor(value)) {
        return static_cast<std::uint64_t>(value);
    }
    throw InputError(fmt::format("a seed is a whole number from 0 to {}",
                                 std::numeric_limits<std::uint64_t>::max()));
}

std::vector<double> parse_list(std::string_view text, Interval allowed) {
    std::vector<double> values;
    for (const std::string& item : split(lowercase(as_typed(text)), ',')) {
        if (item.empty()) {
            continue;
        }
        if (item.size() > 1 && item[0] == '0' &&
            item.find_first_not_of("0123456789") == item.npos) {
            // What is left of 10,000 or of 0,01.
            throw InputError("commas separate items; write 10000 or 1e4, and 0.01 with a point");
        }
        const std::vector<std::string> parts = split(item, ':');
        if (parts[0] == "lin" || parts[0] == "log") {
            append_grid(parts, allowed, values);
        } else if (parts[0] == "rep") {
            append_repeats(parts, allowed, values);
        } else if (parts.size() > 1) {
            append_range(parts, allowed, values);
        } else if (!to_number(item) &&
                   (item.find('-', 1) != item.npos || item.find("..") != item.npos)) {
            throw InputError(
                fmt::format("'{}' is not a number; write a range as A:B", excerpt(item)));
        } else {
            make_room(values, 1);
            values.push_back(parse_number(item, allowed));
        }
    }
    if (values.empty()) {
        throw InputError("the list is empty");
    }
    return values;
}

std::vector<double> parse_axis(std::string_view text, Interval allowed) {
    std::vector<double> values = parse_list(text, allowed);
    std::sort(values.begin(), values.end());
    values.erase(std::unique(values.begin(), values.end()), values.end());
    return values;
}

std::vector<std::size_t> parse_count_axis(std::string_view text, std::size_t least,
                                          std::size_t most) {
    const Interval allowed{static_cast<double>(least), static_cast<double>(most)};
    std::vector<std::size_t> counts;
    counts.reserve(parse_list(text, allowed).size());  // also checks the list as a whole
    for (const std::string& item : split(lowercase(as_typed(text)), ',')) {
        if (item.empty()) {
            continue;
        }
        const bool spaced = item.starts_with("l");  // lin and log grids go to the nearest count
        for (const double value : parse_list(item, allowed)) {
            counts.push_back(static_cast<std::size_t>(spaced ? std::round(value) : whole(value)));
        }
    }
    std::sort(counts.begin(), counts.end());
    counts.erase(std::unique(counts.begin(), counts.end()), counts.end());
    return counts;
}

std::size_t parse_choice(std::string_view text, const std::vector<std::string_view>& choices) {
    const auto found = std::find(choices.begin(), choices.end(), lowercase(trim(as_typed(text))));
    if (found == choices.end()) {
        throw InputError(
            fmt::format("'{}' is not one of: {}", excerpt(text), fmt::join(choices, ", ")));
    }
    return static_cast<std::size_t>(found - choices.begin());
}

std::vector<Intercept> parse_intercepts(std::string_view text) {
    const std::vector names{name_of(Intercept::free), name_of(Intercept::penalized),
                            name_of(Intercept::none)};
    std::vector<Intercept> modes;
    for (const std::string& item : split(text, ',')) {
        const std::string spelled = replace_all(lowercase(item), "penalised", "penalized");
        modes.push_back(static_cast<Intercept>(parse_choice(spelled, names)));
    }
    std::sort(modes.begin(), modes.end());
    modes.erase(std::unique(modes.begin(), modes.end()), modes.end());
    return modes;
}

bool parse_flag(std::string_view text) {
    return parse_choice(text, {"true", "false", "yes", "no", "on", "off", "1", "0"}) % 2 == 0;
}

double parse_duration(std::string_view text) {
    const std::string time = lowercase(trim(text));
    const Interval allowed{0, 1e9};
    const std::vector<std::string> clock = split(time, ':');
    const auto unit = time.empty() ? time.npos : std::string_view("smhd").find(time.back());
    double seconds = 0;
    if (clock.size() == 3) {
        const std::vector<std::string> lead = split(clock[0], '-');
        const double days = lead.size() > 1 ? parse_number(lead[0], allowed) : 0;
        const double hours = 24 * days + parse_number(lead.back(), allowed);
        seconds =
            3600 * hours + 60 * parse_number(clock[1], allowed) + parse_number(clock[2], allowed);
    } else if (clock.size() == 1 && unit != time.npos) {
        constexpr std::array unit_seconds{1.0, 60.0, 3600.0, 86400.0};
        seconds = unit_seconds.at(unit) * parse_number(time.substr(0, time.size() - 1), allowed);
    } else {
        throw InputError("write a time with its unit, as 90s, 30m, 2h or HH:MM:SS");
    }
    if (seconds <= 0) {
        throw InputError("the time must be longer than zero");
    }
    return seconds;
}

}  // namespace bvsweep
