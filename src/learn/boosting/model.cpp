#include "bvsweep/learn/boosting/model.hpp"

#include <algorithm>
#include <cmath>

#include "bvsweep/learn/dense/scaler.hpp"
#include "bvsweep/learn/softmax.hpp"
#include "bvsweep/learn/tree/binned_grower.hpp"
#include "bvsweep/problem/problem.hpp"
#include "bvsweep/vector/path.hpp"

namespace bvsweep {
namespace {

/// A round fits a regression tree to the residuals of each score. For classes, a leaf then takes
/// one step of Newton's method on the log loss.
class BoostingModel final : public Model {
public:
    BoostingModel(const Problem& problem, const BoostingRules& rules, const VectorPath& path)
        : study_(problem.study()),
          dimension_(problem.dimension()),
          most_scores_(problem.classes() > 2 ? problem.classes() : 1),
          rules_(rules),
          grower_(rules.growth),
          binned_(rules.growth),
          softmax_(path.math) {}

    [[nodiscard]] FitEffort effort(std::size_t samples, std::size_t points,
                                   const CellBox& cells) const override {
        const double values = as_double(samples * dimension_);
        const double places = as_double(samples + points);
        const double levels = as_double(std::min<std::size_t>(rules_.depth, 20));
        const double trees = as_double(most_scores_ * study_.complexities[cells.ks.end - 1]);
        return {500 + 10 * values + trees * (500 + levels * (1.5 * values + places)),
                24 * values + places * (100 + 32 * as_double(most_scores_))};
    }

    void fit(const FitTask& task, const FitOutput& out, const Poll& poll) override {
        Pacer pacer(poll);
        sorted_.sort(task.training, pacer);
        is_binned_ = BinnedGrower::suits(task.training.count, rules_.depth);
        if (is_binned_) {
            binned_.load(sorted_);
        }
        start(task);
        SplitMix seeds(task.random.bits(0));
        for (std::size_t cell = 0, round = 0; cell < task.cells.size(); ++cell) {
            for (; round < study_.complexities[task.cells.k(cell)]; ++round) {
                if (task.classes > 0) {
                    softmax_.write(row_scores_.all(), probabilities_.data(), task.training.count);
                }
                for (std::size_t score = 0; score < row_scores_.all().count; ++score) {
                    add_tree(task, score, seeds.next(), pacer);
                }
            }
            report(task, out.from(cell, 0));
        }
    }

private:
    /// From the best constant.
    void start(const FitTask& task) {
        const std::size_t rows = task.training.count;
        if (task.classes > 0) {
            softmax_.load(task);
        }
        const std::size_t scores = task.classes > 0 ? softmax_.scores() : 1;
        row_scores_.assign(rows, scores);
        point_scores_.assign(task.points.count, scores);
        for (std::size_t score = 0; score < scores; ++score) {
            const double constant =
                task.classes == 0
                    ? column_moments({task.targets, rows}).mean()
                    : std::log(softmax_.counts()[softmax_.label_of(score)] / softmax_.counts()[0]);
            std::fill_n(row_scores_[score], rows, constant);
            std::fill_n(point_scores_[score], task.points.count, constant);
        }
        probabilities_.resize(task.classes * rows);
        residuals_.resize(rows);
        leaves_.resize(rows);
    }

    void add_tree(const FitTask& task, std::size_t score, std::uint64_t seed, Pacer& pacer) {
        const std::size_t rows = task.training.count;
        const bool classifies = task.classes > 0;
        const double* const targets = classifies ? softmax_.indicators()[score] : task.targets;
        const double* const fitted =
            classifies ? &probabilities_[softmax_.class_of(score) * rows] : row_scores_[score];
        std::transform(targets, targets + rows, fitted, residuals_.begin(), std::minus<>());
        const Tree& tree =
            is_binned_ ? binned_.grow(residuals_.data(), rules_.depth, seed, pacer)
                       : grower_.grow(sorted_, residuals_.data(), rules_.depth, seed, pacer);
        steps_ = tree.means;
        if (classifies) {
            tree.find_leaves(task.training, leaves_.data(), pacer);
            take_newton_steps({fitted, rows});
        }
        std::ranges::for_each(steps_, [rate = rules_.rate](double& step) { step *= rate; });
        tree.add_values(task.training, steps_.data(), row_scores_[score], pacer);
        tree.add_values(task.points, steps_.data(), point_scores_[score], pacer);
    }

    /// With C scores, of which only the differences count, Friedman takes (C − 1)/C of each step.
    void take_newton_steps(std::span<const double> probabilities) {
        std::vector<double> curvatures(steps_.size());
        std::vector<double> counts(steps_.size());
        for (std::size_t row = 0; row < probabilities.size(); ++row) {
            curvatures[leaves_[row]] += probabilities[row] * (1 - probabilities[row]);
            ++counts[leaves_[row]];
        }
        const double share = softmax_.scores() > 1 ? 1 - 1 / as_double(softmax_.scores()) : 1;
        for (std::size_t leaf = 0; leaf < steps_.size(); ++leaf) {
            steps_[leaf] *= curvatures[leaf] > 1e-150 * counts[leaf]
                                ? share * counts[leaf] / curvatures[leaf]
                                : 0;
        }
    }

    void report(const FitTask& task, const FitOutput& out) {
        if (task.classes > 0) {
            softmax_.write(point_scores_.all(), out.values, task.points.count);
            return;
        }
        std::copy_n(point_scores_[0], task.points.count, out.values);
        for (std::size_t row = 0; task.wants_residuals && row < task.training.count; ++row) {
            const double residual = task.targets[row] - row_scores_[0][row];
            *out.residual_squares += residual * residual;
        }
    }

    const Study& study_;
    std::size_t dimension_;
    std::size_t most_scores_;
    BoostingRules rules_;
    SortedInputs sorted_;
    Grower grower_;
    BinnedGrower binned_;
    bool is_binned_ = false;
    Softmax softmax_;
    Columns row_scores_, point_scores_;
    std::vector<double> probabilities_, residuals_;
    std::vector<double> steps_;  ///< by node
    std::vector<std::uint32_t> leaves_;
};

}  // namespace

std::unique_ptr<Model> make_boosting_model(const Problem& problem, const BoostingRules& rules,
                                           const VectorPath& path) {
    return std::make_unique<BoostingModel>(problem, rules, path);
}

}  // namespace bvsweep
