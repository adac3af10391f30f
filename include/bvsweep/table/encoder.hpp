#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <variant>
#include <vector>

#include "bvsweep/table/column_kinds.hpp"

namespace bvsweep {

/// Turns the columns of a training table, and of its test table, into the same inputs.
class Encoder {
public:
    /// Takes the levels from the complete rows of `training`. Throws `InputError`.
    Encoder(const Body& training, std::vector<ColumnKind> kinds, const TableRequest& request,
            Remarks& remarks);

    [[nodiscard]] const std::vector<ColumnKind>& kinds() const { return kinds_; }
    [[nodiscard]] const std::vector<std::string>& feature_names() const { return feature_names_; }

    /// The rows that lack no value. Throws `InputError` if there is none, or if there are others
    /// and they may not be dropped.
    [[nodiscard]] std::vector<std::size_t> complete_rows(const Body& body) const;

    /// Row by row: the features, then the target.
    [[nodiscard]] std::vector<double> encode(const Body& body, const std::vector<std::size_t>& rows,
                                             Remarks& remarks) const;

private:
    /// Sorts numbers first, then words, then the level of the missing values.
    using Level = std::variant<double, std::string, std::monostate>;

    struct Category {
        std::map<Level, std::size_t> ranks;  ///< the level of rank 0 has no indicator column
        bool none_is_level = false;
    };

    static std::string name_of(const Level& level);
    [[nodiscard]] Level level_at(const Body& body, std::size_t column, std::size_t row) const;
    [[nodiscard]] bool lacks_value(const Body& body, std::size_t column, std::size_t row) const;
    [[nodiscard]] std::string describe_gaps(const Body& body) const;
    [[noreturn]] void refuse_gaps(const Body& body, std::size_t complete) const;
    void find_levels(const Body& body, std::size_t column, const std::vector<std::size_t>& rows,
                     Remarks& remarks);

    std::vector<ColumnKind> kinds_;
    std::vector<Category> categories_;  ///< one for each column, and empty unless it is a category
    std::vector<std::string> feature_names_;
    bool drop_missing_;
    bool missing_as_level_;
};

}  // namespace bvsweep
