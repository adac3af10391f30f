#pragma once

#include <string>
#include <vector>

#include "bvsweep/study/cell.hpp"
#include "bvsweep/study/options.hpp"

namespace bvsweep {

/// One setting, with the values that a study gives it.
struct Axis {
    /// Cells compete only within one problem. Along a tuned axis, each trial also picks a cell.
    enum class Role { problem, model, tuned };
    enum class Simpler { unknown, smaller, larger };

    std::string name;     ///< of its dimension in the result file
    std::string meaning;  ///< empty if the study does not use it
    Role role = Role::model;
    std::vector<double> numbers = {};     ///< rising
    std::vector<std::string> words = {};  ///< in place of numbers
    bool is_whole = false;
    bool is_principal = false;  ///< outputs name it even if it has a single value
    Simpler simpler = Simpler::unknown;
    double least_possible = 0;
    Ceiling ceiling = Ceiling::none;

    [[nodiscard]] std::size_t size() const { return numbers.size() + words.size(); }
    [[nodiscard]] bool is_shown() const { return size() > 1 || is_principal; }
    /// The name without the `_` that keeps it apart from a keyword or a dataset.
    [[nodiscard]] std::string label() const {
        return name.substr(0, name.find_last_not_of('_') + 1);
    }
    /// A real number is rounded to `digits`, unless that is 0.
    [[nodiscard]] std::string text(std::size_t position, int digits = 0) const;
};

/// Picks out some axes of a grid.
using AxisTest = bool (*)(const Axis& axis);
bool is_any_axis(const Axis& axis);
bool is_problem_axis(const Axis& axis);
bool is_model_axis(const Axis& axis);  ///< tuned or not
bool is_tuned_axis(const Axis& axis);
bool is_untuned_axis(const Axis& axis);

/// Every combination of the values of some axes. Cells are numbered with the last axis fastest.
struct Grid {
    /// Intercept, n, σ, K and λ. They come last, after the further axes.
    static constexpr std::size_t fixed_axes = 5;

    std::vector<Axis> axes;

    [[nodiscard]] std::size_t size() const { return stride(0) * axes.front().size(); }
    /// How far apart the numbers of two neighbours on an axis lie.
    [[nodiscard]] std::size_t stride(std::size_t axis) const;
    [[nodiscard]] std::size_t position(std::size_t cell, std::size_t axis) const {
        return cell / stride(axis) % axes[axis].size();
    }
    [[nodiscard]] std::span<const Axis> further_axes() const {
        return std::span(axes).first(axes.size() - fixed_axes);
    }

    [[nodiscard]] Cell cell(std::size_t index) const;
    [[nodiscard]] std::size_t index(const Cell& cell) const;

    /// The cells that differ from `cell` only on the `free` axes, ascending. It is one of them.
    [[nodiscard]] std::vector<std::size_t> around(std::size_t cell, AxisTest free) const;
    /// How many cells the `kept` axes alone would make, and the number of `cell` among those.
    [[nodiscard]] std::size_t size(AxisTest kept) const;
    [[nodiscard]] std::size_t project(std::size_t cell, AxisTest kept) const;
    /// The last cell that has this number there.
    [[nodiscard]] std::size_t embed(std::size_t number, AxisTest kept) const;

    /// Orders the models of one problem from the simplest on, which breaks ties between them.
    [[nodiscard]] std::size_t complexity(std::size_t cell) const;
};

/// "K = 3, lambda = 0.1", for those of the `named` axes that are shown.
std::string describe(const Grid& grid, std::size_t cell, AxisTest named = is_any_axis);
/// "7 cells (K = 7 to 13, lambda = 0)".
std::string describe_cells(const Grid& grid, const std::vector<std::size_t>& cells);

}  // namespace bvsweep
