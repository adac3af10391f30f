#include "bvsweep/study/grid.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "bvsweep/core/text.hpp"

namespace bvsweep {
namespace {

constexpr std::array fixed_positions{&Cell::intercept, &Cell::n, &Cell::sigma, &Cell::k,
                                     &Cell::lambda};

std::string describe_values(const Grid& grid, const std::vector<std::size_t>& cells, AxisTest named,
                            int digits) {
    std::vector<std::string> parts;
    for (std::size_t index = 0; index < grid.axes.size(); ++index) {
        const Axis& axis = grid.axes[index];
        if (!axis.is_shown() || !named(axis)) {
            continue;
        }
        std::set<std::size_t> used;
        for (const std::size_t cell : cells) {
            used.insert(grid.position(cell, index));
        }
        std::vector<std::string> values;
        for (const std::size_t position : used) {
            if (!axis.words.empty() || position == *used.begin() || position == *used.rbegin()) {
                values.push_back(axis.text(position, digits));
            }
        }
        if (values.size() == 1 || values.size() != axis.words.size()) {
            parts.push_back(fmt::format("{} = {}", axis.label(),
                                        fmt::join(values, axis.words.empty() ? " to " : " or ")));
        }
    }
    return fmt::to_string(fmt::join(parts, ", "));
}

}  // namespace

std::string Axis::text(std::size_t position, int digits) const {
    if (!words.empty()) {
        return words[position];
    }
    if (is_whole) {
        return fmt::format("{:.0f}", numbers[position]);
    }
    return digits == 0 ? fmt::to_string(numbers[position])
                       : fmt::format("{:.{}g}", numbers[position], digits);
}

bool is_any_axis(const Axis& /*axis*/) {
    return true;
}

bool is_problem_axis(const Axis& axis) {
    return axis.role == Axis::Role::problem;
}

bool is_model_axis(const Axis& axis) {
    return !is_problem_axis(axis);
}

bool is_tuned_axis(const Axis& axis) {
    return axis.role == Axis::Role::tuned;
}

bool is_untuned_axis(const Axis& axis) {
    return !is_tuned_axis(axis);
}

std::size_t Grid::stride(std::size_t axis) const {
    std::size_t cells = 1;
    while (++axis < axes.size()) {
        cells *= axes[axis].size();
    }
    return cells;
}

Cell Grid::cell(std::size_t index) const {
    Cell cell;
    auto axis = axes.rbegin();
    for (std::size_t place = fixed_positions.size(); place-- > 0;) {
        cell.*fixed_positions.at(place) = index % axis->size();
        index /= axis++->size();
    }
    cell.further = index;
    return cell;
}

std::size_t Grid::index(const Cell& cell) const {
    std::size_t index = cell.further;
    const Axis* axis = &axes[axes.size() - fixed_axes];
    for (const auto position : fixed_positions) {
        index = index * axis++->size() + cell.*position;
    }
    return index;
}

std::vector<std::size_t> Grid::around(std::size_t cell, AxisTest free) const {
    std::vector<std::size_t> cells{0};
    for (std::size_t axis = 0; axis < axes.size(); ++axis) {
        const std::size_t own = position(cell, axis);
        const IndexRange range =
            free(axes[axis]) ? IndexRange{0, axes[axis].size()} : IndexRange{own, own + 1};
        std::vector<std::size_t> longer;
        for (const std::size_t head : cells) {
            for (std::size_t at = range.begin; at < range.end; ++at) {
                longer.push_back(head * axes[axis].size() + at);
            }
        }
        cells = std::move(longer);
    }
    return cells;
}

std::size_t Grid::size(AxisTest kept) const {
    return project(size() - 1, kept) + 1;
}

std::size_t Grid::project(std::size_t cell, AxisTest kept) const {
    std::size_t number = 0;
    for (std::size_t axis = 0; axis < axes.size(); ++axis) {
        number = kept(axes[axis]) ? number * axes[axis].size() + position(cell, axis) : number;
    }
    return number;
}

std::size_t Grid::embed(std::size_t number, AxisTest kept) const {
    std::size_t cell = 0;
    for (std::size_t axis = axes.size(); axis-- > 0;) {
        const std::size_t length = axes[axis].size();
        cell += stride(axis) * (kept(axes[axis]) ? number % length : length - 1);
        number /= kept(axes[axis]) ? length : 1;
    }
    return cell;
}

std::size_t Grid::complexity(std::size_t cell) const {
    std::size_t rank = 0;
    for (std::size_t axis = 0; axis < axes.size(); ++axis) {
        if (const Axis& own = axes[axis]; own.simpler != Axis::Simpler::unknown) {
            const std::size_t at = position(cell, axis);
            rank = rank * own.size() +
                   (own.simpler == Axis::Simpler::smaller ? at : own.size() - 1 - at);
        }
    }
    return rank;
}

std::string describe(const Grid& grid, std::size_t cell, AxisTest named) {
    return describe_values(grid, {cell}, named, 4);
}

std::string describe_cells(const Grid& grid, const std::vector<std::size_t>& cells) {
    return fmt::format("{} ({})", counted(cells.size(), "cell"),
                       describe_values(grid, cells, is_any_axis, 3));
}

}  // namespace bvsweep
