#include "bvsweep/cli/cell_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "bvsweep/core/text.hpp"
#include "bvsweep/results/declared.hpp"
#include "bvsweep/results/ranking.hpp"

namespace bvsweep {
namespace {

using Row = std::vector<std::string>;

constexpr std::size_t most_rows = 16;

struct Entry {
    std::string_view heading;
    std::string text;
    bool is_shown = true;
};

std::size_t letters_in(std::string_view utf8) {
    return static_cast<std::size_t>(
        std::ranges::count_if(utf8, [](unsigned char byte) { return (byte & 0xC0U) != 0x80; }));
}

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
std::vector<Entry> common_entries(const Results& results, const Grid& grid, std::size_t row,
                                  const std::string& group) {
    const Study& study = results.study;
    const Cell cell = grid.cell(row);
    const bool has_two_sizes = Ranking(results).has_two_sizes();
    const std::size_t split =
        has_two_sizes ? grid.index({cell.intercept, 0, cell.sigma, cell.k, cell.lambda}) : row;
    const Tuning tuning = group.empty() ? Tuning{} : *study.tuning;
    const bool is_table = study.resampling.has_value();
    const auto part = [&](std::string_view heading, const std::string& name, bool applies) {
        const double unbiased = results.value(group + name + "_unbiased", split);
        const double value = std::isnan(unbiased) ? results.value(group + name, split) : unbiased;
        const double errors = value / results.value(group + name + "_se", split);
        const bool is_lost =
            (name.starts_with("variance_") && value != 0 && errors >= -4 && errors <= 2) ||
            (name == "bias2" && value < 0);
        return Entry{heading, is_lost ? "~0" : number(value),
                     applies && results.datasets.contains(group + name)};
    };
    return {
        {"intercept", std::string(name_of(grid.intercepts[cell.intercept])),
         grid.intercepts.size() > 1},
        {"n", std::to_string(grid.samples[cell.n]), grid.samples.size() > 1 && !has_two_sizes},
        {"sigma", number(grid.sigmas[cell.sigma]), grid.sigmas.size() > 1},
        {"K", std::to_string(grid.complexities[cell.k]), !study.axes.k.empty() && !tuning.over_k},
        {"lambda", number(grid.lambdas[cell.lambda]),
         !study.axes.lambda.empty() && !tuning.over_lambda},
        part(is_table ? "bias² + noise" : "bias²", "bias2", true),
        part("variance", "variance", true),
        part(is_table ? "from data" : "from inputs", "variance_design", true),
        part("from noise", "variance_noise", !is_table),
        part("from learner", "variance_learner", !study.is_linear_smoother),
        part("noise", "noise", !is_table),
        {"half loss", format_loss(results, split, group), has_two_sizes},
        {"loss", format_loss(results, row, group)},
        {"loss se", number(total_error(results, row, group), 2)}};
}

std::vector<Entry> cell_entries(const Results& results, std::size_t index) {
    std::vector<Entry> entries = common_entries(results, results.study.grid, index, "");
    // Where the test sample blurs the losses, only their differences show which cell is better.
    const bool shows_excess =
        results.datasets.contains("paired/test_deviation") && results.study.grid.size() > 1;
    entries.insert(
        entries.end(),
        {{"excess", number(results.value("excess_loss", index), 3), shows_excess},
         {"excess se", number(results.value("excess_loss_se", index), 2), shows_excess},
         {"median loss",
          number(results.value("loss_quantile", index * loss_probabilities.size() + 2), 3),
          !results.study.is_subsampled()},
         {"", mark(results.study, results.value("caution", index))}});
    return entries;
}

std::vector<std::size_t> stretch_of(std::size_t first, std::size_t count) {
    std::vector<std::size_t> cells(count);
    std::iota(cells.begin(), cells.end(), first);
    return cells;
}

/// The rows of `grid` that have a line.
std::vector<std::size_t> shown_rows(const Results& results, const Grid& grid) {
    std::vector<std::size_t> rows = stretch_of(0, grid.size());
    if (Ranking(results).has_two_sizes()) {
        std::erase_if(rows, [&](std::size_t row) { return grid.cell(row).n == 0; });
    }
    return rows;
}

std::string sizes_of_columns(const Results& results) {
    const std::vector<std::size_t>& samples = results.study.grid.samples;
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

// A row is the best cell along the axes after the first one that has several values.
std::string format_cell_table(const Results& results) {
    const Grid& grid = results.study.grid;
    const std::size_t slice = grid.complexities.size() * grid.lambdas.size();
    const std::vector<std::size_t> rows = shown_rows(results, grid);
    std::size_t stretch = grid.complexities.size() > 1 ? grid.lambdas.size() : 1;
    std::string title = stretch > 1 ? "The best lambda for each K" : "Cells";
    if (rows.size() <= most_rows) {
        stretch = 1;
        title = "Cells";
    } else if (rows.size() > slice && slice > 1) {
        stretch = slice;
        title = fmt::format("The best {} for each setting",
                            results.study.axes.lambda.empty() ? "K" : "K and lambda");
    }
    const Ranking ranking(results);
    std::vector<std::size_t> cells;
    for (std::size_t first = 0; first < rows.size(); first += stretch) {
        cells.push_back(ranking.best_of(stretch_of(rows[first], stretch)));
    }
    return tabulate(title + sizes_of_columns(results), cells, ranking.best_of(cells),
                    [&](std::size_t cell) { return cell_entries(results, cell); });
}

std::string format_tuned_table(const Results& results) {
    const Study& study = results.study;
    const Grid tuned = study.tuned_grid();
    const std::vector<double>& losses = results.datasets.at("tuned/loss");
    const std::string title =
        fmt::format("With {} chosen in each trial by {}",
                    replace_all(study.settings.text("tune-over"), "both", "K and lambda"),
                    study.settings.text("tune"));
    const auto best = static_cast<std::size_t>(std::ranges::min_element(losses) - losses.begin());
    return tabulate(
        title + sizes_of_columns(results), shown_rows(results, tuned), best, [&](std::size_t row) {
            std::vector<Entry> entries = common_entries(results, tuned, row, "tuned/");
            entries.insert(entries.end(),
                           {{"regret", number(results.value("tuned/regret", row), 3)},
                            {"regret se", number(results.value("tuned/regret_se", row), 2)},
                            {"score", number(results.value("tuned/score", row))},
                            {"", mark(study, results.value("tuned/caution", row))}});
            return entries;
        });
}

}  // namespace bvsweep
