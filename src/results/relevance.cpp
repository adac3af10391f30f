#include "bvsweep/results/relevance.hpp"

#include <algorithm>

#include "bvsweep/results/ranking.hpp"

namespace bvsweep {

RelevantWarnings relevant_warnings(const Results& results) {
    if (results.trials == 0) {
        return {results.warnings};
    }
    const Ranking ranking(results);
    std::vector<bool> is_behind(results.study.grid.size());
    for (const std::size_t best : ranking.winners()) {
        // A heavy tail makes a mean too low, so one that is higher all the same is safely so.
        const double beaten = results.value("loss", best) + 2 * results.value("loss_se", best);
        for (const std::size_t cell : ranking.rivals(best)) {
            is_behind[cell] = results.value("loss", cell) > beaten;
        }
    }
    RelevantWarnings relevant;
    for (const Warning& warning : results.warnings) {
        const bool is_of_tails = warning.kind == Warning::Kind::unreliable_mean ||
                                 warning.kind == Warning::Kind::unreliable_error_bars;
        if (is_of_tails && !warning.cells.empty() &&
            std::ranges::all_of(warning.cells, [&](std::size_t cell) { return is_behind[cell]; })) {
            relevant.other_marked_cells += warning.cells.size();
        } else {
            relevant.warnings.push_back(warning);
        }
    }
    return relevant;
}

}  // namespace bvsweep
