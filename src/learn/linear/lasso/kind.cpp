#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "bvsweep/learn/linear/lasso/model.hpp"
#include "bvsweep/learn/linear/ridge/model.hpp"
#include "bvsweep/problem/problem.hpp"
#include "bvsweep/study/learner_kind.hpp"
#include "bvsweep/study/values.hpp"

namespace bvsweep {

namespace {

constexpr std::array lasso_options{
    Option{Option::Group::learner, "l1-ratio", "", "R", "1", identity::words,
           "the share of the penalty on absolute weights; below 1, the elastic net", Ceiling::one}};

double l1_ratio_of(const Study& study) {
    return study.settings.parse("l1-ratio", parse_number, Interval{0, 1});
}

/// For features of unit variance, no weight is left once the penalty on absolute weights reaches
/// the target's standard deviation. That on their squares has no unit, and is as ridge's.
std::string table_lasso_penalties(const Study& study, const TableShape& table) {
    constexpr double values_a_decade = 6;
    const double ratio = l1_ratio_of(study);
    const double deviation = table.target_deviation > 0 ? table.target_deviation : 1;
    const double lowest = 1e-4 * (ratio < 1 ? std::min(deviation, 1.0) : deviation);
    const double highest = ratio < 1 ? std::min(deviation / ratio, 100 / (1 - ratio)) : deviation;
    const double scale = study.lambda_per_sample ? 1 : as_double(table.pool);
    return fmt::format("log:{:.10g}:{:.10g}:{}", scale * lowest, scale * highest,
                       1 + std::lround(values_a_decade * std::log10(highest / lowest)));
}

void resolve_lasso(Study& study, std::optional<std::size_t> /*inputs*/) {
    study.meanings.lambda = l1_ratio_of(study) < 1 ? "elastic net penalty" : "lasso penalty";
    study.diagnostics = {{"nonzero", "mean number of non-zero weights"}};
    if (!study.simulation.beta.empty() && study.basis->inputs == BasisKind::Inputs::first_k) {
        study.diagnostics.push_back(
            {"true_positives", "mean number of non-zero weights whose true slope is not zero"});
        study.diagnostics.push_back(
            {"false_positives", "mean number of non-zero weights whose true slope is zero"});
    }
}

std::unique_ptr<Model> make_lasso(const Problem& problem, const VectorPath& path) {
    return make_lasso_model(problem, path, l1_ratio_of(problem.study()));
}

}  // namespace

LearnerKind lasso_kind() {
    return {
        .name = "lasso",
        .description = "as ridge, with a penalty on absolute weights, which sets some to zero",
        .k = {"model size", "0:13"},
        .lambda = {"lasso penalty", "log:1e-4:1e1:26"},
        .intercept = {"treatment of the intercept", "free"},
        .lambda_scale = "mean",
        .has_basis = true,
        .defaults_to_all_inputs = true,
        .scaling = LearnerKind::Scaling::on_tables,
        .squares_inputs = true,
        .options = lasso_options,
        .failure_mark = "not optimal",
        .failure_advice =
            "the features are so nearly dependent that some fits could not be shown to be "
            "optimal. Use a larger lambda, a smaller K, or a better scaled basis such as legendre.",
        .steadier = "a larger lambda or more samples",
        .table_lambdas = table_lasso_penalties,
        .resolve = resolve_lasso,
        // Ridge's theory is of λ = 0, where no fit has smaller weights than its own.
        .predict_caution = ridge_kind().predict_caution,
        .make_model = make_lasso};
}

}  // namespace bvsweep
