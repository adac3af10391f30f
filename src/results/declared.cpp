#include "bvsweep/results/declared.hpp"

#include <fmt/format.h>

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
         {"features", "K", "number of features", derived, count},
         {"loss_test_se", "cell", "standard error of the loss that more trials do not remove"},
         {"excess_loss", "cell", "loss above that of the best cell"},
         {"excess_loss_se", "cell", "paired standard error of the excess loss"},
         {"variance_learner", "cell", "variance from the learner"},
         {"variance_design_se", "cell", "standard error of variance_design"},
         {"variance_noise_se", "cell", "standard error of variance_noise"},
         {"variance_learner_se", "cell", "standard error of variance_learner"}});
    for (const Tally& tally : study.tallies) {
        arrays.push_back({std::string(tally.name), "cell", std::string(tally.meaning)});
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
        {"pointwise/mean_prediction", "cell x", "mean prediction"},
        {"pointwise/bias2", "cell x", "bias²"},
        {"pointwise/variance", "cell x", "variance"},
        {"pointwise/loss", "cell x", "expected loss"},
        {"pointwise/truth", "x", "true function"},
        {"pointwise/noise", "sigma x", "noise"},
        {"pointwise/bias2_se", "cell x", "standard error of bias²"},
        {"pointwise/variance_se", "cell x", "standard error of the variance"},
        {"pointwise/loss_se", "cell x", "standard error of the loss"},
        {"pointwise/bias2_unbiased", "cell x", "unbiased bias²"},
        {"fits/inputs", "n trial sample input", "training inputs", recorded},
        {"fits/targets", "n sigma trial sample", "training targets", recorded},
        {"fits/coefficients", "cell trial term", "coefficients of the raw features", recorded},
        {"fits/prediction", "cell trial x", "prediction of one fit", recorded},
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
    const Tuning tuning = study.tuning.value_or(Tuning{});
    const std::string tuned = fmt::format("intercept n sigma{}{}", tuning.over_k ? "" : " K",
                                          tuning.over_lambda ? "" : " lambda_");
    return split(
        replace_all(replace_all(axes, "cell", "intercept n sigma K lambda_"), "tuned", tuned), ' ');
}

std::vector<Declared> declared_arrays(const Study& study) {
    std::vector<Declared> arrays;
    add_surfaces(study, arrays);
    for (Declared& array : grouped_arrays()) {
        arrays.push_back(std::move(array));
    }
    for (Declared& array : arrays) {  // a table's noise cannot be told from its bias
        array.long_name =
            replace_all(array.long_name, "bias²", study.resampling ? "bias² + noise" : "bias²");
    }
    return arrays;
}

std::vector<Declared> declared_axes(const Study& study) {
    const auto axis = [](std::string name, std::string_view meaning, Declared::Type type) {
        return Declared{std::move(name), "",
                        std::string(meaning.empty() ? "not used by this learner" : meaning),
                        recorded, type};
    };
    return {axis("intercept", study.axes.intercept, real),
            axis("n", "training-set size", count),
            axis("sigma", "standard deviation of the noise", real),
            axis("K", study.axes.k, count),
            axis("lambda_", study.axes.lambda, real),
            axis("quantile", "probability", real),
            axis("x", "input", real),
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

std::vector<std::string> caution_names(const Study& study) {
    return {"sound", "error bar unreliable", "mean unreliable",
            std::string(study.learner->failure_mark)};
}

}  // namespace bvsweep
