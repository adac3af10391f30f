#include "bvsweep/study/settings.hpp"

#include <fmt/format.h>

#include "bvsweep/core/text.hpp"
#include "bvsweep/study/options.hpp"
#include "bvsweep/study/values.hpp"

namespace bvsweep {

void Settings::set(std::string_view name, std::string value, std::string place) {
    given_[std::string(name)] = {std::move(value), std::move(place)};
}

void Settings::set_default(std::string_view name, std::string_view value) {
    if (!has(name)) {
        set(name, std::string(value));
    }
}

void Settings::take(const Settings& other, std::string_view name) {
    if (const auto found = other.given_.find(name); found != other.given_.end()) {
        given_[found->first] = found->second;
    }
}

void Settings::replace(std::string_view name, std::string value) {
    given_.find(name)->second.value = std::move(value);
}

bool Settings::asks_for(const Option& option) const {
    const bool is_list = text(option.name).find(',') != std::string::npos;
    return option.is_flag() && !is_list ? flag(option.name) : has(option.name);
}

void Settings::erase(std::string_view name) {
    given_.erase(std::string(name));
}

bool Settings::has(std::string_view name) const {
    return given_.contains(name);
}

std::string Settings::text(std::string_view name) const {
    const auto found = given_.find(name);
    return found != given_.end() ? found->second.value : std::string(find_option(name)->fallback);
}

bool Settings::flag(std::string_view name) const {
    return has(name) && parse(name, parse_flag);
}

void Settings::refuse(std::string_view name, std::string_view cause) const {
    const auto found = given_.find(name);
    const std::string value = excerpt(text(name));
    if (found != given_.end() && !found->second.place.empty()) {
        throw InputError(fmt::format("{}: {} = {}: {}", found->second.place, name, value, cause));
    }
    const Option& option = *find_option(name);
    const std::string spelling = option.letter.empty()
                                     ? fmt::format("--{}", name)
                                     : fmt::format("-{}/--{}", option.letter, name);
    if (option.is_flag()) {
        throw InputError(fmt::format("{}: {}", spelling, cause));
    }
    throw InputError(fmt::format("{} '{}': {}", spelling, value, cause));
}

}  // namespace bvsweep
