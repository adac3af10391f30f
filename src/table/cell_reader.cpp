#include "bvsweep/table/cell_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "bvsweep/core/errors.hpp"
#include "bvsweep/core/text.hpp"
#include "bvsweep/study/limits.hpp"

namespace bvsweep {
namespace {

bool is_missing(std::string_view cell) {
    constexpr auto marks = std::to_array<std::string_view>(
        {"", "?", "-", ".", "na", "n/a", "#n/a", "<na>", "nan", "null", "none"});
    return std::find(marks.begin(), marks.end(), lowercase(cell)) != marks.end();
}

/// As in 12,345: one to three digits, the first not 0, and then exactly three.
bool could_separate_thousands(std::string_view cell, std::size_t mark) {
    const std::size_t first = cell.find_first_of("0123456789");
    return first < mark && cell[first] != '0' && mark - first <= 3 && cell.size() == mark + 4 &&
           cell.find_first_of("eE") == cell.npos;
}

}  // namespace

std::string CellPlace::describe() const {
    return fmt::format("line {}, column {} ('{}')", line, column + 1, excerpt(name));
}

void CellReader::Mark::note(std::string_view cell, std::size_t at, const CellPlace& place) {
    if (first_use.empty()) {
        first_use = fmt::format("{} has '{}'", place.describe(), excerpt(cell));
    }
    is_decimal = is_decimal || !could_separate_thousands(cell, at);
}

std::optional<double> CellReader::read(const std::string& cell, const CellPlace& place) {
    std::optional<double> value = to_number(cell);
    Mark* mark = &point_;
    if (!value) {
        value = to_number(replace_all(cell, ",", "."));
        mark = &comma_;
    }
    if (value && std::abs(*value) <= limits::magnitude) {
        if (!mark->is_decimal) {
            if (const auto at = cell.find_first_of(".,"); at != cell.npos) {
                mark->note(cell, at, place);
            }
        }
        return value;
    }
    if (is_missing(cell) || (value && std::isnan(*value))) {
        return std::nullopt;
    }
    if (value) {
        throw InputError(fmt::format("{}: '{}' is beyond the limit of {}", place.describe(),
                                     excerpt(cell), limits::magnitude));
    }
    throw InputError(fmt::format(
        "{}: '{}' is not a number; write plain numbers, without units or thousands separators, "
        "or name only the numeric columns with --features",
        place.describe(), excerpt(cell)));
}

void CellReader::finish() const {
    if (!point_.first_use.empty() && !comma_.first_use.empty()) {
        throw InputError(fmt::format("{}, but {}; use one decimal mark and no thousands separators",
                                     point_.first_use, comma_.first_use));
    }
    // Semicolons go with decimal commas, and the other delimiters with points.
    const Mark& foreign = delimiter_ == ';' ? point_ : comma_;
    if (!foreign.first_use.empty() && !foreign.is_decimal) {
        throw InputError(fmt::format(
            "{}, which is ambiguous: the mark could be decimal or separate thousands; save the "
            "table with commas between cells, decimal points and no thousands separators",
            foreign.first_use));
    }
}

}  // namespace bvsweep
