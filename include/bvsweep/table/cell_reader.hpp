#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace bvsweep {

struct CellPlace {
    std::size_t line = 0;
    std::size_t column = 0;  ///< from 0
    std::string_view name;

    [[nodiscard]] std::string describe() const;
};

/// Turns the cells of one table into numbers, and sees that they agree on the decimal mark.
class CellReader {
public:
    explicit CellReader(char delimiter) : delimiter_(delimiter) {}

    /// Nothing for a missing value. Throws `InputError` for anything else that is not a number.
    std::optional<double> read(const std::string& cell, const CellPlace& place);

    /// Throws `InputError` if the marks seen could be thousands separators.
    void finish() const;

private:
    struct Mark {
        std::string first_use;    ///< empty if never seen
        bool is_decimal = false;  ///< seen where it cannot separate thousands

        void note(std::string_view cell, std::size_t at, const CellPlace& place);
    };

    char delimiter_;
    Mark point_;
    Mark comma_;
};

}  // namespace bvsweep
