#include <algorithm>
#include <array>

#include "bvsweep/learn/kernel/model.hpp"
#include "bvsweep/learn/smoothers.hpp"
#include "bvsweep/problem/problem.hpp"
#include "bvsweep/study/limits.hpp"
#include "bvsweep/study/values.hpp"

namespace bvsweep {
namespace {

constexpr std::array kernel_options{
    Option{Option::Group::basis, "width", "", "S", "", identity::words, "width of the kernel"}};

double width_of(const Settings& settings) {
    const Interval lengths{1 / limits::magnitude, limits::magnitude};
    return settings.has("width") ? settings.parse("width", parse_number, lengths) : 0;
}

void resolve_kernel(Study& study, std::optional<std::size_t> /*inputs*/) {
    width_of(study.settings);
    if (std::ranges::count(study.intercepts, Intercept::penalized) > 0) {
        study.settings.refuse("intercept", "--learner kernel takes free or none");
    }
    study.diagnostics = {df_diagnostic};
}

std::unique_ptr<Model> make_kernel(const Problem& problem, const VectorPath& path) {
    return make_kernel_model(problem, width_of(problem.study().settings), path);
}

}  // namespace

LearnerKind kernel_kind() {
    return {.name = "kernel",
            .description = "ridge regression with a Gaussian kernel of --width",
            .k = {},
            .lambda = {"ridge penalty", "log:1e-5:1e2:22"},
            .intercept = {"treatment of the intercept", "free"},
            .lambda_scale = "sum",
            .scaling = LearnerKind::Scaling::on_tables,
            .squares_inputs = true,
            .scores_itself = true,
            .options = kernel_options,
            .failure_mark = "ill-conditioned",
            .failure_advice =
                "the kernel is too near singular to interpolate. Use a larger lambda or a smaller "
                "--width.",
            .steadier = "a larger lambda or more samples",
            .resolve = resolve_kernel,
            .make_model = make_kernel};
}

}  // namespace bvsweep
