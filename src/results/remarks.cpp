#include "bvsweep/results/remarks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "bvsweep/core/text.hpp"
#include "bvsweep/results/ranking.hpp"
#include "bvsweep/stats/metric.hpp"
#include "bvsweep/study/python_text.hpp"

namespace bvsweep {
namespace {

/// The value past which an axis gives no other model.
double ceiling_of(const Results& results, const Axis& axis, const Cell& cell) {
    const Study& study = results.study.variant_of(cell);
    switch (axis.ceiling) {
        case Ceiling::none: return HUGE_VAL;
        case Ceiling::one: return 1;
        case Ceiling::samples: return as_double(study.samples[cell.n]);
        case Ceiling::inputs: break;
    }
    return as_double(study.resampling ? results.table.feature_names.size()
                                      : study.simulation.dimension);
}

/// The ends of the grid at which `best` lies, and past which the loss may fall further.
void add_edges(const Results& results, std::size_t best, std::set<std::string>& edges) {
    const Grid& grid = results.study.grid;
    const auto falls_from = [&](std::size_t neighbour) {
        return results.value("loss", neighbour) > results.value("loss", best);
    };
    for (std::size_t index = 0; index < grid.axes.size(); ++index) {
        const Axis& axis = grid.axes[index];
        if (is_problem_axis(axis) || axis.numbers.size() <= 2) {
            continue;
        }
        const std::size_t position = grid.position(best, index);
        if (position == 0 && axis.numbers.front() != axis.least_possible &&
            falls_from(best + grid.stride(index))) {
            edges.insert("the smallest " + axis.label());
        }
        if (position + 1 == axis.size() &&
            axis.numbers.back() < ceiling_of(results, axis, grid.cell(best)) &&
            falls_from(best - grid.stride(index))) {
            edges.insert("the largest " + axis.label());
        }
    }
}

/// Nothing unless the test sample gives most of the best cell's error.
std::optional<std::string> test_sample_note(const Results& results, std::size_t best) {
    const Study& study = results.study;
    const double from_tests = results.value("loss_test_se", best);
    const double from_trials = results.value("loss_se", best);
    const bool tests_all = study.is_subsampled() && study.resampling->folds > 1;
    if (tests_all || !(from_tests > 2 * from_trials)) {
        return std::nullopt;
    }
    std::string_view remedy = "Raise --test-size.";
    if (study.resampling) {
        const bool can_fold = study.resampling->folds == 1 && study.resampling->test_file.empty();
        remedy = can_fold ? "Use --test-folds 10, which tests every row." : "Only more rows would.";
    }
    return fmt::format(
        "The best loss{} has a standard error of {} from the test {} and {} from the trials, "
        "so more trials will not sharpen it. {}",
        study.grid.size(is_problem_axis) > 1 ? fmt::format(", at {},", describe(study.grid, best))
                                             : "",
        to_digits(from_tests, 2), study.resampling ? "rows" : "points", to_digits(from_trials, 2),
        remedy);
}

}  // namespace

Warnings resampling_warnings(const Study& study, const TableRecord& table) {
    const std::size_t rows = table.training_rows;
    const bool repeats = study.resampling && rows > 0 && study.samples.back() > rows;
    return repeats ? Warnings{{Warning::Kind::repeated_rows, rows}} : Warnings{};
}

std::vector<std::string> result_notes(const Results& results) {
    std::vector<std::string> notes;
    if (std::string remark = why_unrepeatable(results.study.settings); !remark.empty()) {
        notes.push_back(std::move(remark));
    }
    const std::vector<std::size_t> winners = Ranking(results).headline_winners();
    std::set<std::string> edges;
    for (const std::size_t best : winners) {
        add_edges(results, best, edges);
    }
    if (!edges.empty()) {
        notes.push_back(fmt::format(
            "{} best cell lies on the edge of the grid, at {}. A wider grid may hold a better one.",
            winners.size() > 1 ? "A" : "The", fmt::join(edges, " or ")));
    }
    for (const std::size_t best : winners) {
        if (const auto note = test_sample_note(results, best)) {
            notes.push_back(*note);
            break;
        }
    }
    if (const Study& study = results.study;
        study.is_subsampled() && std::ranges::any_of(study.metrics, [](MetricKind metric) {
            return metric_of(metric).gap == nullptr;
        })) {
        notes.emplace_back(
            "Disjoint halves cannot split zero-one or log. For a split, use "
            "kohavi-wolpert or brier, or --resample bootstrap.");
    }
    if (results.datasets.contains("basis/weights")) {
        notes.emplace_back(
            "With --redraw-features=no, the numbers and their error bars hold for this seed's one "
            "draw of the random features.");
    }
    return notes;
}

}  // namespace bvsweep
