#include "bvsweep/results/standings.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace bvsweep {
namespace {

/// `best` is the fixed cell that wins a problem. Nothing if no tuned procedure competes there.
std::optional<Standing> entry_of(const Results& results, std::size_t best) {
    const Study& study = results.study;
    const std::size_t split = Ranking(results).split_cell(best);
    if (!study.tuning) {
        return Standing{{&results, "", best}, {&results, "", split}};
    }
    for (const std::size_t rival : Ranking(results).rivals(best)) {
        if (const Contender own{&results, "tuned/", study.tuned_row(rival)};
            own.value("loss_rank") == 1) {
            Cell cell = study.grid.cell(rival);
            cell.n = study.grid.cell(split).n;
            return Standing{own, {&results, "tuned/", study.tuned_row(study.grid.index(cell))}};
        }
    }
    return std::nullopt;
}

/// The same for all models, although each may have sizes of its own.
std::vector<double> problem_of(const Grid& grid, std::size_t cell) {
    std::vector<double> values;
    for (std::size_t index = 0; index < grid.axes.size(); ++index) {
        if (const Axis& axis = grid.axes[index]; is_problem_axis(axis)) {
            const std::size_t position = grid.position(cell, index);
            values.push_back(axis.words.empty() ? axis.numbers[position] : as_double(position));
        }
    }
    return values;
}

}  // namespace

std::vector<Standings> rank_models(std::span<const Results* const> models) {
    std::map<std::vector<double>, Standings> problems;
    for (const Results* const results : models) {
        for (const std::size_t best : Ranking(*results).headline_winners()) {
            if (const std::optional<Standing> entry = entry_of(*results, best)) {
                problems[problem_of(results->study.grid, best)].push_back(*entry);
            }
        }
    }
    std::vector<Standings> all;
    for (auto& [problem, entries] : problems) {
        std::ranges::stable_sort(entries, {},
                                 [](const Standing& entry) { return entry.best.value("loss"); });
        const Contender winner = entries.front().best;
        for (Standing& entry : entries) {
            entry.difference = entry.best.value("loss") - winner.value("loss");
            entry.difference_se = paired_error(entry.best, winner);
        }
        all.push_back(std::move(entries));
    }
    return all;
}

}  // namespace bvsweep
