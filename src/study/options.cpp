#include "bvsweep/study/options.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <numbers>
#include <numeric>
#include <vector>

#include "bvsweep/core/text.hpp"
#include "bvsweep/study/covariance_spec.hpp"
#include "bvsweep/study/python_text.hpp"
#include "bvsweep/study/resolve.hpp"
#include "bvsweep/study/values.hpp"

namespace bvsweep {
namespace {

using Group = Option::Group;

constexpr std::string_view fourier_truth =
    "0.49671415 - 0.1382643*sin(x) + 0.64768854*cos(x) + 1.52302986*sin(2*x)"
    " - 0.23415337*cos(2*x) - 0.23413696*sin(3*x) + 1.57921282*cos(3*x)";

std::string beta_identity(const Settings& settings, std::string_view /*name*/) {
    return settings.has("beta")
               ? fmt::format("{}", fmt::join(resolve_simulation(settings).beta, ","))
               : "";
}

std::string inputs_identity(const Settings& settings, std::string_view name) {
    return (python_code(settings.text(name)) ? identity::truth : identity::words)(settings, name);
}

std::string test_inputs_identity(const Settings& settings, std::string_view name) {
    const std::string own = inputs_identity(settings, name);
    return own == inputs_identity(settings, "inputs") ? "" : own;
}

std::string covariance_identity(const Settings& settings, std::string_view name) {
    return (names_covariance_file(settings.text(name)) ? identity::file : identity::words)(settings,
                                                                                           name);
}

std::string period_identity(const Settings& settings, std::string_view name) {
    const std::string own = identity::words(settings, name);
    return to_number(own) == 2 * std::numbers::pi ? "" : own;
}

std::string intercept_identity(const Settings& settings, std::string_view name) {
    std::string names;
    for (const Intercept intercept : settings.parse(name, parse_intercepts)) {
        names += name_of(intercept);
    }
    return names;
}

std::string seed_identity(const Settings& settings, std::string_view name) {
    return std::to_string(settings.parse(name, parse_seed));
}

constexpr auto general_options = std::to_array<Option>({
    {Group::simulation, "truth", "", "EXPR", fourier_truth, identity::truth,
     "the true function, of x or x1...xD; or python:EXPR"},
    {Group::simulation, "probability", "", "EXPR", "", identity::truth,
     "classify: P(y = 1 | x), or each class's weight between semicolons; or python:EXPR"},
    {Group::simulation, "beta", "", "LIST", "", beta_identity,
     "a linear truth: D slopes, or one for all"},
    {Group::simulation, "dim", "", "D", "1", identity::words, "number of inputs"},
    {Group::simulation, "inputs", "", "SPEC", "uniform:0:10", inputs_identity,
     "distribution of the inputs: uniform:A:B, normal:MEAN:SD, grid:A:B or python:EXPR"},
    {Group::simulation, "covariance", "", "SPEC", "", covariance_identity,
     "covariance of normal inputs: ar1:RHO, equal:RHO, power:A or a matrix file"},
    {Group::simulation, "test-inputs", "", "SPEC", "", test_inputs_identity,
     "where the error is measured (default: as --inputs)"},
    {Group::simulation, "test-size", "", "COUNT", "", identity::words,
     "fixed test points, where no exact rule applies"},
    {Group::simulation, "sigma", "", "LIST", "0.8", identity::axis,
     "standard deviation of the noise"},
    {Group::simulation, "noise", "", "NAME", "normal", identity::words,
     "shape of the noise: normal, uniform, laplace or student:NU"},
    {Group::simulation, "noise-scale", "", "EXPR", "1", identity::formula,
     "multiplies sigma at each x"},
    {Group::simulation, "label-noise", "", "P", "0", identity::words,
     "chance that a label is redrawn from all classes"},
    {Group::table, "test-fraction", "", "F", "0.3", identity::words,
     "hold out this share of the rows, in place of the folds"},
    {Group::table, "test-folds", "", "F", "", identity::words,
     "test every row, on a fit to the other F - 1 folds (default: 10)"},
    {Group::table, "resample", "", "NAME", "subsample", identity::words,
     "subsample, or bootstrap as mlxtend does, which holds out 30%"},
    {Group::model, "learner", "", "NAME", "ridge", identity::words,
     "see Learners; several, between commas, are compared"},
    {Group::model, "name", "", "TEXT", "", identity::none, "what the outputs call the model"},
    {Group::model, "metric", "", "NAMES", "", identity::words,
     "the loss: squared; or any of zero-one, brier, kohavi-wolpert and log"},
    {Group::model, "smoothing", "", "EPS", "", identity::words,
     "share of even odds that the log loss mixes in (default: 0.01 for knn, tree and forest)"},
    {Group::model, "samples", "", "LIST", "50", identity::count_axis,
     "training-set size n; on a table, half the pool and all of it"},
    {Group::model, "complexity", "K", "LIST", "", identity::count_axis,
     "model size K; see Learners"},
    {Group::model, "lambda", "", "LIST", "", identity::axis, "penalty; see Learners"},
    {Group::model, "lambda-scale", "", "NAME", "", identity::words,
     "scale of the penalty: sum adds it to RSS, and mean to RSS/n"},
    {Group::model, "intercept", "", "NAMES", "free", intercept_identity,
     "any of free, penalized, none"},
    {Group::model, "standardize", "", "", "", identity::flag,
     "scale features on each training set; on for a table, unless =no"},
    {Group::model, "tune", "", "RULE", "", identity::words,
     "each trial also picks its own cell: loo, gcv or cv:F"},
    {Group::model, "tune-over", "", "AXES", "", identity::words,
     "the axes to pick along (default: lambda if it has several values)"},
    {Group::model, "param", "", "NAME=LIST", "", identity::text,
     "defines NAME in formulas and --estimator; give it once for each"},

    {Group::basis, "basis", "", "NAME", "fourier", identity::words, "the features; see Bases"},
    {Group::basis, "period", "", "P", "", period_identity,
     "period of the fourier basis (default: 2 pi)"},
    {Group::basis, "width", "", "S", "", identity::words,
     "width: of the gaussian bumps (default: their spacing), or of the kernel (default: from the "
     "inputs' spread)"},
    {Group::basis, "redraw-features", "", "", "", identity::flag,
     "draw the relu features anew in each trial"},
    {Group::trials, "trials", "", "COUNT", "10000", identity::none,
     "training sets drawn; on a table, up to 10 deals of the folds"},
    {Group::trials, "precision", "", "REL", "", identity::none,
     "stop at this relative standard error of the loss; --trials is then a cap"},
    {Group::trials, "seed", "", "INT", "0", seed_identity, "any unsigned 64-bit value"},
    {Group::trials, "at", "", "LIST", "", identity::axis,
     "x values for pointwise results; for classes of two inputs, those of each"},
    {Group::trials, "keep-fits", "", "COUNT", "0", identity::words,
     "store the data and fits of the first trials"},
    {Group::trials, "split-variance", "", "", "", identity::flag,
     "split the variance by its source: inputs, noise and learner"},
    {Group::trials, "shard", "", "I/M", "", identity::none, "do part I of M, counting from 0"},
});

std::string normal_name(std::string_view name) {
    name.remove_prefix(std::min(name.find_first_not_of('-'), name.size()));
    return replace_all(replace_all(lowercase(name), "_", "-"), " ", "-");
}

std::size_t edit_distance(std::string_view left, std::string_view right) {
    std::vector<std::size_t> row(right.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const char letter : left) {
        std::size_t diagonal = row[0]++;
        for (std::size_t j = 1; j < row.size(); ++j) {
            const std::size_t swap = diagonal + (letter == right[j - 1] ? 0 : 1);
            diagonal = row[j];
            row[j] = std::min({swap, row[j] + 1, row[j - 1] + 1});
        }
    }
    return row.back();
}

}  // namespace

bool Option::makes_an_axis() const {
    const bool is_setting = group == Group::simulation || group == Group::basis ||
                            group == Group::learner || name == "lambda-scale" ||
                            name == "standardize" || name == "metric";
    return is_setting && value_name != "LIST" && value_name != "EXPR" && name != "test-size";
}

std::span<const Option> run_options() {
    static const std::vector<Option> options = [] {
        std::vector<Option> all(table_options().begin(), table_options().end());
        all.insert(all.end(), general_options.begin(), general_options.end());
        all.insert(all.end(), control_options().begin(), control_options().end());
        for (const LearnerKind& kind : learner_kinds()) {
            for (const Option& option : kind.options) {
                const auto is_same = [&](const Option& known) { return known.name == option.name; };
                if (std::none_of(all.begin(), all.end(), is_same)) {
                    all.push_back(option);
                }
            }
        }
        std::stable_sort(all.begin(), all.end(),
                         [](const Option& a, const Option& b) { return a.group < b.group; });
        return all;
    }();
    return options;
}

const Option* find_option(std::string_view name) {
    const std::string wanted = normal_name(name);
    for (const Option& option : run_options()) {
        if (wanted == option.name || (!wanted.empty() && wanted == lowercase(option.letter))) {
            return &option;
        }
    }
    return nullptr;
}

std::string unknown_option_message(std::string_view name) {
    const std::string typed = normal_name(excerpt(name));
    const std::string wanted = typed == "n" ? "samples" : typed;
    const auto distance = [&](const Option& option) {
        const bool is_part = option.name.starts_with(wanted) || option.name.ends_with("-" + wanted);
        return wanted.size() > 2 && is_part ? 0 : edit_distance(wanted, option.name);
    };
    const Option& nearest = *std::min_element(
        run_options().begin(), run_options().end(),
        [&](const Option& a, const Option& b) { return distance(a) < distance(b); });
    const std::string hint = distance(nearest) <= std::min<std::size_t>(2, wanted.size() / 2)
                                 ? fmt::format("did you mean '--{}'?", nearest.name)
                                 : "'bvsweep run --help' lists the options";
    return fmt::format("unknown option '{}'; {}", excerpt(name), hint);
}

}  // namespace bvsweep
