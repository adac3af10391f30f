#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "bvsweep/cli/arguments.hpp"
#include "bvsweep/cli/summary.hpp"
#include "bvsweep/core/text.hpp"
#include "bvsweep/io/result_file.hpp"
#include "bvsweep/results/declared.hpp"

namespace bvsweep {
namespace {

// Scripts may count columns, so these and the quantiles come first, and all others after them.
constexpr std::array<std::string_view, 14> first_columns{
    "bias2",           "bias2_se",       "bias2_unbiased",  "variance", "variance_se",
    "variance_design", "variance_noise", "noise",           "loss",     "loss_se",
    "train_loss",      "tail_shape",     "ill_conditioned", "caution"};

/// With all its digits; empty for NaN.
std::string csv_number(double value) {
    return std::isnan(value) ? "," : fmt::format(",{}", value);
}

std::string heading(const Results& results, std::string_view path) {
    return replace_all(replace_all(path, "/", "_"), "bias2",
                       results.study.resampling ? "bias2_plus_noise" : "bias2");
}

std::string format_csv(const Results& results) {
    const Grid& grid = results.study.grid;
    std::string text = "intercept,n,sigma,K,lambda_";
    std::vector<const std::vector<double>*> columns;
    for (const std::string_view name : first_columns) {
        if (const auto found = results.datasets.find(name); found != results.datasets.end()) {
            columns.push_back(&found->second);
            text += "," + heading(results, name);
        }
    }
    for (const double probability : loss_probabilities) {
        text += fmt::format(",loss_q{:02.0f}", 100 * probability);
    }
    std::vector<Declared> others = declared_arrays(results.study);
    std::erase_if(others, [&](const Declared& array) {
        return (array.axes != "cell" && array.axes != "tuned") ||
               !results.datasets.contains(array.path) ||
               std::ranges::count(first_columns, array.path) > 0;
    });
    for (const Declared& array : others) {
        text += "," + heading(results, array.path);
    }
    const Grid tuned = results.study.tuned_grid();
    const double* quantile = results.datasets.at("loss_quantile").data();
    for (std::size_t index = 0; index < grid.size(); ++index) {
        const Cell cell = grid.cell(index);
        text += fmt::format("\n{},{},{},{},{}", name_of(grid.intercepts[cell.intercept]),
                            grid.samples[cell.n], grid.sigmas[cell.sigma],
                            grid.complexities[cell.k], grid.lambdas[cell.lambda]);
        for (const std::vector<double>* const column : columns) {
            text += csv_number((*column)[index]);
        }
        for (std::size_t i = 0; i < loss_probabilities.size(); ++i) {
            text += csv_number(*quantile++);
        }
        for (const Declared& array : others) {  // each candidate repeats its tuned results
            text += csv_number(results.value(
                array.path,
                array.axes == "cell" ? index : tuned.index(results.study.tuned_cell(cell))));
        }
    }
    return text + "\n";
}

}  // namespace

int show_command(const Words& words) {
    constexpr std::array options{
        Option{Option::Group::control, "csv", "", "", "", identity::none, ""}};
    const Arguments arguments = parse_arguments("show", words, options);
    if (arguments.files.size() != 1) {
        throw InputError(fmt::format("show takes one result file, not {}", arguments.files.size()));
    }
    const Results results = read_without_state(arguments.files.front());
    const bool as_csv = arguments.options.contains("csv");
    print_result(as_csv ? format_csv(results) : format_study(results.study) + "\n");
    for (std::size_t i = 0; !as_csv && i < results.table.notes.size(); ++i) {
        const std::string& note = results.table.notes[i];
        print_result(fmt::format("{}{}\n", note.starts_with("Warning: ") ? "" : "Note: ", note));
    }
    print_summary(results, as_csv);
    if (as_csv && !results.complete) {
        print_warning(
            fmt::format("this result is partial, with {}", counted(results.trials, "trial")));
    }
    return exit_status::done;
}

}  // namespace bvsweep
