#pragma once

#include "bvsweep/study/grid.hpp"
#include "bvsweep/study/settings.hpp"

namespace bvsweep {

/// A setting that was given as a list, or a --param. With several values it is a further axis.
struct SettingList {
    std::string name;  ///< of the option or the parameter
    bool is_parameter = false;
    bool shares_fits = false;         ///< as metrics and stages do
    std::vector<std::string> values;  ///< as the setting takes them, in the order of the axis
    Axis axis;
};

/// Those of the problem come first, and in either part one that shares its fits last. Throws
/// `InputError`.
std::vector<SettingList> find_lists(const Settings& settings);

/// The settings of each combination of the lists' values, the last list fastest. A list that
/// shares its fits stays whole. Throws `InputError` if there are too many.
std::vector<Settings> combinations(const Settings& settings, std::span<const SettingList> lists);

}  // namespace bvsweep
