#include "bvsweep/study/study.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "bvsweep/core/text.hpp"
#include "bvsweep/study/limits.hpp"

namespace bvsweep {

Grid Study::fitted_grid() const {
    Grid fitted = grid;
    if (split_variance && noiseless_sigma() == grid.sigmas.size()) {
        fitted.sigmas.push_back(0);
    }
    return fitted;
}

double Study::penalty(std::size_t n, std::size_t lambda) const {
    const double scale = lambda_per_sample ? static_cast<double>(grid.samples[n]) : 1;
    return std::min(scale * grid.lambdas[lambda], limits::lambda);
}

std::vector<std::string> differences(const Study& left, const Study& right) {
    std::vector<std::string> lines;
    for (const Option& option : run_options()) {
        const auto shown = [&](const Study& study) {
            const std::string text = excerpt(study.settings.text(option.name));
            return text.empty() ? "unset" : fmt::format("'{}'", text);
        };
        if (option.identity != identity::none && option.identity(left.settings, option.name) !=
                                                     option.identity(right.settings, option.name)) {
            lines.push_back(
                fmt::format("{} is {}, not {}", option.name, shown(left), shown(right)));
        }
    }
    return lines;
}

std::string describe(const Grid& grid, const Cell& cell) {
    std::string text;
    if (grid.intercepts.size() > 1) {
        text += fmt::format("intercept = {}, ", name_of(grid.intercepts[cell.intercept]));
    }
    if (grid.samples.size() > 1) {
        text += fmt::format("n = {}, ", grid.samples[cell.n]);
    }
    if (grid.sigmas.size() > 1) {
        text += fmt::format("sigma = {:.4g}, ", grid.sigmas[cell.sigma]);
    }
    return text + fmt::format("K = {}, lambda = {:.4g}", grid.complexities[cell.k],
                              grid.lambdas[cell.lambda]);
}

}  // namespace bvsweep
