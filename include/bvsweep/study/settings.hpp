#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "bvsweep/core/errors.hpp"
#include "bvsweep/study/options.hpp"

namespace bvsweep {

/// Options as they were typed, each with its place, so that an error can point back to it.
class Settings {
public:
    /// `place` is "FILE, line N", or empty for the command line.
    void set(std::string_view name, std::string value, std::string place = {});
    /// Leaves a value that was given as it is.
    void set_default(std::string_view name, std::string_view value);
    /// Copies the value that `other` has, if any, with its place.
    void take(const Settings& other, std::string_view name);
    /// Changes a value that was given, and keeps its place.
    void replace(std::string_view name, std::string value);
    void erase(std::string_view name);

    [[nodiscard]] bool has(std::string_view name) const;

    /// The value given, or else the option's default.
    [[nodiscard]] std::string text(std::string_view name) const;
    [[nodiscard]] bool flag(std::string_view name) const;
    /// Whether the option has a value or, if it is a flag, is on.
    [[nodiscard]] bool asks_for(const Option& option) const;

    /// Throws an `InputError` that names the place, the option, its value and the cause.
    [[noreturn]] void refuse(std::string_view name, std::string_view cause) const;

    /// `parser(text(name), arguments...)`, with its errors blamed on this option.
    template <class Parser, class... Arguments>
    [[nodiscard]] auto parse(std::string_view name, Parser parser,
                             const Arguments&... arguments) const {
        try {
            return parser(text(name), arguments...);
        } catch (const InputError& error) {
            refuse(name, error.what());
        }
    }

private:
    struct Setting {
        std::string value;
        std::string place;
    };

    std::map<std::string, Setting, std::less<>> given_;
};

}  // namespace bvsweep
