#include <fmt/format.h>

#include <cmath>

#include "bvsweep/learn/by_trial.hpp"
#include "bvsweep/learn/linear/ridge/lane_learner.hpp"
#include "bvsweep/learn/linear/ridge/model.hpp"
#include "bvsweep/study/covariance_spec.hpp"
#include "bvsweep/study/learner_kind.hpp"

namespace bvsweep {
namespace {

bool has_full_rank_inputs(const Study& study) {
    const std::size_t dimension = study.simulation.dimension;
    return !study.settings.has("covariance") ||
           !study.settings.parse("covariance", parse_covariance, dimension)
                .may_be_singular(dimension);
}

/// The order up to which the moments of a trial's error are finite, by a sufficient condition.
double finite_moments(const Study& study, const Cell& cell) {
    const Distribution& inputs = study.simulation.inputs;
    const Intercept intercept = study.intercepts[cell.intercept];
    const auto n = static_cast<double>(study.samples[cell.n]);
    const auto terms =
        static_cast<double>(study.features(cell.k) + (intercept == Intercept::none ? 0 : 1));
    if (study.basis->polynomial_span && terms > 1 && n > 1) {
        // All n inputs fall within ε with probability ε^(n−1); the error is then ε^(−2(p−1)).
        return (n - 1) / (2 * (terms - 1));
    }
    const bool is_wishart = study.basis->inputs == BasisKind::Inputs::first_k &&
                            inputs.kind == Distribution::Kind::normal && study.features(cell.k) > 0;
    if (is_wishart && has_full_rank_inputs(study) && (n > 1 || intercept == Intercept::none)) {
        // The least singular value is below ε with probability ε^(|n−p|+1).
        return (std::abs(n - terms) + 1) / 2;
    }
    return HUGE_VAL;
}

Caution predict_caution(const Study& study, const Cell& cell) {
    constexpr double negligible_penalty = 1e-30;  // far below the rounding of any usual Gram matrix
    // Without noise an interpolant can stay bounded, and only the trials can tell.
    if (!study.has_noise(cell.sigma) || study.simulation.inputs.kind == Distribution::Kind::grid ||
        study.penalty(study.samples[cell.n], cell.lambda) > negligible_penalty) {
        return Caution::none;
    }
    const double order = finite_moments(study, cell);
    if (order <= 1) {
        return Caution::mean;
    }
    return order <= 2 ? Caution::error_bar : Caution::none;
}

/// For features of unit variance: from no effect to shrinking every weight a hundredfold.
std::string table_penalties(const Study& study, const TableShape& table) {
    const auto rows = static_cast<int>(std::ceil(std::log10(as_double(table.pool))));
    const int shift = study.lambda_per_sample ? rows : 0;
    const int lowest = -4 - shift;
    const int highest = rows + 2 - shift;
    return fmt::format("log:1e{}:1e{}:{}", lowest, highest, 4 * (highest - lowest) + 1);
}

std::unique_ptr<Learner> make(const Problem& problem, const VectorPath& path) {
    const Study& study = problem.study();
    return learn_in_lanes(
        problem, path, cut_into_tiles(study, problem.dimension()),
        study.tuning ? learn_by_trial(problem, path, Giving::tuned_cells) : nullptr);
}

}  // namespace

LearnerKind ridge_kind() {
    return {.name = "ridge",
            .description =
                "least squares on the features of --basis, with a penalty on squared weights",
            .k = {"model size", "0:13"},
            .lambda = {"ridge penalty", "0,log:1e-4:1e2:31"},
            .intercept = {"treatment of the intercept", "free"},
            .lambda_scale = "sum",
            .has_basis = true,
            .scaling = LearnerKind::Scaling::on_tables,
            .is_linear = true,
            .squares_inputs = true,
            .scores_itself = true,
            .traces_apart = true,
            .failure_mark = "ill-conditioned",
            .failure_advice =
                "some fits are ill-conditioned and may hold fewer than four correct digits. Use "
                "a larger lambda, a smaller K, or a better scaled basis such as legendre.",
            .steadier = "a larger lambda or more samples",
            .table_lambdas = table_penalties,
            .predict_caution = predict_caution,
            .make_model = make_ridge_model,
            .make_batched = make};
}

}  // namespace bvsweep
