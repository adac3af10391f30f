#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "bvsweep/cli/arguments.hpp"
#include "bvsweep/cli/summary.hpp"
#include "bvsweep/core/text.hpp"
#include "bvsweep/io/result_file.hpp"
#include "bvsweep/results/declared.hpp"
#include "bvsweep/study/models.hpp"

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

/// The five that all models have come first, and then the further axes of any.
std::vector<std::string> axis_columns(std::span<const Results* const> models) {
    std::vector<std::string> names;
    for (const Axis& axis : std::span(models.front()->study.grid.axes).last(Grid::fixed_axes)) {
        names.push_back(axis.name);
    }
    for (const Results* const model : models) {
        for (const Axis& axis : model->study.grid.further_axes()) {
            names.insert(names.end(), std::ranges::count(names, axis.name) > 0 ? 0 : 1, axis.name);
        }
    }
    return names;
}

/// A user's word stays one field, and a spreadsheet does not take it for a formula.
std::string csv_text(const std::string& text) {
    const std::string plain = (text.find_first_of("=+-@") == 0 ? "'" : "") + text;
    return text.find_first_of(",\"") == text.npos ? plain
                                                  : "\"" + replace_all(plain, "\"", "\"\"") + "\"";
}

/// Empty on the axes that this grid lacks.
std::string csv_place(const Grid& grid, std::size_t cell, const std::vector<std::string>& axes) {
    std::vector<std::string> fields(axes.size());
    for (std::size_t index = 0; index < grid.axes.size(); ++index) {
        const Axis& axis = grid.axes[index];
        const std::string value = axis.text(grid.position(cell, index));
        fields[static_cast<std::size_t>(std::ranges::find(axes, axis.name) - axes.begin())] =
            axis.words.empty() ? value : csv_text(value);
    }
    return fmt::to_string(fmt::join(fields, ","));
}

/// `lead` starts each row. The columns are those that all of `models` have.
std::string format_csv(const Results& results, std::span<const Results* const> models,
                       const std::string& lead) {
    const auto all_have = [&](std::string_view path) {
        return std::ranges::all_of(
            models, [&](const Results* model) { return model->datasets.contains(path); });
    };
    const Grid& grid = results.study.grid;
    const std::vector<std::string> axes = axis_columns(models);
    std::string text = fmt::to_string(fmt::join(axes, ","));
    std::vector<const std::vector<double>*> columns;
    for (const std::string_view name : first_columns) {
        if (all_have(name)) {
            columns.push_back(&results.datasets.find(name)->second);
            text += "," + heading(results, name);
        }
    }
    for (const double probability : loss_probabilities) {
        text += fmt::format(",loss_q{:02.0f}", 100 * probability);
    }
    std::vector<Declared> others = declared_arrays(results.study);
    std::erase_if(others, [&](const Declared& array) {
        return (array.axes != "cell" && array.axes != "tuned") || !all_have(array.path) ||
               std::ranges::count(first_columns, array.path) > 0;
    });
    for (const Declared& array : others) {
        text += "," + heading(results, array.path);
    }
    const double* quantile = results.datasets.at("loss_quantile").data();
    for (std::size_t index = 0; index < grid.size(); ++index) {
        text += "\n" + lead + csv_place(grid, index, axes);
        for (const std::vector<double>* const column : columns) {
            text += csv_number((*column)[index]);
        }
        for (std::size_t i = 0; i < loss_probabilities.size(); ++i) {
            text += csv_number(*quantile++);
        }
        for (const Declared& array : others) {  // each candidate repeats its tuned results
            text += csv_number(results.value(
                array.path, array.axes == "cell" ? index : results.study.tuned_row(index)));
        }
    }
    return text + "\n";
}

/// Several models share one table, with a first column for their names. Those begin with a letter
/// or a digit, so a spreadsheet cannot take one for a formula.
std::string format_csv(std::span<const Results* const> models) {
    if (models.size() == 1) {
        return format_csv(*models.front(), models, "");
    }
    std::string text;
    for (const Results* const results : models) {
        const std::string name = replace_all(model_name(results->study.settings), "\"", "\"\"");
        const std::string own = format_csv(*results, models, fmt::format("\"{}\",", name));
        text += text.empty() ? "model," + own : own.substr(own.find('\n') + 1);
    }
    return text;
}

}  // namespace

int show_command(const Words& words) {
    constexpr std::array options{
        Option{Option::Group::control, "csv", "", "", "", identity::none, ""}};
    const Arguments arguments = parse_arguments("show", words, options);
    if (arguments.files.size() != 1) {
        throw InputError(fmt::format("show takes one result file, not {}", arguments.files.size()));
    }
    const std::vector<StoredResult> stored = read_without_state(arguments.files.front());
    const std::vector<const Results*> models = results_in(stored);
    const bool as_csv = arguments.options.contains("csv");
    print_data(as_csv ? format_csv(models) : format_study(models) + "\n");
    for (const std::string& note :
         as_csv ? std::vector<std::string>{} : models.front()->table.notes) {
        print_result(fmt::format("{}{}\n", note.starts_with("Warning: ") ? "" : "Note: ", note));
    }
    for (const Results* const results : models) {
        if (!as_csv && models.size() > 1) {
            print_result(fmt::format("Model {}\n{}\n", model_name(results->study.settings),
                                     format_summary(*results)));
        }
    }
    print_summary(models, as_csv, true);
    for (const Results* const results : models) {
        if (as_csv && !results->complete) {
            print_warning(
                fmt::format("this result is partial, with {}", counted(results->trials, "trial")));
        }
    }
    return exit_status::done;
}

}  // namespace bvsweep
