#pragma once

#include <string>
#include <vector>

#include "bvsweep/study/study.hpp"

namespace bvsweep {

/// One dataset that a result may hold. docs/file-format.md describes each.
struct Declared {
    enum class Type { real, rough, count, code };  ///< `rough` is single precision
    /// `derived` ones are made anew from the sums; every release has written the `required` ones.
    enum class Origin { required, derived, recorded };

    std::string path;
    std::string axes;  ///< "cell" stands for the grid's five, and "tuned" for those not tuned
    std::string long_name;
    Origin origin = Origin::derived;
    Type type = Type::real;

    [[nodiscard]] std::vector<std::string> axis_names(const Study& study) const;
};

/// All that a result of this study may hold, in the order of the file.
std::vector<Declared> declared_arrays(const Study& study);
std::vector<Declared> declared_axes(const Study& study);

/// What the values of the `caution` dataset mean, in their order.
std::vector<std::string> caution_names(const Study& study);

}  // namespace bvsweep
