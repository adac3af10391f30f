#include "bvsweep/results/precision.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "bvsweep/results/cautions.hpp"
#include "bvsweep/results/ranking.hpp"

namespace bvsweep {

std::size_t next_precision_check(std::size_t trials, std::size_t block_trials) {
    // Fewer trials cannot tell a light tail from a heavy one. Slow fits, which go in pairs, make
    // do, and the single trials of a subsampled table are each a mean of many fits.
    std::size_t check = block_trials == 1 ? 16 : (block_trials == 2 ? 128 : 1024);
    while (check < trials) {
        check = divide_up(check + check / 4, block_trials) * block_trials;
    }
    return check;
}

PrecisionCheck check_precision(const Study& study, const State& state) {
    const StateReader reader(study, state);
    PrecisionCheck check;
    const auto judge = [&](const CellTotals& totals, const Cell& cell, bool is_tuned) {
        const Reference reference = reader.reference(cell);
        const CellEstimates estimates = estimate_loss(totals, reference);
        if (observed_caution(estimates) != Caution::none) {
            if (!is_tuned) {
                check.given_up.push_back(study.grid.index(cell));
            }
        } else if (estimates.loss_se > check.worst_error * estimates.loss &&
                   !is_rounding_error(estimates.loss, reference)) {
            check.worst_error = estimates.loss_se / estimates.loss;
            check.worst_cell.assign(is_tuned ? 0 : 1, study.grid.index(cell));
        }
    };
    for (std::size_t index = 0; index < study.grid.size(); ++index) {
        judge(reader.totals(study.grid.cell(index)), study.grid.cell(index), false);
    }
    for (std::size_t row = 0; row < study.tuned_rows(); ++row) {
        judge(reader.tuned_totals(row), study.grid.cell(study.last_candidate(row)), true);
    }
    check.trials_needed = static_cast<double>(state.coverage.trials()) *
                          std::pow(check.worst_error / study.precision, 2);
    return check;
}

Warnings precision_warnings(const Results& results, const PrecisionCheck& check) {
    const Study& study = results.study;
    Warnings warnings;
    if (!check.given_up.empty()) {
        warnings.push_back({.kind = Warning::Kind::precision_given_up, .cells = check.given_up});
    }
    if (check.worst_error > study.precision) {
        warnings.push_back({Warning::Kind::precision_missed,
                            static_cast<std::size_t>(std::min(check.trials_needed, 1e18)),
                            check.worst_cell, fmt::format("{:.3g}", check.worst_error)});
    }
    for (const std::size_t best : Ranking(results).winners()) {
        if (const double floor = results.value("loss_test_se", best) / results.value("loss", best);
            floor > study.precision) {
            warnings.push_back(
                {.kind = Warning::Kind::precision_floor, .detail = fmt::format("{:.2g}", floor)});
            break;
        }
    }
    return warnings;
}

}  // namespace bvsweep
