#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "bvsweep/core/text.hpp"
#include "bvsweep/study/limits.hpp"
#include "bvsweep/study/options.hpp"
#include "bvsweep/study/settings.hpp"
#include "bvsweep/study/values.hpp"

namespace bvsweep::identity {

std::string text(const Settings& settings, std::string_view name) {
    return std::string(trim(settings.text(name)));
}

std::string flag(const Settings& settings, std::string_view name) {
    return settings.flag(name) ? "yes" : "no";
}

std::string words(const Settings& settings, std::string_view name) {
    std::vector<std::string> parts = split(lowercase(settings.text(name)), ':');
    for (std::string& part : parts) {
        if (const auto number = to_number(part)) {
            part = fmt::format("{}", *number);
        }
    }
    return fmt::format("{}", fmt::join(parts, ":"));
}

std::string formula(const Settings& settings, std::string_view name) {
    return replace_all(lowercase(settings.text(name)), " ", "");
}

std::string axis(const Settings& settings, std::string_view name) {
    if (settings.text(name).empty()) {
        return "";
    }
    const std::vector values = settings.parse(name, parse_axis, Interval{-HUGE_VAL, HUGE_VAL});
    return fmt::format("{}", fmt::join(values, ","));
}

std::string count_axis(const Settings& settings, std::string_view name) {
    if (settings.text(name).empty()) {
        return "";
    }
    const std::vector values = settings.parse(name, parse_count_axis, 0U, limits::samples);
    return fmt::format("{}", fmt::join(values, ","));
}

std::string file(const Settings& settings, std::string_view name) {
    return settings.has(name) ? "given" : "";
}

}  // namespace bvsweep::identity
