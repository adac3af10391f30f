// Newton's method, with each step solved by conjugate gradients. The Hessian of an earlier step
// preconditions them, and is factored anew once their extra iterations have cost as much.
#include "bvsweep/learn/logistic/solver.hpp"

#include <cmath>

#include "bvsweep/learn/dense/algebra.hpp"
#include "bvsweep/learn/logistic/lanes/preconditioner.hpp"
#include "bvsweep/learn/logistic/lanes/rough_design.hpp"
#include "bvsweep/vector/elementary.hpp"

namespace bvsweep::BVSWEEP_PATH {
namespace {

std::span<Lanes> lanes_in(Columns& matrix) {
    return {reinterpret_cast<Lanes*>(matrix[0]), matrix.entries().size() / lane_count};
}

Lanes& at(Columns& matrix, std::size_t column, std::size_t row) {
    return *reinterpret_cast<Lanes*>(matrix[column] + row);
}

double inner_product(Columns& a, Columns& b) {
    return sum_of_lanes(dot(lanes_in(a).data(), lanes_in(b).data(), lanes_in(a).size()));
}

/// y = a x + b y.
void combine(double a, Columns& x, double b, Columns& y) {
    std::ranges::transform(lanes_in(x), lanes_in(y), lanes_in(y).begin(),
                           [=](Lanes left, Lanes right) { return a * left + b * right; });
}

double largest_size(Columns& matrix) {
    Lanes most(0.0);
    for (const Lanes entries : lanes_in(matrix)) {
        most = xsimd::max(most, xsimd::abs(entries));
    }
    return *std::max_element(doubles(&most), doubles(&most) + lane_count);
}

class NewtonSolver final : public LogisticSolver {
public:
    void load(MatrixView features, MatrixView indicators) override {
        features_ = features;
        indicators_ = indicators;
        for (Columns* rows : {&scores_, &probabilities_, &residuals_, &step_scores_, &moved_}) {
            rows->assign(features.rows, indicators.count);
        }
        for (Columns* unknowns : {&gradient_, &step_, &direction_, &curved_, &solved_}) {
            unknowns->assign(features.count, indicators.count);
        }
        is_row_.assign(features.rows, 1);
        std::fill_n(is_row_[0], features.rows, 1.0);
        refresh_cost_ = preconditioner_.plan(features, indicators.count);
        extra_iterations_ = wait() < 20 ? wait() : 0;  // a cheap refresh comes first
        if (is_rough()) {
            rough_.load(features, preconditioner_.squares());
        }
    }

    bool minimise(const double* penalties, Columns& weights, Pacer& pacer) override {
        constexpr std::size_t most_steps = 200;
        // A step that moves no score by more than this leaves an error of about its square.
        constexpr double small_move = 1e-4;
        penalties_ = penalties;
        multiply(features_, Scalars::of(weights.all()), scores_.all());
        for (std::size_t steps = 0; steps < most_steps; ++steps) {
            evaluate<false>(scores_);
            penalise(weights, gradient_);
            add_cross(features_, residuals_.all(), gradient_.all());
            const bool refreshes =
                extra_iterations_ >= wait() || !preconditioner_.can_wait(penalties);
            if (refreshes) {
                preconditioner_.refresh(features_, probabilities_.all(), penalties, pacer);
            }
            // Blocks, or the factor of a wide design, seldom repay the iterations of many steps.
            const bool pays_later = preconditioner_.is_whole() && features_.count <= features_.rows;
            if (refreshes || (preconditioner_.is_diagonal() && !pays_later)) {
                extra_iterations_ = 0;
            }
            const bool is_solved = solve_step(refreshes && preconditioner_.is_whole(), pacer);
            if (is_rough()) {
                multiply(features_, Scalars::of(step_.all()), step_scores_.all());
            }
            const double move = largest_size(step_scores_);
            if (!std::isfinite(move + inner_product(step_, step_))) {
                return false;
            }
            const double length = step_length(weights, move);
            combine(-length, step_, 1, weights);
            combine(-length, step_scores_, 1, scores_);
            if (is_solved && move <= small_move) {
                return true;
            }
        }
        return false;
    }

    [[nodiscard]] MatrixView scores() const override { return scores_.all(); }

private:
    [[nodiscard]] bool is_rough() const {
        return preconditioner_.is_diagonal() && RoughDesign::pays(features_);
    }

    /// The iterations that cost as much as a refresh.
    [[nodiscard]] std::size_t wait() const { return (is_rough() ? 4 : 1) * refresh_cost_; }

    /// Sets the probabilities and their residuals. Returns the log loss if it is asked for.
    template <bool WithLoss>
    double evaluate(Columns& scores) {
        const std::size_t count = indicators_.count;
        Lanes loss(0.0);
        for (std::size_t row = 0; row < features_.rows; row += lane_count) {
            const auto indicator = [&](std::size_t s) {
                return Lanes::load_aligned(indicators_[s] + row);
            };
            Lanes most = count == 1 ? Lanes(0.0) : at(scores, 0, row);
            for (std::size_t s = 0; s < count; ++s) {
                most = xsimd::max(most, at(scores, s, row));
            }
            // The other classes' share is summed, since 1 − p loses a well-fitted row's digits.
            Lanes total = count == 1 ? exponential(-most) : Lanes(0.0);
            Lanes others = total * indicator(0);
            Lanes own_score(0.0);
            for (std::size_t s = 0; s < count; ++s) {
                const Lanes weight = at(probabilities_, s, row) =
                    exponential(at(scores, s, row) - most);
                total += weight;
                others += (1.0 - indicator(s)) * weight;
                own_score += indicator(s) * at(scores, s, row);
            }
            const Lanes share = 1.0 / total;
            for (std::size_t s = 0; s < count; ++s) {
                const Lanes p = at(probabilities_, s, row) *= share;
                at(residuals_, s, row) = (1.0 - indicator(s)) * p - indicator(s) * others * share;
            }
            if constexpr (WithLoss) {
                loss += at(is_row_, 0, row) * (normal_logarithm(total) + (most - own_score));
            }
        }
        return sum_of_lanes(loss);
    }

    /// out = penalty × weights.
    void penalise(Columns& weights, Columns& out) {
        for (std::size_t s = 0; s < indicators_.count; ++s) {
            std::transform(weights[s], weights[s] + features_.count, penalties_, out[s],
                           std::multiplies<>());
        }
    }

    /// Sets `curved_` to the Hessian times `direction_`, and `moved_` to the scores of that.
    void apply_hessian() {
        penalise(direction_, curved_);
        if (is_rough()) {
            rough_.add_hessian_product(probabilities_.all(), direction_.all(), moved_.all(),
                                       curved_.all());
            return;
        }
        multiply(features_, Scalars::of(direction_.all()), moved_.all());
        for (std::size_t row = 0; row < features_.rows; row += lane_count) {
            Lanes mean(0.0);
            for (std::size_t s = 0; s < indicators_.count; ++s) {
                mean += at(probabilities_, s, row) * at(moved_, s, row);
            }
            for (std::size_t s = 0; s < indicators_.count; ++s) {
                at(residuals_, s, row) = at(probabilities_, s, row) * (at(moved_, s, row) - mean);
            }
        }
        add_cross(features_, residuals_.all(), curved_.all());
    }

    /// Solves H step = gradient, as closely as Newton's own error makes worthwhile.
    bool solve_step(bool is_hessian_factored, Pacer& pacer) {
        if (is_hessian_factored) {
            preconditioner_.solve(gradient_.all(), penalties_, step_.all());
            multiply(features_, Scalars::of(step_.all()), step_scores_.all());
            return true;
        }
        std::ranges::fill(step_.entries(), 0);
        std::ranges::fill(step_scores_.entries(), 0);
        preconditioner_.solve(gradient_.all(), penalties_, direction_.all());
        double left = inner_product(gradient_, direction_);
        double enough = 0;
        for (std::size_t iteration = 0; left > enough; ++iteration) {
            if (iteration > std::max<std::size_t>(2 * wait(), 40)) {
                return false;
            }
            apply_hessian();
            const double curvature = inner_product(direction_, curved_);
            if (!(curvature > 0)) {  // nothing but rounding is left
                break;
            }
            const double length = left / curvature;
            combine(length, direction_, 1, step_);
            combine(length, moved_, 1, step_scores_);
            combine(-length, curved_, 1, gradient_);
            if (iteration == 0) {
                const double move = largest_size(step_scores_);
                const double share = std::min(0.1, std::max(move / 20, 1e-9 / move));
                enough = share * share * left;
            }
            preconditioner_.solve(gradient_.all(), penalties_, solved_.all());
            const double before = std::exchange(left, inner_product(gradient_, solved_));
            combine(1, solved_, left / before, direction_);
            extra_iterations_ += iteration > 0 ? 1 : 0;
            pacer.advance(features_.rows * features_.count * indicators_.count / 2 + 200);
        }
        return true;
    }

    double objective(Columns& weights, double length) {
        moved_ = scores_;
        combine(-length, step_scores_, 1, moved_);
        double sum = evaluate<true>(moved_);
        for (std::size_t s = 0; s < indicators_.count; ++s) {
            for (std::size_t j = 0; j < features_.count; ++j) {
                const double weight = weights[s][j] - length * step_[s][j];
                sum += penalties_[j] * weight * weight / 2;
            }
        }
        return sum;
    }

    /// Where no score moves by more than a half, the curvature changes too little for a step to
    /// overshoot (Bach, 2010). A longer one is halved until the objective falls.
    double step_length(Columns& weights, double move) {
        constexpr double safe_move = 0.5;
        double length = 1;
        const double before = move > safe_move ? objective(weights, 0) : 0;
        while (length * move > safe_move && !(objective(weights, length) < before)) {
            length /= 2;
        }
        return length;
    }

    MatrixView features_;
    MatrixView indicators_;
    const double* penalties_ = nullptr;
    Preconditioner preconditioner_;
    RoughDesign rough_;
    std::size_t refresh_cost_ = 0;
    std::size_t extra_iterations_ = 0;
    Columns is_row_;                                                    ///< 0 in the padding
    Columns scores_, probabilities_, residuals_, step_scores_, moved_;  // by row
    Columns gradient_, step_, direction_, curved_, solved_;             // by feature
};

}  // namespace

std::unique_ptr<LogisticSolver> make_logistic_solver() {
    return std::make_unique<NewtonSolver>();
}

}  // namespace bvsweep::BVSWEEP_PATH
