#include "bvsweep/learn/spline/model.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "bvsweep/learn/dense/scaler.hpp"
#include "bvsweep/learn/smoothers.hpp"
#include "bvsweep/learn/spline/smoother.hpp"
#include "bvsweep/learn/tree/sorted_inputs.hpp"

namespace bvsweep {
namespace {

/// A prediction, as a combination of the values and the slopes at two knots.
struct Hermite {
    std::uint32_t left, right;
    double of_right = 0, of_left_slope = 0, of_right_slope = 0;
};

/// The input is measured in units of its range, and the target from its mean.
class SplineModel final : public Model {
public:
    explicit SplineModel(const Study& study) : study_(study) {}

    [[nodiscard]] FitEffort effort(std::size_t samples, std::size_t points,
                                   const CellBox& cells) const override {
        const double rows = as_double(samples);
        return {500 + 60 * rows + 30 * as_double(points) +
                    as_double(cells.size()) * (35 * rows + as_double(points)),
                200 * rows + 32 * as_double(points)};
    }

    void fit(const FitTask& task, const FitOutput& out, const Poll& poll) override {
        Pacer pacer(poll);
        load_knots(task, pacer);
        locate(task.points);
        for (std::size_t cell = 0; cell < task.cells.size(); ++cell) {
            const double penalty = study_.penalty(task.training.count, task.cells.lambda(cell));
            // Past these bounds the fit is the interpolant or the line, to the last digit.
            const auto fitted = smoother_.smooth(
                knots_, std::clamp(penalty / range_ / range_ / range_, 1e-70, 1e70));
            double* const values = out.of(cell);
            for (std::size_t i = 0; i < combinations_.size(); ++i) {
                const Hermite& own = combinations_[i];
                const SmoothedKnot& left = fitted[own.left];
                const SmoothedKnot& right = fitted[own.right];
                values[i] =
                    mean_ + (left.value + own.of_right * (right.value - left.value) +
                             own.of_left_slope * left.slope + own.of_right_slope * right.slope);
            }
            judge(task, fitted, out.from(cell, 1));
            pacer.advance(40 * task.training.count + task.points.count);
        }
    }

    [[nodiscard]] bool is_random() const override { return false; }

private:
    void load_knots(const FitTask& task, Pacer& pacer) {
        const std::size_t count = task.training.count;
        const double* const inputs = task.training.values;
        sorted_.sort(task.training, pacer);
        const std::span rows(sorted_.by(0), count);
        range_ = inputs[rows.back().row] - inputs[rows.front().row];
        range_ = range_ > 0 ? range_ : 1;
        mean_ = column_moments({task.targets, count}).mean();
        knots_.assign(rows.back().rank + 1, {});
        places_.resize(knots_.size());
        for (const auto [row, knot] : rows) {
            places_[knot] = inputs[row];
            knots_[knot].gap = knot > 0 ? (places_[knot] - places_[knot - 1]) / range_ : 0;
            knots_[knot].mean +=
                (task.targets[row] - mean_ - knots_[knot].mean) / ++knots_[knot].rows;
        }
        copies_ = count_copies(task);
    }

    void locate(const Inputs& points) {
        combinations_.clear();
        for (const double x : std::span(points.values, points.count)) {
            const auto right =
                static_cast<std::uint32_t>(std::ranges::upper_bound(places_, x) - places_.begin());
            if (right == 0 || right == places_.size()) {
                const std::uint32_t end = right == 0 ? 0 : right - 1;
                combinations_.push_back({end, end, 0, (x - places_[end]) / range_});
                continue;
            }
            const double t = (x - places_[right - 1]) / (places_[right] - places_[right - 1]);
            const double bend = knots_[right].gap * t * (1 - t);
            combinations_.push_back(
                {right - 1, right, t * t * (3 - 2 * t), bend * (1 - t), -bend * t});
        }
    }

    /// Under `loo`, the copies of a row leave together.
    void judge(const FitTask& task, std::span<const SmoothedKnot> fitted,
               const FitOutput& out) const {
        const bool leaves_out = out.scores != nullptr && tunes_by_loo(study_);
        double squares = 0;
        double df = 0;
        double left_out = 0;
        for (const auto [row, knot] : std::span(sorted_.by(0), task.training.count)) {
            const SmoothedKnot& own = fitted[knot];
            const double residual = task.targets[row] - mean_ - own.value;
            squares += residual * residual;
            df += own.leverage;
            if (leaves_out && copies_[row] > 0) {
                const double staying = knots_[knot].rows - copies_[row];
                const double missed = staying > 0 ? residual / (own.others + staying * own.leverage)
                                                  : knots_[knot].mean - own.value_without;
                left_out += copies_[row] * missed * missed;
            }
        }
        *out.residual_squares = squares;
        *out.diagnostics = df;
        if (out.scores != nullptr) {
            *out.scores = leaves_out ? left_out / as_double(task.training.count)
                                     : generalised_score(squares, df, task.training.count);
        }
    }

    const Study& study_;
    SortedInputs sorted_;
    SplineSmoother smoother_;
    double range_ = 1;
    double mean_ = 0;
    std::vector<Knot> knots_;
    std::vector<double> places_;  ///< of the knots
    std::vector<double> copies_;  ///< of each row that is the first of them, and else 0
    std::vector<Hermite> combinations_;
};

}  // namespace

std::unique_ptr<Model> make_spline_model(const Study& study) {
    return std::make_unique<SplineModel>(study);
}

}  // namespace bvsweep
