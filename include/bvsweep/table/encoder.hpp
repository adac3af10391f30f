#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "bvsweep/table/columns.hpp"
#include "bvsweep/table/remarks.hpp"

namespace bvsweep {

/// Turns the features of a training table, and of its test table, into the same numeric inputs.
class Encoder {
public:
    /// `codes` makes one input of a column's levels. No learner is fitted to that: it stands in for
    /// a column that only a Python estimator can read.
    enum class Levels { indicators, codes };

    /// Takes the levels from these rows of `training`. Throws `InputError`.
    Encoder(const TypedTable& training, const RowNumbers& rows, Levels form, Remarks& remarks);

    /// Whether indicators would keep these rows within the limits of a table.
    static bool has_room(const TypedTable& training, std::size_t rows);

    [[nodiscard]] const std::vector<std::string>& feature_names() const { return feature_names_; }

    /// Row by row: the inputs, then the target. A gap among levels is a level.
    [[nodiscard]] std::vector<double> encode(const TypedTable& table, const RowNumbers& rows,
                                             Remarks& remarks) const;

private:
    Levels form_;
    /// For each feature, the levels that have an indicator. They are in their order of appearance,
    /// since a learner may depend on the order of its inputs, and must not on a level's name.
    std::vector<std::vector<std::string>> levels_;
    std::vector<std::string> feature_names_;
};

/// Of levels that differ only in letter case, spacing, a full stop or what may be a comment.
void warn_of_like_levels(const std::string& column, const std::vector<std::string>& levels,
                         Remarks& remarks);

}  // namespace bvsweep
