#include <fmt/format.h>

#include <cmath>

#include "bvsweep/learn/logistic/model.hpp"
#include "bvsweep/problem/problem.hpp"
#include "bvsweep/study/learner_kind.hpp"

namespace bvsweep {
namespace {

/// For features of unit variance: from next to no effect, to weights that only the priors outweigh.
std::string table_logistic_penalties(const Study& study, const TableShape& table) {
    const auto rows = static_cast<int>(std::ceil(std::log10(as_double(table.pool))));
    const int shift = study.lambda_per_sample ? rows : 0;
    return fmt::format("log:1e{}:1e{}:{}", -3 - shift, rows - shift, 3 * (rows + 3) + 1);
}

std::unique_ptr<Model> make_logistic(const Problem& problem, const VectorPath& path) {
    return make_logistic_model(problem.study(), problem.classes(), path);
}

}  // namespace

LearnerKind logistic_kind() {
    return {.name = "logistic",
            .description =
                "logistic regression on the features of --basis; lambda is scikit-learn's 1/C",
            .task = LearnerKind::Task::classification,
            .k = {"model size", "0:13"},
            .lambda = {"ridge penalty", "log:1e-3:1e2:16"},
            .intercept = {"treatment of the intercept", "free"},
            .lambda_scale = "sum",
            .has_basis = true,
            .defaults_to_all_inputs = true,
            .scaling = LearnerKind::Scaling::on_tables,
            .squares_inputs = true,
            .failure_mark = "separable",
            .failure_advice =
                "in some training sets the classes are separable, or the features nearly "
                "dependent, so that there is no best fit. Use a larger lambda.",
            .steadier = "a larger lambda or more samples",
            .table_lambdas = table_logistic_penalties,
            .make_model = make_logistic};
}

}  // namespace bvsweep
