#include "bvsweep/cli/standings_table.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "bvsweep/cli/cell_table.hpp"
#include "bvsweep/core/text.hpp"
#include "bvsweep/results/declared.hpp"
#include "bvsweep/results/standings.hpp"
#include "bvsweep/study/models.hpp"

namespace bvsweep {
namespace {

std::string name_of_model(const Standing& standing) {
    return model_name(standing.best.results->study.settings);
}

std::size_t size_of(const Contender& contender) {
    const Study& study = contender.results->study;
    return study.samples[study.grid.cell(contender.cell()).n];
}

/// Its values on the axes that its model sweeps.
std::string setting_of(const Contender& best) {
    const Grid& grid = best.results->study.grid;
    std::string text = describe(grid, best.cell(), [](const Axis& axis) {
        return axis.role == Axis::Role::model && axis.size() > 1;
    });
    for (const Axis& axis : grid.axes) {
        if (axis.name == "K" &&
            text.starts_with("K = ")) {  // which means something else in each row
            text.insert(std::min(text.find(','), text.size()), fmt::format(" ({})", axis.meaning));
        }
        if (is_tuned_axis(axis) && axis.size() > 1) {
            text += fmt::format("{}{} tuned", text.empty() ? "" : ", ", axis.label());
        }
    }
    return text;
}

double bias_of(const Standing& standing) {
    return std::max(standing.split.value("bias2_unbiased"), 0.0);
}

std::string verdict(const Standings& standings, std::string_view bias) {
    const Standing& winner = standings[0];
    const Standing& second = standings[1];
    const std::string gap = with_error(second.difference, second.difference_se);
    if (std::isnan(second.difference_se)) {
        return fmt::format("{} is ahead, in too few trials to judge.\n", name_of_model(winner));
    }
    std::vector<std::string> tied;
    for (const Standing& rival : std::span(standings).subspan(1)) {
        if (rival.difference <= 2 * rival.difference_se) {
            tied.push_back(name_of_model(rival));
        }
    }
    if (!tied.empty()) {
        return fmt::format("{} is ahead, but within two standard errors it ties with {}.\n",
                           name_of_model(winner), fmt::join(tied, ", "));
    }
    const double by_bias = bias_of(second) - bias_of(winner);
    const double by_variance = second.split.value("variance") - winner.split.value("variance");
    const bool tells_why =
        size_of(winner.split) == size_of(second.split) && by_bias + by_variance > 0;
    return fmt::format(
        "{} wins, and leads {} by {}{}.\n", name_of_model(winner), name_of_model(second), gap,
        tells_why
            ? fmt::format(", mainly through less {}", by_bias > by_variance ? bias : "variance")
            : "");
}

std::string format_one_problem(const Standings& standings) {
    const Standing& winner = standings.front();
    const Study& study = winner.best.results->study;
    const std::string bias = bias_name(study);
    std::vector<std::vector<std::string>> rows{
        {"model", bias, "variance", "loss", "behind by", "at"}};
    const bool has_halves = size_of(winner.split) != size_of(winner.best);
    if (has_halves) {
        rows.front().insert(rows.front().begin() + 3, "halves' loss");
    }
    for (const Standing& standing : standings) {
        const auto& [results, group, row] = standing.best;
        rows.push_back(
            {name_of_model(standing),
             with_error(bias_of(standing), standing.split.value("bias2_se")),
             with_error(standing.split.value("variance"), standing.split.value("variance_se")),
             with_error(standing.best.value("loss"), total_error(*results, row, group)),
             &standing == &winner ? "" : with_error(standing.difference, standing.difference_se),
             setting_of(standing.best)});
        if (has_halves) {
            rows.back().insert(rows.back().begin() + 3,
                               format_loss(*results, standing.split.row, group));
        }
    }
    std::string title = fmt::format("Each model at its best, with n = {}", size_of(winner.best));
    const std::string rest = describe(study.grid, winner.best.cell(), [](const Axis& axis) {
        return is_problem_axis(axis) && axis.name != "n";
    });
    title += rest.empty() ? "" : ", " + rest;
    if (has_halves) {
        title += fmt::format(" and the split at n = {}", size_of(winner.split));
    }
    return fmt::format("{}{}:\n{}\n{}", title, format_metric(study), align(rows),
                       standings.size() > 1 ? verdict(standings, bias) : "");
}

}  // namespace

std::string format_standings(std::span<const Results* const> models) {
    std::string text;
    for (const Results* const results : models) {
        if (Ranking(*results).winners().empty()) {
            text +=
                fmt::format("{} is left out: it has no {}.\n", model_name(results->study.settings),
                            results->trials == 0 ? "trials yet" : "cell with a reliable loss");
        }
    }
    for (const Standings& standings : rank_models(models)) {
        text += "\n" + format_one_problem(standings);
    }
    return text;
}

}  // namespace bvsweep
