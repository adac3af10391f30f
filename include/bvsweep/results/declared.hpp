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
    /// "cell" stands for all of the grid's, and "tuned" for those not tuned; "further" for its
    /// further axes, and "problem" for those of them that change the data.
    std::string axes;
    std::string long_name;
    Origin origin = Origin::derived;
    Type type = Type::real;

    [[nodiscard]] std::vector<std::string> axis_names(const Study& study) const;
};

/// All that a result of this study may hold, in the order of the file.
std::vector<Declared> declared_arrays(const Study& study);
/// The axes that are not the grid's.
std::vector<Declared> declared_axes();

/// Throws `InputError` if a further axis has a name that the file has another use for.
void require_free_axis_names(const Study& study);

/// "bias²", or "bias" where it is no square. A table's noise cannot be told from it.
std::string bias_name(const Study& study);

/// What the values of the `caution` dataset mean, in their order.
std::vector<std::string> caution_names(const Study& study);

}  // namespace bvsweep
