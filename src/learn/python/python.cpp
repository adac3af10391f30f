#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "bvsweep/learn/model.hpp"
#include "bvsweep/problem/problem.hpp"
#include "bvsweep/stats/metric.hpp"
#include "bvsweep/study/learner_kind.hpp"
#include "bvsweep/study/python_text.hpp"
#include "bvsweep/worker/slow_fit.hpp"
#include "bvsweep/worker/worker.hpp"

namespace bvsweep {
namespace {

/// ", K = 3, lambda_ = 0.1", or nothing.
std::string in_words(const Parameters& arguments) {
    std::string text;
    for (const auto& [name, value] : arguments) {
        text += fmt::format(", {} = {}", name, value);
    }
    return text;
}

void require_usable(std::span<const double> predictions, std::size_t cell) {
    constexpr double largest = 1e100;  // its square, summed over points and trials, is still finite
    const auto is_bad = [](double value) { return !(std::abs(value) <= largest); };
    if (const auto bad = std::ranges::find_if(predictions, is_bad); bad != predictions.end()) {
        throw CellFailure(
            cell, fmt::format(
                      "predict returned {}; {} of its {} values are not finite or are beyond {:g}",
                      std::isnan(*bad) ? "NaN" : fmt::format("{:.3g}", *bad),
                      std::ranges::count_if(predictions, is_bad), predictions.size(), largest));
    }
}

/// The values that the estimator's names take in one cell.
Parameters arguments(const Study& study, Intercept intercept, std::size_t k, std::size_t lambda) {
    Parameters all;
    const auto add = [&](std::string_view use, const char* name, const auto& value) {
        all.insert(all.end(), use.empty() ? 0 : 1, {name, fmt::to_string(value)});
    };
    add(study.meanings.k, "K", study.complexities[k]);
    add(study.meanings.lambda, "lambda_", study.lambdas[lambda]);
    add(study.meanings.intercept, "intercept", name_of(intercept));
    const Parameters further = mentioned_in(study.settings.text("estimator"), study.parameters);
    all.insert(all.end(), further.begin(), further.end());
    return all;
}

void define_estimator(const Study& study, const Poll& poll) {
    Worker& worker = Worker::of_this_rank();
    std::string names;
    for (const Parameter& argument : arguments(study, Intercept::free, 0, 0)) {
        names += argument.name + " ";
    }
    try {
        worker.define({"estimator", study.settings.text("estimator"), names}, poll,
                      worker.uncounted_warnings());
    } catch (const PythonError& error) {
        study.settings.refuse("estimator", error.what());
    }
}

/// For a request that builds one cell's estimator, and fits nothing.
Message ask_about(const Study& study, std::string_view request, const Parameters& cell,
                  const Poll& poll) {
    WorkerWarnings repeated_by_fits;
    try {
        return Worker::of_this_rank().ask({request, format_parameters(cell)}, poll,
                                          repeated_by_fits);
    } catch (const PythonError& error) {
        const std::string place = cell.empty() ? "" : "with" + in_words(cell).substr(1) + ": ";
        study.settings.refuse("estimator", place + error.what());
    }
}

bool is_python_classifier(const Study& whole) {
    const Study& study = whole.substudies().front().variants().front();
    const Poll poll = Worker::of_this_rank().patient_poll();
    define_estimator(study, poll);
    return ask_about(study, "kind", arguments(study, study.intercepts.front(), 0, 0), poll).at(0) ==
           "classifier";
}

/// Any estimator with `fit` and `predict`, in this rank's Python worker.
class PythonModel final : public Model {
public:
    explicit PythonModel(const Problem& problem)
        : study_(problem.study()),
          table_(problem.table()),
          dimension_(problem.dimension()),
          class_names_(problem.class_names()) {}

    [[nodiscard]] FitEffort effort(std::size_t samples, std::size_t points,
                                   const CellBox& cells) const override {
        // Nothing is known of the estimator, and a fit may take minutes. So large a cost puts
        // trials in the smallest groups. On few rows, where fits can be as short as a message to
        // the worker, some cells stay together and share one.
        constexpr double nanoseconds_per_fit = 1e9;
        const std::size_t together = samples * dimension_ <= 20'000 ? 4 : 1;
        constexpr double copies = 5;  // in the messages, and for the estimator to overwrite
        const auto values = static_cast<double>((samples + points) * (dimension_ + cells.size()));
        return {nanoseconds_per_fit * static_cast<double>(std::max(cells.size(), together)),
                copies * values * sizeof(double)};
    }

    void prepare(const Poll& poll) override {
        if (versions_) {
            return;
        }
        Worker& worker = Worker::of_this_rank();
        define_estimator(study_, poll);
        if (study_.classifies()) {
            const bool takes_votes = std::ranges::all_of(
                study_.metrics, [](MetricKind metric) { return metric_of(metric).has_votes; });
            const std::string names =
                fmt::to_string(fmt::join(class_names_, std::string_view("\0", 1)));
            worker.define({"classes", takes_votes ? "1" : "0", names}, poll,
                          worker.uncounted_warnings());
        }
        for (const Intercept intercept : study_.intercepts) {
            for (std::size_t k = 0; k < study_.complexities.size(); ++k) {
                for (std::size_t lambda = 0; lambda < study_.lambdas.size(); ++lambda) {
                    ask_about(study_, "check", arguments(study_, intercept, k, lambda), poll);
                }
            }
        }
        versions_ = worker.versions(poll);
    }

    void fit(const FitTask& task, const FitOutput& out, const Poll& poll) override {
        const std::size_t at_points = task.outputs() * task.points.count;
        const std::size_t each = at_points + (task.wants_residuals ? task.training.count : 0);
        predictions_.resize(task.cells.size() * each);
        try {
            predict(task, poll);
        } catch (const PythonError& error) {
            throw CellFailure(error.step, error.what());
        }
        for (std::size_t cell = 0; cell < task.cells.size(); ++cell) {
            const std::span own = std::span(predictions_).subspan(cell * each, each);
            require_usable(own, cell);
            std::copy_n(own.begin(), at_points, out.of(cell));
            for (std::size_t row = 0; row < each - at_points; ++row) {
                const double residual = own[at_points + row] - task.targets[row];
                out.residual_squares[cell] += residual * residual;
            }
        }
    }

    [[nodiscard]] std::map<std::string, std::string> fingerprints() const override {
        return {{"estimator_packages", versions_.value_or("")}};
    }

    [[nodiscard]] bool is_worth_keeping() const override { return true; }

    std::vector<Notice> take_notices() override { return std::exchange(notices_, {}); }

private:
    /// Nothing for an estimator that takes the worker's own table.
    std::string_view values_of(const Inputs& inputs, std::vector<double>& columns) const {
        if (!sends_values_ || inputs.dimension > 0) {
            return as_part(inputs.values, sends_values_ ? inputs.count * dimension_ : 0);
        }
        columns.clear();
        for (std::size_t input = 0; input < dimension_; ++input) {
            for (std::size_t i = 0; i < inputs.count - inputs.chosen; ++i) {
                columns.push_back(table_.row(inputs.rows[i])[input]);
            }
        }
        columns.insert(columns.end(), study_.points.data(), study_.points.data() + inputs.chosen);
        return as_part(columns.data(), columns.size());
    }

    void predict(const FitTask& task, const Poll& poll) {
        const CellBox& cells = task.cells;
        std::string lines;
        for (std::size_t cell = 0; cell < cells.size(); ++cell) {
            lines += format_parameters(
                         arguments(study_, task.intercept, cells.k(cell), cells.lambda(cell))) +
                     "\n";
        }
        const std::size_t rows = task.training.count;
        WorkerWarnings warnings;
        SlowFitWatch watch(longest_seconds_[{rows, lines}], [&] { return name_fit_in_hand(task); });
        const Inputs& points = task.points;
        const std::size_t tested = points.count - points.chosen;
        const auto places = [](const Inputs& inputs, std::size_t count) {
            return std::string_view(reinterpret_cast<const char*>(inputs.rows),
                                    inputs.rows == nullptr ? 0 : count * sizeof *inputs.rows);
        };
        const auto ask = [&] {
            warnings.clear();
            return Worker::of_this_rank().ask(
                {"fit", std::to_string(task.random.bits(0)), std::to_string(dimension_),
                 values_of(task.training, training_values_), as_part(task.targets, rows),
                 values_of(points, point_values_), task.wants_residuals ? "1" : "0", lines,
                 places(task.training, rows), places(points, tested),
                 as_part(study_.points.data(), points.chosen)},
                [&] { watch.poll(poll); }, warnings);
        };
        Message answer = ask();
        if (answer.empty()) {
            sends_values_ = true;
            answer = ask();
        }
        watch.finish();
        read_numbers(answer, predictions_);
        for (const auto& [step, text] : warnings) {
            const std::size_t cell = std::min(step, cells.size() - 1);  // or else after the last
            notices_.push_back({text, cell});
        }
    }

    [[nodiscard]] std::string name_fit_in_hand(const FitTask& task) const {
        const std::size_t cell = std::min(Worker::of_this_rank().step(), task.cells.size() - 1);
        return fmt::format("trial {}, n = {}{}", task.random.trial, task.training.count,
                           in_words(arguments(study_, task.intercept, task.cells.k(cell),
                                              task.cells.lambda(cell))));
    }

    const Study& study_;
    const TableRows& table_;
    std::size_t dimension_;
    std::vector<std::string> class_names_;
    /// The worker has a table's rows, and needs their encoded values only for some estimators.
    bool sends_values_ = !study_.resampling;
    /// Of the requests that have ended, by their number of rows and their cells.
    std::map<std::pair<std::size_t, std::string>, double> longest_seconds_;
    std::vector<double> training_values_, point_values_;
    std::vector<double> predictions_;  ///< each cell's at the points, then at the training rows
    std::optional<std::string> versions_;
    std::vector<Notice> notices_;
};

void require_estimator(Study& study, std::optional<std::size_t> /*inputs*/) {
    if (!study.settings.has("estimator")) {
        study.settings.refuse("learner", "it needs --estimator, as in 'sklearn.svm.SVR()'");
    }
}

std::unique_ptr<Model> make_python_model(const Problem& problem, const VectorPath& /*path*/) {
    return std::make_unique<PythonModel>(problem);
}

constexpr auto estimator_options = std::to_array<Option>({
    {Option::Group::learner, "estimator", "", "EXPR", "", identity::python,
     "Python code for an estimator, of K, lambda_, intercept and seed"},
});

}  // namespace

LearnerKind python_kind() {
    return {.name = "python",
            .description = "any estimator with fit and predict, given with --estimator",
            .task = LearnerKind::Task::both,
            .k = {"the estimator's K", ""},
            .lambda = {"the estimator's lambda_", ""},
            .intercept = {"the estimator's intercept", ""},
            .options = estimator_options,
            .implied_by = "estimator",
            .is_classifier = is_python_classifier,
            .resolve = require_estimator,
            .make_model = make_python_model};
}

}  // namespace bvsweep
