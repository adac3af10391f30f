#include "bvsweep/results/ranking.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <tuple>

namespace bvsweep {
namespace {

/// How each group of trials or of test points moves the loss. A run with few trials has fewer.
std::vector<double> deviations_of(const Contender& cell, const std::string& kind) {
    const Datasets& datasets = cell.results->datasets;
    const std::string stem = (cell.group.empty() ? "paired/" : cell.group) + kind;
    const auto stored = datasets.find(stem + "_deviation");
    std::vector<double> scaled(stored == datasets.end() ? 0 : datasets.at(stem + "_group").size());
    const double loss = cell.value("loss");
    for (std::size_t group = 0; group < scaled.size(); ++group) {
        scaled[group] = stored->second[cell.row * scaled.size() + group] * loss;
    }
    return scaled;
}

void derive_regrets(const Ranking& ranking, Results& results) {
    Datasets& datasets = results.datasets;
    for (std::size_t row = 0; row < results.study.tuned_rows(); ++row) {
        const std::size_t best = ranking.best_of(results.study.candidates(row));
        const Contender own{&results, "tuned/", row};
        const Contender oracle{&results, "", best};
        datasets["tuned/regret"].push_back(own.value("loss") - oracle.value("loss"));
        datasets["tuned/regret_se"].push_back(paired_error(own, oracle));
    }
}

/// Cells that compete come first, by their loss, and of equal ones the simplest model.
using Merit = std::tuple<bool, double, std::size_t>;

Merit merit_of(const Grid& grid, std::size_t cell, double caution, double loss) {
    return {!competes(caution), std::isnan(loss) ? HUGE_VAL : loss, grid.complexity(cell)};
}

/// Of the cells, or of the tuned rows: 1 for the best in each problem, and 0 for one that does not
/// compete.
void derive_ranks(Results& results, const std::string& group) {
    const Grid& grid = results.study.grid;
    const std::vector<double>& loss = results.datasets.at(group + "loss");
    const std::vector<double>& caution = results.datasets.at(group + "caution");
    std::vector<std::vector<std::pair<Merit, std::size_t>>> problems(grid.size(is_problem_axis));
    for (std::size_t row = 0; row < loss.size(); ++row) {
        if (competes(caution[row]) && std::isfinite(loss[row])) {
            const std::size_t cell = Contender{&results, group, row}.cell();
            problems[grid.project(cell, is_problem_axis)].emplace_back(
                merit_of(grid, cell, caution[row], loss[row]), row);
        }
    }
    std::vector<double>& ranks = results.datasets[group + "loss_rank"];
    ranks.assign(loss.size(), 0);
    for (auto& rivals : problems) {
        std::ranges::sort(rivals);
        for (double rank = 0; const auto& [merit, row] : rivals) {
            ranks[row] = ++rank;
        }
    }
}

}  // namespace

Ranking::Ranking(const Results& results)
    : results_(results),
      grid_(results.study.grid),
      loss_(results.datasets.at("loss")),
      caution_(results.datasets.at("caution")) {}

std::size_t Ranking::best_of(const std::vector<std::size_t>& cells) const {
    return std::ranges::min(cells, {}, [&](std::size_t cell) {
        return merit_of(grid_, cell, caution_[cell], loss_[cell]);
    });
}

std::vector<std::size_t> Ranking::winners() const {
    std::vector<std::size_t> cells;
    for (std::size_t problem = 0; problem < grid_.size(is_problem_axis); ++problem) {
        const std::size_t best = best_of(rivals(grid_.embed(problem, is_problem_axis)));
        if (competes(caution_[best]) && !std::isnan(loss_[best])) {
            cells.push_back(best);
        }
    }
    return cells;
}

bool Ranking::has_two_sizes() const {
    return results_.study.samples.size() == 2 && split_cell(grid_.size() - 1) != grid_.size() - 1;
}

std::size_t Ranking::split_cell(std::size_t index) const {
    const std::vector<double>& variance = results_.datasets.at("variance");
    for (Cell cell = grid_.cell(index); results_.study.is_subsampled(); --cell.n) {
        // Halves do not split every metric, and release 1 split every size.
        if (results_.study.has_halves(cell.n) || !std::isnan(variance[grid_.index(cell)])) {
            return grid_.index(cell);
        }
        if (cell.n == 0) {
            break;
        }
    }
    return index;
}

std::vector<std::size_t> Ranking::headline_winners() const {
    std::vector<std::size_t> cells = winners();
    std::erase_if(cells,
                  [&](std::size_t cell) { return has_two_sizes() && grid_.cell(cell).n == 0; });
    return cells;
}

std::vector<std::size_t> Ranking::tied_with(std::size_t best) const {
    std::vector<std::size_t> cells = rivals(best);
    std::erase_if(cells, [&](std::size_t cell) {
        const bool is_close = std::abs(results_.value("excess_loss", cell)) <=
                              2 * results_.value("excess_loss_se", cell);
        return cell == best || !competes(caution_[cell]) || !is_close;
    });
    return cells;
}

double paired_error(const Contender& a, const Contender& b) {
    double squares = 0;
    for (const std::string kind : {"trial", "test"}) {
        std::vector<double> left = deviations_of(a, kind);
        std::vector<double> right = deviations_of(b, kind);
        left.resize(std::max(left.size(), right.size()));
        right.resize(left.size());
        for (std::size_t group = 0; group < left.size(); ++group) {
            squares += std::pow(left[group] - right[group], 2);
        }
    }
    return std::sqrt(squares);
}

void derive_differences(Results& results) {
    Datasets& datasets = results.datasets;
    const Ranking ranking(results);
    const std::vector<double>& loss = datasets.at("loss");
    const bool is_paired = datasets.contains("paired/trial_deviation");
    std::vector excess(loss.size(), unknown);
    std::vector errors(loss.size(), unknown);
    for (const std::size_t best : ranking.winners()) {
        for (const std::size_t cell : ranking.rivals(best)) {
            excess[cell] = loss[cell] - loss[best];
            errors[cell] = paired_error(Contender{&results, "", cell}, {&results, "", best});
        }
    }
    datasets["excess_loss"] = std::move(excess);
    if (is_paired) {
        datasets["excess_loss_se"] = std::move(errors);
    }
    derive_ranks(results, "");
    for (std::size_t cell = 0; cell < loss.size(); ++cell) {
        datasets["complexity_rank"].push_back(as_double(results.study.grid.complexity(cell) + 1));
    }
    if (datasets.contains("tuned/loss")) {
        derive_ranks(results, "tuned/");
        derive_regrets(ranking, results);
    }
}

double total_error(const Results& results, std::size_t row, const std::string& group) {
    const bool has_tests = results.datasets.contains(group + "loss_test_se");
    return std::hypot(results.value(group + "loss_se", row),
                      has_tests ? results.value(group + "loss_test_se", row) : 0);
}

}  // namespace bvsweep
