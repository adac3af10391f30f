#include "bvsweep/results/standings.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace bvsweep {
namespace {

/// `best` is the fixed cell that wins an n and σ. Nothing if no tuned procedure competes there.
std::optional<Standing> entry_of(const Results& results, std::size_t best) {
    const Study& study = results.study;
    const std::size_t split = Ranking(results).split_cell(best);
    if (!study.tuning) {
        return Standing{{&results, "", best}, {&results, "", split}};
    }
    const Grid tuned = study.tuned_grid();
    const Cell problem = study.grid.cell(best);
    std::optional<Standing> entry;
    for (std::size_t row = 0; row < tuned.size(); ++row) {
        Cell cell = tuned.cell(row);
        const Contender own{&results, "tuned/", row};
        if (cell.n == problem.n && cell.sigma == problem.sigma && competes(own.value("caution")) &&
            (!entry || own.value("loss") < entry->best.value("loss"))) {
            cell.n = study.grid.cell(split).n;
            entry = Standing{own, {&results, "tuned/", tuned.index(cell)}};
        }
    }
    return entry;
}

}  // namespace

std::vector<Standings> rank_models(std::span<const Results* const> models) {
    std::map<std::pair<std::size_t, double>, std::vector<Standing>> problems;
    for (const Results* const results : models) {
        const Grid& grid = results->study.grid;
        for (const std::size_t best : Ranking(*results).headline_winners()) {
            if (const std::optional<Standing> entry = entry_of(*results, best)) {
                const Cell cell = grid.cell(best);
                problems[{grid.samples[cell.n], grid.sigmas[cell.sigma]}].push_back(*entry);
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
        all.push_back({problem.first, problem.second, std::move(entries)});
    }
    return all;
}

}  // namespace bvsweep
