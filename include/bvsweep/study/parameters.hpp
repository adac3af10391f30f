#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace bvsweep {

class Settings;

/// A name that --param defines, with its LIST or, in a variant, its one value.
struct Parameter {
    std::string name;
    std::string value;
};
using Parameters = std::vector<Parameter>;

/// From "C=1,10; gamma=0.1", as the repeats of the option are stored. Throws `InputError`.
Parameters parameters_of(const Settings& settings);
std::string format_parameters(const Parameters& parameters);

/// Whether a formula or some Python has this word. An object's stand-in lists those that it takes.
bool mentions(std::string_view code, std::string_view name);
Parameters mentioned_in(std::string_view code, Parameters parameters);
/// Whether a parameter changes the data.
bool problem_uses(const Settings& settings, std::string_view name);

/// The formula with each parameter's value in its place.
std::string substitute(std::string_view formula, const Parameters& parameters);

}  // namespace bvsweep
