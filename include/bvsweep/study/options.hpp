#pragma once

#include <span>
#include <string>
#include <string_view>

namespace bvsweep {

class Settings;

/// An option's part in "is this the same study?": its value, spelled so that equal meanings give
/// equal text. Only studies that were resolved without error are compared.
using Identity = std::string (*)(const Settings& settings, std::string_view name);

namespace identity {

constexpr Identity none = nullptr;  ///< for how far, how fast and where a study is run
std::string text(const Settings& settings, std::string_view name);
std::string flag(const Settings& settings, std::string_view name);
/// Words in either letter case and numbers in any spelling, between colons.
std::string words(const Settings& settings, std::string_view name);
std::string formula(const Settings& settings, std::string_view name);
std::string axis(const Settings& settings, std::string_view name);
std::string count_axis(const Settings& settings, std::string_view name);
/// Files may move, so only their presence counts here; their checksums are compared apart.
std::string file(const Settings& settings, std::string_view name);

}  // namespace identity

/// The largest value of a setting that gives a model of its own.
enum class Ceiling { none, one, inputs, samples };

/// An option of `run`, for the command line, study files, the help text, resuming and merging.
struct Option {
    enum class Group { simulation, table, model, basis, learner, trials, control };

    Group group;
    std::string_view name;
    std::string_view letter;
    std::string_view value_name;  ///< empty for a flag; a FILE is relative to its study file
    std::string_view fallback;    ///< the default; empty if there is none or it depends on others
    Identity identity;
    std::string_view help;
    Ceiling ceiling = Ceiling::none;

    [[nodiscard]] bool is_flag() const { return value_name.empty(); }
    /// Whether a list of values makes it a further axis of the grid.
    [[nodiscard]] bool makes_an_axis() const;
};

/// Those that say where and for how long a study runs. A result does not store them.
std::span<const Option> control_options();

/// All of them, in the order of their groups.
std::span<const Option> run_options();

/// The option with this name or letter, in either case and with `_` for `-`; null if none.
const Option* find_option(std::string_view name);

/// "unknown option ...", with the nearest known name.
std::string unknown_option_message(std::string_view name);

}  // namespace bvsweep
