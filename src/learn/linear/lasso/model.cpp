#include "bvsweep/learn/linear/lasso/model.hpp"

#include <algorithm>
#include <cmath>

#include "bvsweep/learn/linear/lasso/dual_newton.hpp"
#include "bvsweep/learn/linear/lasso/solution.hpp"
#include "bvsweep/learn/linear/lasso/working_set.hpp"
#include "bvsweep/learn/linear/ridge/model.hpp"
#include "bvsweep/problem/problem.hpp"

namespace bvsweep {
namespace {

class LassoModel final : public Model {
public:
    LassoModel(const Problem& problem, const VectorPath& path, double l1_ratio)
        : study_(problem.study()),
          l1_ratio_(l1_ratio),
          ridge_(l1_ratio == 0 ? make_ridge_model(problem, path) : nullptr),
          form_(problem),
          design_(form_, BVSWEEP_OF_PATH(path, lasso_kernels)()),
          path_(design_),
          reader_(design_),
          working_set_(design_, path),
          newton_(design_, path) {
        for (std::size_t j = 0; j < study_.simulation.beta.size(); ++j) {
            if (study_.simulation.beta[j] != 0) {
                true_inputs_.push_back(j);
            }
        }
    }

    [[nodiscard]] FitEffort effort(std::size_t samples, std::size_t points,
                                   const CellBox& cells) const override {
        if (ridge_) {
            return ridge_->effort(samples, points, cells);
        }
        const auto n = static_cast<double>(samples);
        const auto lambdas = static_cast<double>(cells.lambdas.size());
        // A squared penalty lets more than n weights be other than zero.
        const double most_members = n / l1_ratio_;
        double terms = 0;
        double members = 0;
        double multiply_adds = 0;
        for (std::size_t k = cells.ks.begin; k < cells.ks.end; ++k) {
            terms = static_cast<double>(study_.features(k) + 1);
            members = std::min(terms, most_members);
            if (l1_ratio_ < 1 && terms > n) {
                multiply_adds += (5 * lambdas + 10) * n * (n * n / 6 + 2 * terms) + n * n * members;
                members = n;
                continue;
            }
            const double factors = l1_ratio_ < 1 ? 2 + lambdas / 4 : 2;
            multiply_adds += (members + lambdas) * (terms * (members / 2 + 20) + 1500) +
                             factors * members * members * members;
        }
        multiply_adds += n * terms * (members + 20);
        return {500 + multiply_adds / 12,
                8 * (n * (terms + 4) + members * (2 * terms + 4 * members))};
    }

    [[nodiscard]] bool is_random() const override { return false; }

    void fit(const FitTask& task, const FitOutput& out, const Poll& poll) override {
        if (ridge_) {
            ridge_->fit(task, out, poll);
        } else {
            form_.load(task);
            design_.load(poll);
        }
        const auto [ks, lambdas, stages] = task.cells;
        for (std::size_t k = ks.begin; k < ks.end; ++k) {
            if (!ridge_) {
                follow_path(task, k, out, poll);
            }
            for (std::size_t lambda = lambdas.begin; lambda < lambdas.end; ++lambda) {
                count_weights(out, task.cells.index(k, lambda), study_.features(k));
            }
        }
    }

private:
    [[nodiscard]] Penalty penalty_of(double lambda) const {
        return {lambda * l1_ratio_, lambda * (1 - l1_ratio_)};
    }

    /// Among dependent columns only the penalty decides, and rounding would hide a smaller one
    /// than this. An elastic net passes here on its way down, and stays if it can go no further.
    [[nodiscard]] double faintest_lambda(std::size_t count) const {
        double squares = 0;
        for (std::size_t j = 0; j < count; ++j) {
            squares = std::max(squares, form_.squares(j));
        }
        const double length = std::sqrt(squares);
        return 1e-10 * length / (l1_ratio_ / design_.target_length() + (1 - l1_ratio_) / length);
    }

    /// Returns the RSS, or nothing if the path must go on from here.
    std::optional<double> leap(Penalty penalty, bool may_leap, Pacer& pacer) {
        const bool has_leapt = leaps_ == Leaps::under_way;
        if (!has_leapt &&
            !(may_leap && leaps_ == Leaps::ahead && working_set_.pays(solution_, penalty.bound))) {
            return std::nullopt;
        }
        const auto squares = may_leap ? working_set_.leap(solution_, penalty, pacer) : std::nullopt;
        leaps_ = squares ? Leaps::under_way : Leaps::over;
        if (!squares && has_leapt) {
            path_.resume(solution_);
        }
        return squares;
    }

    void start(std::size_t count) {
        path_.start(count);
        working_set_.clear();
        leaps_ = Leaps::ahead;
        solution_.count = count;
        solution_.weights.assign(padded(count), 0);
        solution_.gradients.assign(padded(count), 0);
        std::copy_n(design_.correlations().begin(), count, solution_.gradients.begin());
    }

    void follow_path(const FitTask& task, std::size_t k, const FitOutput& out, const Poll& poll) {
        const std::size_t count = form_.unknowns(k);
        double waypoint = l1_ratio_ < 1 ? faintest_lambda(count) : 0;
        start(count);
        const bool is_wide = l1_ratio_ < 1 && count > form_.rows();
        if (is_wide) {
            newton_.start(count);
        }
        Pacer pacer(poll);
        for (std::size_t at = task.cells.lambdas.end; at-- > task.cells.lambdas.begin;) {
            const double lambda = study_.penalty(task.training.count, at);
            const std::size_t cell = task.cells.index(k, at);
            const std::span unknowns(form_.unknowns_in(out.of(cell)), count);
            const auto by_path = [&]() -> SolutionReader::Verdict {
                if (const auto rss =
                        leap(penalty_of(lambda), !is_wide && lambda > waypoint, pacer)) {
                    return {*rss, true};
                }
                if (lambda < waypoint) {
                    path_.move_to(penalty_of(waypoint));
                }
                waypoint = lambda <= waypoint ? 0 : waypoint;
                solution_.penalty = penalty_of(lambda);
                path_.move_to(solution_.penalty);
                return reader_.read(path_, solution_);
            };
            const std::optional<double> by_rows =
                is_wide && lambda > 0 ? newton_.solve(penalty_of(lambda), unknowns, pacer)
                                      : std::nullopt;
            const auto [squares, is_optimal] =
                by_rows ? SolutionReader::Verdict{*by_rows, true} : by_path();
            if (!by_rows) {
                std::copy_n(solution_.weights.begin(), count, unknowns.begin());
            }
            const bool is_finite = form_.restore(out.of(cell), count) && std::isfinite(squares);
            out.residual_squares[cell] = is_finite ? squares : form_.squares(form_.unknowns());
            out.failed[cell] = is_finite && is_optimal ? 0 : 1;
        }
    }

    void count_weights(const FitOutput& out, std::size_t cell, std::size_t features) const {
        const double* const weights = out.of(cell) + 1;
        double* const diagnostics = out.diagnostics + cell * study_.diagnostics.size();
        const auto is_chosen = [weights](std::size_t j) { return weights[j] != 0; };
        diagnostics[0] = static_cast<double>(features) -
                         static_cast<double>(std::count(weights, weights + features, 0.0));
        if (study_.diagnostics.size() > 1) {
            const auto end = std::ranges::lower_bound(true_inputs_, features);
            diagnostics[1] =
                static_cast<double>(std::count_if(true_inputs_.begin(), end, is_chosen));
            diagnostics[2] = diagnostics[0] - diagnostics[1];
        }
    }

    const Study& study_;
    double l1_ratio_;
    std::unique_ptr<Model> ridge_;  ///< does the fitting if there is no absolute penalty
    PlainForm form_;
    LassoDesign design_;
    Homotopy path_;
    SolutionReader reader_;
    WorkingSet working_set_;
    DualNewton newton_;
    LassoSolution solution_;  ///< the last that the path or a leap gave
    /// Leaps take over from the path at most once, and give it back at their first failure.
    enum class Leaps { ahead, under_way, over } leaps_ = Leaps::ahead;
    std::vector<std::size_t> true_inputs_;  ///< those whose slope is not zero
};

}  // namespace

std::unique_ptr<Model> make_lasso_model(const Problem& problem, const VectorPath& path,
                                        double l1_ratio) {
    return std::make_unique<LassoModel>(problem, path, l1_ratio);
}

}  // namespace bvsweep
