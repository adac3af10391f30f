#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "bvsweep/learn/smoothers.hpp"
#include "bvsweep/learn/spline/model.hpp"
#include "bvsweep/problem/problem.hpp"

namespace bvsweep {
namespace {

/// With n rows over a range R, df is about 2 + 0.35 (n R³/λ)^¼ until it nears n.
std::string spline_penalties(const Study& study, double range) {
    const double rows = as_double(study.samples.back());
    const double cube = range > 0 ? range * range * range : 1;
    const double highest = study.lambda_per_sample ? cube : rows * cube;
    const double decades = std::ceil(4 * std::log10(rows) + 3);
    return fmt::format("log:{:.10g}:{:.10g}:{}", std::max(highest * std::pow(10, -decades), 1e-300),
                       std::clamp(highest, 1e-290, 1e300), 1 + decades * (decades > 12 ? 2 : 3));
}

std::string formula_spline_penalties(const Study& study) {
    if (!study.simulation.inputs.code.empty() && !study.settings.has("lambda")) {
        study.settings.refuse("learner", "with Python inputs it needs --lambda, whose unit is x³");
    }
    return spline_penalties(study, study.simulation.inputs.interval().width());
}

void resolve_spline(Study& study, std::optional<std::size_t> inputs) {
    if (inputs.value_or(1) > 1) {
        study.settings.refuse("learner",
                              fmt::format("it takes one input, but {} gives {}; try kernel",
                                          study.resampling ? "--features" : "--dim", *inputs));
    }
    study.diagnostics = {df_diagnostic};
}

}  // namespace

LearnerKind spline_kind() {
    return {.name = "spline",
            .description = "the cubic smoothing spline of one input",
            .k = {},
            .lambda = {"roughness penalty", "1"},
            .lambda_scale = "sum",
            .squares_inputs = true,
            .scores_itself = true,
            .steadier = "a larger lambda or more samples",
            .table_lambdas =
                [](const Study& study, const TableShape& table) {
                    return spline_penalties(study, table.first_input_range);
                },
            .formula_lambdas = formula_spline_penalties,
            .resolve = resolve_spline,
            .make_model = [](const Problem& problem,
                             const VectorPath&) { return make_spline_model(problem.study()); }};
}

}  // namespace bvsweep
