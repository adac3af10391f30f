#include "bvsweep/study/study.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "bvsweep/core/text.hpp"
#include "bvsweep/study/limits.hpp"

namespace bvsweep {

bool Study::has_noise(std::size_t sigma) const {
    return grid.sigmas[sigma] > 0 && to_number(trim(simulation.noise_scale)) != 0.0;
}

Grid Study::fitted_grid() const {
    Grid fitted = grid;
    if (split_variance && is_linear_smoother && noiseless_sigma() == grid.sigmas.size()) {
        fitted.sigmas.push_back(0);
    }
    return fitted;
}

Grid Study::tuned_grid() const {
    if (!tuning) {
        return {};
    }
    Grid tuned = grid;
    if (tuning->over_k) {
        tuned.complexities = {grid.complexities.back()};
    }
    if (tuning->over_lambda) {
        tuned.lambdas = {grid.lambdas.back()};
    }
    return tuned;
}

CellBox Study::candidates(const Cell& tuned) const {
    const auto range = [](bool is_tuned, std::size_t own, std::size_t size) {
        return is_tuned ? IndexRange{0, size} : IndexRange{own, own + 1};
    };
    return {range(tuning->over_k, tuned.k, grid.complexities.size()),
            range(tuning->over_lambda, tuned.lambda, grid.lambdas.size())};
}

double Study::penalty(std::size_t rows, std::size_t lambda) const {
    const double scale = lambda_per_sample ? static_cast<double>(rows) : 1;
    return std::min(scale * grid.lambdas[lambda], limits::lambda);
}

std::vector<std::string> differences(const Study& left, const Study& right) {
    if (left.learner != right.learner) {  // whose options are not each other's
        return {fmt::format("learner is '{}', not '{}'", left.learner->name, right.learner->name)};
    }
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

std::string problem_identity(const Study& study) {
    std::string text = std::to_string(study.seed);
    for (const Option& option : run_options()) {
        const bool describes_data =
            option.group == Option::Group::simulation || option.group == Option::Group::table;
        // The groups count by their fingerprint, and the scheme below.
        constexpr std::array<std::string_view, 4> apart{"sigma", "test-size", "groups", "resample"};
        if (describes_data && std::ranges::count(apart, option.name) == 0) {
            // Defaults are left out, so that a new option changes no earlier study's identity.
            const std::string value = option.identity(study.settings, option.name);
            if (study.settings.has(option.name) && value != option.identity({}, option.name)) {
                text += fmt::format("\n{} = {}", option.name, value);
            }
        }
    }
    return text + (study.is_subsampled() ? "\nhalves" : "");
}

}  // namespace bvsweep
