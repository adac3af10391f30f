#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "bvsweep/core/text.hpp"
#include "bvsweep/study/study.hpp"

namespace bvsweep {
namespace {

/// The positions that some cells take on each axis.
struct Positions {
    std::set<std::size_t> intercepts, samples, sigmas, ks, lambdas;

    void add(const Cell& cell) {
        intercepts.insert(cell.intercept);
        samples.insert(cell.n);
        sigmas.insert(cell.sigma);
        ks.insert(cell.k);
        lambdas.insert(cell.lambda);
    }
};

std::string describe_positions(const Study& study, const Positions& used, int digits) {
    const Grid& grid = study.grid;
    std::vector<std::string> parts;
    const auto add = [&](std::string_view name, const auto& axis, const auto& positions) {
        const int shown = std::is_integral_v<std::decay_t<decltype(axis[0])>> ? 10 : digits;
        const auto text = [&](std::size_t at) {
            return fmt::format("{:.{}g}", static_cast<double>(axis[at]), shown);
        };
        parts.push_back(fmt::format("{} = {}", name, text(*positions.begin())) +
                        (positions.size() > 1 ? " to " + text(*positions.rbegin()) : ""));
    };
    if (used.intercepts.size() < grid.intercepts.size()) {
        std::set<std::string_view> names;
        for (const std::size_t at : used.intercepts) {
            names.insert(name_of(grid.intercepts[at]));
        }
        parts.push_back(fmt::format("intercept = {}", fmt::join(names, " or ")));
    }
    const bool has_model_axis = !study.axes.k.empty() || !study.axes.lambda.empty();
    if (grid.samples.size() > 1 || !has_model_axis) {
        add("n", grid.samples, used.samples);
    }
    if (grid.sigmas.size() > 1) {
        add("sigma", grid.sigmas, used.sigmas);
    }
    if (!study.axes.k.empty()) {
        add("K", grid.complexities, used.ks);
    }
    if (!study.axes.lambda.empty()) {
        add("lambda", grid.lambdas, used.lambdas);
    }
    return fmt::format("{}", fmt::join(parts, ", "));
}

}  // namespace

std::string describe(const Study& study, const Cell& cell) {
    Positions used;
    used.add(cell);
    return describe_positions(study, used, 4);
}

std::string describe_cells(const Study& study, const std::vector<std::size_t>& cells) {
    Positions used;
    for (const std::size_t index : cells) {
        used.add(study.grid.cell(index));
    }
    return fmt::format("{} ({})", counted(cells.size(), "cell"),
                       describe_positions(study, used, 3));
}

}  // namespace bvsweep
