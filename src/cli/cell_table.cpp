#include "bvsweep/cli/cell_table.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "bvsweep/cli/wrapping.hpp"
#include "bvsweep/core/text.hpp"
#include "bvsweep/results/declared.hpp"
#include "bvsweep/results/ranking.hpp"

namespace bvsweep {
namespace {

using Row = std::vector<std::string>;

constexpr std::size_t most_rows = 16;

struct Entry {
    std::string heading;
    std::string text;
    bool is_shown = true;
};

/// Leaves out the columns that would say nothing.
template <class Entries>
std::string tabulate(std::string title, const std::vector<std::size_t>& all, std::size_t wanted,
                     Entries entries) {
    const std::vector<std::size_t> shown = thin_out(all, wanted);
    std::vector<Row> rows(1);
    for (const std::size_t index : shown) {
        rows.emplace_back();
        for (const Entry& entry : entries(index)) {
            if (entry.is_shown && rows.size() == 2) {
                rows.front().emplace_back(entry.heading);
            }
            if (entry.is_shown) {
                rows.back().push_back(entry.text);
            }
        }
    }
    if (shown.size() < all.size()) {
        title +=
            fmt::format(" ({} of {} rows; 'bvsweep show --csv' has all)", shown.size(), all.size());
    }
    return fmt::format("{}:\n{}", title, align(rows));
}

std::string number(double value, int digits = 4) {
    return std::isnan(value) ? "unknown" : to_digits(value, digits);
}

std::string mark(const Study& study, double caution) {
    return caution == 0 ? ""
                        : (caution == 1 ? "? " : "! ") +
                              caution_names(study).at(static_cast<std::size_t>(caution));
}

/// The columns that say where a cell lies, and those of its split. Of a table's two sizes, a row is
/// the larger, with the split of the smaller.
std::vector<Entry> common_entries(const Contender& contender) {
    const Results& results = *contender.results;
    const Study& study = results.study;
    const std::string& group = contender.group;
    const std::size_t row = contender.row;
    const std::size_t cell = contender.cell();
    const Ranking ranking(results);
    const bool has_two_sizes = ranking.has_two_sizes();
    const std::size_t half = has_two_sizes ? ranking.split_cell(cell) : cell;
    const std::size_t split = group.empty() ? half : study.tuned_row(half);
    const bool is_table = study.resampling.has_value();
    const auto part = [&](const std::string& heading, const std::string& name, bool applies) {
        const double unbiased = results.value(group + name + "_unbiased", split);
        const double value = std::isnan(unbiased) ? results.value(group + name, split) : unbiased;
        const double errors = value / results.value(group + name + "_se", split);
        const bool is_lost =
            (name.starts_with("variance_") && value != 0 && errors >= -4 && errors <= 2) ||
            (name == "bias2" && value < 0);
        return Entry{heading, is_lost ? "~0" : number(value),
                     applies && results.datasets.contains(group + name)};
    };
    std::vector<Entry> entries;
    for (std::size_t index = 0; index < study.grid.axes.size(); ++index) {
        const Axis& axis = study.grid.axes[index];
        const std::size_t position = study.grid.position(cell, index);
        const bool is_real = axis.words.empty() && !axis.is_whole;
        entries.push_back({axis.label(),
                           is_real ? number(axis.numbers[position]) : axis.text(position),
                           axis.size() > 1 && (group.empty() || is_untuned_axis(axis)) &&
                               !(axis.name == "n" && has_two_sizes)});
    }
    entries.insert(entries.end(),
                   {part(bias_name(study), "bias2", true),
                    part("variance", "variance", true),
                    part(is_table ? "from data" : "from inputs", "variance_design", true),
                    part("from noise", "variance_noise", !is_table),
                    part("from learner", "variance_learner", !study.is_linear_smoother),
                    part("noise", "noise", !is_table),
                    {"halves' loss", format_loss(results, split, group), has_two_sizes},
                    {"loss", format_loss(results, row, group)},
                    {"loss se", number(total_error(results, row, group), 2)}});
    return entries;
}

std::vector<Entry> cell_entries(const Results& results, std::size_t index) {
    std::vector<Entry> entries = common_entries({&results, "", index});
    // Where the test sample blurs the losses, only their differences show which cell is better.
    const bool shows_excess =
        results.datasets.contains("paired/test_deviation") && results.study.grid.size() > 1;
    entries.insert(
        entries.end(),
        {{"excess", number(results.value("excess_loss", index), 3), shows_excess},
         {"excess se", number(results.value("excess_loss_se", index), 2), shows_excess},
         {"median loss",
          number(results.value("loss_quantile", index * loss_probabilities.size() + 2), 3),
          !results.study.is_subsampled() && !results.study.classifies()},
         {"error rate", number(results.value("error_rate", index), 3),
          std::ranges::any_of(results.study.metrics,
                              [](MetricKind metric) {
                                  return metric == MetricKind::brier || metric == MetricKind::log;
                              })},
         {"", mark(results.study, results.value("caution", index))}});
    return entries;
}

/// Of a table's two sizes, only the larger has a line.
bool has_a_line(const Results& results, std::size_t cell) {
    return results.study.grid.cell(cell).n > 0 || !Ranking(results).has_two_sizes();
}

/// Of a long table, each line is the best cell along these axes: the learner's principal ones, or
/// if no others have several values, the last. They are marked as tuned in the grid returned.
Grid with_condensed_axes(const Results& results) {
    Grid grid = results.study.grid;
    const bool has_two_sizes = Ranking(results).has_two_sizes();
    std::vector<Axis*> swept;
    std::vector<Axis*> principal;
    for (Axis& axis : grid.axes) {
        axis.role = is_problem_axis(axis) ? axis.role : Axis::Role::model;
        if (axis.size() > 1 && !(axis.name == "n" && has_two_sizes)) {
            swept.push_back(&axis);
            principal.insert(principal.end(), axis.is_principal ? 1 : 0, &axis);
        }
    }
    if (grid.size() / (has_two_sizes ? 2 : 1) <= most_rows || swept.size() < 2) {
        return grid;
    }
    if (principal.empty() || principal.size() == swept.size()) {
        const auto last = std::find_if(swept.rbegin(), swept.rend(),
                                       [](const Axis* axis) { return is_model_axis(*axis); });
        principal.assign(last == swept.rend() ? 0 : 1, last == swept.rend() ? nullptr : *last);
    }
    for (Axis* const axis : principal) {
        axis->role = Axis::Role::tuned;
    }
    return grid;
}

/// Of the axes that have several values and pass the test, as in "K and lambda".
std::vector<std::string> swept_labels(const Grid& grid, AxisTest is_named) {
    std::vector<std::string> labels;
    for (const Axis& axis : grid.axes) {
        labels.insert(labels.end(), axis.size() > 1 && is_named(axis) ? 1 : 0, axis.label());
    }
    return labels;
}

std::string sizes_of_columns(const Results& results) {
    const std::vector<std::size_t>& samples = results.study.samples;
    return Ranking(results).has_two_sizes()
               ? fmt::format(", with the split at n = {} and the loss at n = {}", samples[0],
                             samples[1])
               : "";
}

/// As many digits as show two of the error, but no exponent for 1234.
std::string to_its_error(double value, double error, double fewest) {
    const double whole = std::floor(std::log10(std::abs(value))) + 1;
    const double digits = std::fmax(whole - std::floor(std::log10(error)) + 1, std::fmin(whole, 6));
    return number(value, static_cast<int>(std::fmin(std::fmax(digits, fewest), 9)));
}

}  // namespace

std::string align(const std::vector<Row>& rows) {
    std::vector<std::size_t> widths(rows.front().size());
    for (const Row& row : rows) {
        for (std::size_t i = 0; i < row.size(); ++i) {
            widths[i] = std::max(widths[i], letters_in(row[i]));
        }
    }
    std::string text;
    for (const Row& row : rows) {
        std::string line;
        for (std::size_t i = 0; i + 1 < row.size(); ++i) {
            line += fmt::format("  {:>{}}", row[i], widths[i]);
        }
        text += row.back().empty() ? line + "\n" : fmt::format("{}  {}\n", line, row.back());
    }
    return text;
}

std::string with_error(double value, double error) {
    return error > 0 ? fmt::format("{} ± {}", to_its_error(value, error, 2), to_digits(error, 2))
                     : number(value);
}

std::vector<std::size_t> thin_out(const std::vector<std::size_t>& cells, std::size_t wanted) {
    if (cells.size() <= most_rows * 3 / 2) {
        return cells;
    }
    std::set<std::size_t> shown;
    for (std::size_t i = 0; i < most_rows; ++i) {
        shown.insert(cells[i * (cells.size() - 1) / (most_rows - 1)]);
    }
    if (std::find(cells.begin(), cells.end(), wanted) != cells.end()) {
        shown.insert(wanted);
    }
    return {shown.begin(), shown.end()};
}

std::string format_loss(const Results& results, std::size_t row, const std::string& group) {
    // Without a test sample, further digits still tell neighbouring cells apart.
    const double fewest = results.value(group + "loss_test_se", row) > 0 ? 2 : 5;
    return to_its_error(results.value(group + "loss", row), total_error(results, row, group),
                        fewest);
}

std::string format_cell_table(const Results& results) {
    const Ranking ranking(results);
    const Grid grid = with_condensed_axes(results);
    std::vector<std::size_t> cells;
    for (std::size_t line = 0; line < grid.size(is_untuned_axis); ++line) {
        if (const std::size_t cell = grid.embed(line, is_untuned_axis); has_a_line(results, cell)) {
            cells.push_back(ranking.best_of(grid.around(cell, is_tuned_axis)));
        }
    }
    const std::vector<std::string> condensed = swept_labels(grid, is_tuned_axis);
    std::vector<std::string> rest = swept_labels(grid, is_untuned_axis);
    std::erase(rest, ranking.has_two_sizes() ? "n" : "");
    const std::string title =
        condensed.empty() ? "Cells"
                          : fmt::format("The best {} for each {}", fmt::join(condensed, " and "),
                                        rest.size() == 1 ? rest.front() : "setting");
    return tabulate(title + sizes_of_columns(results), cells, ranking.best_of(cells),
                    [&](std::size_t cell) { return cell_entries(results, cell); });
}

std::string format_tuned_table(const Results& results) {
    const Study& study = results.study;
    std::vector<std::size_t> rows;
    for (std::size_t row = 0; row < study.tuned_rows(); ++row) {
        rows.insert(rows.end(), has_a_line(results, study.last_candidate(row)) ? 1 : 0, row);
    }
    const std::vector<double>& losses = results.datasets.at("tuned/loss");
    const std::string title = fmt::format(
        "With {} chosen in each trial by {}",
        fmt::join(swept_labels(study.grid, is_tuned_axis), " and "), study.settings.text("tune"));
    const auto best = static_cast<std::size_t>(std::ranges::min_element(losses) - losses.begin());
    return tabulate(title + sizes_of_columns(results), rows, best, [&](std::size_t row) {
        std::vector<Entry> entries = common_entries({&results, "tuned/", row});
        entries.insert(entries.end(),
                       {{"regret", number(results.value("tuned/regret", row), 3)},
                        {"regret se", number(results.value("tuned/regret_se", row), 2)},
                        {"score", number(results.value("tuned/score", row))},
                        {"", mark(study, results.value("tuned/caution", row))}});
        return entries;
    });
}

std::string format_metric(const Study& study) {
    if (!study.classifies() || study.metrics.size() > 1) {
        return "";
    }
    const MetricKind metric = study.metrics.front();
    const bool counts_errors =
        metric == MetricKind::zero_one || metric == MetricKind::kohavi_wolpert;
    return fmt::format("; {} {}", counts_errors ? "loss: the error rate, split by" : "metric:",
                       study.settings.text("metric"));
}

}  // namespace bvsweep
