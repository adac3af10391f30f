#include "bvsweep/results/declared.hpp"

#include <fmt/format.h>

#include <set>

#include "bvsweep/core/text.hpp"

namespace bvsweep {
namespace {

using enum Declared::Origin;
using enum Declared::Type;

void add_surfaces(const Study& study, std::vector<Declared>& arrays) {
    const std::vector<std::string> cautions = caution_names(study);
    const bool is_table = study.resampling.has_value();
    arrays.insert(
        arrays.end(),
        {{"bias2", "cell", "bias²", required},
         {"variance", "cell", "variance", required},
         {"noise", "cell", "noise", required},
         {"loss", "cell", "expected loss", required},
         {"train_loss", "cell", "training loss", required},
         {"ill_conditioned", "cell", "trials with a fit that is marked: " + cautions[3], required,
          count},
         {"bias2_se", "cell", "standard error of bias²", required},
         {"variance_se", "cell", "standard error of the variance", required},
         {"loss_se", "cell", "standard error of the loss", required},
         {"bias2_unbiased", "cell", "unbiased bias²", required},
         {"loss_quantile", "cell quantile", "quantile of one trial's loss", required},
         {"tail_shape", "cell", "Pareto shape of a fit's squared distance from the mean fit",
          required},
         {"variance_design", "cell",
          is_table ? "variance from the training set" : "variance from the inputs"},
         {"variance_noise", "cell", "variance from the noise"},
         {"caution", "cell",
          fmt::format("0 {}, 1 {}, 2 {}, 3 {}", cautions[0], cautions[1], cautions[2], cautions[3]),
          required, code},
         {"features", "further K", "number of features", derived, count},
         {"loss_test_se", "cell", "standard error of the loss that more trials do not remove"},
         {"excess_loss", "cell", "loss above that of the best cell"},
         {"excess_loss_se", "cell", "paired standard error of the excess loss"},
         {"variance_learner", "cell", "variance from the learner"},
         {"variance_design_se", "cell", "standard error of variance_design"},
         {"variance_noise_se", "cell", "standard error of variance_noise"},
         {"variance_learner_se", "cell", "standard error of variance_learner"}});
    for (const std::string group : {"", "tuned/"}) {
        for (const auto& [name, meaning] :
             {std::pair("error_rate", "expected 0-1 loss"),
              std::pair("disagreement", "share of the votes against the main prediction")}) {
            const std::string axes = group.empty() ? "cell" : "tuned";
            arrays.push_back({group + name, axes, meaning});
            arrays.push_back(
                {group + name + "_se", axes, fmt::format("standard error of {}", name)});
        }
    }
    constexpr auto rank = "place by loss within its problem, from 1; 0 if it does not compete";
    arrays.insert(arrays.end(), {{"loss_rank", "cell", rank, derived, count},
                                 {"tuned/loss_rank", "tuned", rank, derived, count},
                                 {"complexity_rank", "cell", "place from the simplest model on",
                                  derived, count}});
    if (study.learner->traces_apart) {
        arrays.push_back({"df", "cell", "degrees of freedom", recorded});
    }
    for (const Diagnostic& diagnostic : study.diagnostics) {
        arrays.push_back({std::string(diagnostic.name), "cell", std::string(diagnostic.meaning)});
    }
}

std::vector<Declared> grouped_arrays() {
    return {
        {"paired/trial_deviation", "cell trial_group",
         "deviation of a group of trials, over the loss", derived, rough},
        {"paired/test_deviation", "cell test_group",
         "deviation of a group of test points, over the loss", derived, rough},
        {"tuned/bias2", "tuned", "bias²"},
        {"tuned/variance", "tuned", "variance"},
        {"tuned/noise", "tuned", "noise"},
        {"tuned/loss", "tuned", "expected loss"},
        {"tuned/bias2_se", "tuned", "standard error of bias²"},
        {"tuned/variance_se", "tuned", "standard error of the variance"},
        {"tuned/noise_se", "tuned", "standard error of the noise, which no trial changes"},
        {"tuned/loss_se", "tuned", "standard error of the loss"},
        {"tuned/loss_test_se", "tuned",
         "standard error of the loss that more trials do not remove"},
        {"tuned/bias2_unbiased", "tuned", "unbiased bias²"},
        {"tuned/regret", "tuned", "loss above that of the best fixed candidate"},
        {"tuned/regret_se", "tuned", "paired standard error of the regret"},
        {"tuned/score", "tuned", "mean of the winning validation score"},
        {"tuned/caution", "tuned", "as the caution of a cell", derived, code},
        {"tuned/chosen", "cell", "share of the trials that picked the cell"},
        {"tuned/trial_deviation", "tuned trial_group",
         "deviation of a group of trials, over the loss", derived, rough},
        {"tuned/test_deviation", "tuned test_group",
         "deviation of a group of test points, over the loss", derived, rough},
        {"pointwise/mean_prediction", "cell class_ x", "mean prediction"},
        {"pointwise/bias2", "cell x", "bias²"},
        {"pointwise/variance", "cell x", "variance"},
        {"pointwise/loss", "cell x", "expected loss"},
        {"pointwise/truth", "problem class_ x", "true function"},
        {"pointwise/noise", "problem metric sigma x", "noise"},
        {"pointwise/bias2_se", "cell x", "standard error of bias²"},
        {"pointwise/variance_se", "cell x", "standard error of the variance"},
        {"pointwise/loss_se", "cell x", "standard error of the loss"},
        {"pointwise/bias2_unbiased", "cell x", "unbiased bias²"},
        {"fits/inputs", "problem n trial sample input", "training inputs", recorded},
        {"fits/targets", "problem n sigma trial sample", "training targets", recorded},
        {"fits/coefficients", "cell trial term", "coefficients of the raw features", recorded},
        {"fits/prediction", "cell trial class_ x", "prediction of one fit", recorded},
        {"fits/score", "cell trial", "validation score of one fit", recorded},
        {"fits/chosen", "cell trial", "1 if the trial picked the cell", recorded, code},
        {"basis/weights", "feature parameter", "parameters of the random features", recorded},
        {"table/test_rows", "test_row", "place of a test row among the table's data rows, from 1",
         recorded, count},
        {"table/test_fold", "test_row", "fold in which the first trial tests the row, from 0",
         recorded, count},
    };
}

}  // namespace

std::vector<std::string> Declared::axis_names(const Study& study) const {
    std::vector<std::string> names;
    for (const std::string& word : split(axes, ' ')) {
        const bool is_whole_grid = word == "cell" || word == "tuned";
        if (word == "x" && study.has_lattice()) {
            names.insert(names.end(), {"x1", "x2"});
            continue;
        }
        if (!is_whole_grid && word != "further" && word != "problem") {
            const bool is_absent = (word == "class_" && !study.classifies()) ||
                                   (word == "metric" && study.metrics.size() == 1);
            names.insert(names.end(), is_absent ? 0 : 1, word);
            continue;
        }
        for (const Axis& axis : is_whole_grid ? study.grid.axes : study.grid.further_axes()) {
            if ((word != "tuned" || is_untuned_axis(axis)) &&
                (word != "problem" || (is_problem_axis(axis) && axis.name != "metric"))) {
                names.push_back(axis.name);
            }
        }
    }
    return names;
}

std::vector<Declared> declared_arrays(const Study& study) {
    std::vector<Declared> arrays;
    add_surfaces(study, arrays);
    for (Declared& array : grouped_arrays()) {
        arrays.push_back(std::move(array));
    }
    for (Declared& array : arrays) {
        array.long_name = replace_all(array.long_name, "bias²", bias_name(study));
    }
    return arrays;
}

std::vector<Declared> declared_axes() {
    const auto axis = [](std::string name, std::string meaning, Declared::Type type) {
        return Declared{std::move(name), "", std::move(meaning), recorded, type};
    };
    return {axis("quantile", "probability", real),
            axis("class_", "class", real),
            axis("trial", "trial", count),
            axis("sample", "row of the training set", count),
            axis("input", "input variable", count),
            axis("term", "term of the fit; 0 is the intercept", count),
            axis("feature", "feature of the basis", count),
            axis("parameter", "0 is the offset b; then the weight a of each input", count),
            axis("trial_group", "the trials with this remainder by 64", count),
            axis("test_group", "group of test points", count),
            axis("test_row", "test row", count)};
}

void require_free_axis_names(const Study& study) {
    std::set<std::string> taken{"models", "settings", "state", "model", "run", "problem"};
    for (const std::vector<Declared>& entries : {declared_arrays(study), declared_axes()}) {
        for (const Declared& entry : entries) {
            std::ranges::move(split(entry.path, '/'), std::inserter(taken, taken.end()));
        }
    }
    for (const Axis& axis : study.grid.further_axes()) {
        // Only a plain study has the group `basis`.
        if (!taken.insert(axis.name).second && axis.name != "basis") {
            study.settings.refuse("param", fmt::format("the result has a dataset or an axis called "
                                                       "'{}' already; choose another name",
                                                       axis.name));
        }
    }
}

std::string bias_name(const Study& study) {
    const bool is_square = std::ranges::none_of(study.metrics, [](MetricKind metric) {
        return metric == MetricKind::zero_one || metric == MetricKind::log;
    });
    return fmt::format("bias{}{}", is_square ? "²" : "", study.resampling ? " + noise" : "");
}

std::vector<std::string> caution_names(const Study& study) {
    return {"sound", "error bar unreliable", "mean unreliable",
            std::string(study.learner->failure_mark)};
}

}  // namespace bvsweep
