#include "bvsweep/learn/logistic/model.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <numeric>

#include "bvsweep/learn/dense/algebra.hpp"
#include "bvsweep/learn/dense/scaler.hpp"
#include "bvsweep/learn/logistic/solver.hpp"
#include "bvsweep/learn/softmax.hpp"
#include "bvsweep/study/study.hpp"

namespace bvsweep {
namespace {

/// No weight's penalty is below this share of its feature's squares. The optimum is then finite and
/// unique, and where it was so anyway it moves by no more than rounding.
constexpr double least_penalty = 1e-13;

/// The last solutions along the path, from which the next is foreseen.
class Path {
public:
    void add(double penalty, const Columns& weights) {
        if (known_.size() == 5) {
            known_.pop_front();
        }
        known_.push_back({std::log(penalty), weights});
    }

    /// By a polynomial in log λ, unless the grid is too coarse or uneven for that.
    void extrapolate(double penalty, Columns& weights) {
        const double place = std::log(penalty);
        const double step = known_.empty() ? HUGE_VAL : known_.back().place - place;
        while (known_.size() > 1 &&
               !(step < 1.2 && step < 1.5 * (known_[0].place - known_[1].place))) {
            known_.pop_front();
        }
        if (known_.size() < 2) {
            return;
        }
        std::ranges::fill(weights.entries(), 0);
        for (Solution& own : known_) {
            double factor = 1;
            for (const Solution& other : known_) {
                factor *= &other == &own ? 1 : (place - other.place) / (own.place - other.place);
            }
            std::ranges::transform(
                weights.entries(), own.weights.entries(), weights[0],
                [factor](double sum, double weight) { return sum + factor * weight; });
        }
    }

private:
    struct Solution {
        double place;
        Columns weights;
    };

    std::deque<Solution> known_;
};

class LogisticModel final : public Model {
public:
    LogisticModel(const Study& study, std::size_t classes, const VectorPath& path)
        : study_(study),
          classes_(classes),
          path_(path),
          solver_(BVSWEEP_OF_PATH(path, make_logistic_solver)()),
          softmax_(path.math) {}

    [[nodiscard]] FitEffort effort(std::size_t samples, std::size_t /*points*/,
                                   const CellBox& cells) const override {
        const double rows = as_double(samples);
        const double scores = classes_ == 2 ? 1 : as_double(classes_);
        FitEffort total;
        for (std::size_t k = cells.ks.begin; k < cells.ks.end; ++k) {
            const double unknowns = scores * as_double(study_.features(k) + 1);
            const double block = std::min(unknowns, as_double(largest_hessian_block));
            const double each = 2000 + rows * (20 * scores + unknowns * (3 + block / 100));
            // The path's first λ starts cold.
            total.nanoseconds += each * as_double(cells.lambdas.size() + 4);
            total.bytes = 8 * (rows * (1.5 * unknowns / scores + 6 * scores) +
                               unknowns * (block + 10 + as_double(cells.lambdas.size())));
        }
        return total;
    }

    void fit(const FitTask& task, const FitOutput& out, const Poll& poll) override {
        Pacer pacer(poll);
        softmax_.load(task);
        scaler_.fit(task.training, task.intercept == Intercept::free, study_.standardize);
        load_design(task, task.training, {0, task.training.count}, task.training.dimension,
                    design_);
        least_penalties_.clear();
        for (std::size_t j = 0; j < design_.all().count; ++j) {
            const double squares =
                std::inner_product(design_[j], design_[j] + task.training.count, design_[j], 0.0);
            least_penalties_.push_back(squares > 1e-280 ? least_penalty * squares : 1);
        }
        for (std::size_t k = task.cells.ks.begin; k < task.cells.ks.end; ++k) {
            follow_path(task, k, out, pacer);
            predict(task, k, out, pacer);
        }
    }

    [[nodiscard]] bool is_random() const override { return false; }

private:
    /// The constant, which is 0 without an intercept, and then the scaled features.
    void load_design(const FitTask& task, const Inputs& points, IndexRange range,
                     std::size_t features, Columns& design) const {
        design.reshape(range.size(), features + 1);
        std::fill_n(design[0], range.size(), task.intercept == Intercept::none ? 0 : 1);
        scaler_.apply(points, range.begin, design.all().columns(1, features));
    }

    bool minimise(const FitTask& task, double penalty, double floor_factor, Pacer& pacer) {
        penalties_.clear();
        for (const double least : least_penalties_) {
            const bool is_free = penalties_.empty() && task.intercept == Intercept::free;
            penalties_.push_back(std::max(is_free ? 0 : penalty, floor_factor * least));
        }
        return solver_->minimise(penalties_.data(), weights_, pacer);
    }

    /// Without a penalty, separable classes have no optimum: the scores grow with the logarithm of
    /// whatever holds the weights. So they are compared under two such holds.
    bool minimise_unpenalised(const FitTask& task, Pacer& pacer) {
        minimise(task, 0, 100, pacer);
        const MatrixView scores = solver_->scores();
        const std::vector before(scores[0], scores[scores.count]);
        return minimise(task, 0, 1, pacer) &&
               std::equal(before.begin(), before.end(), scores[0],
                          [](double a, double b) { return std::abs(a - b) < 0.1; });
    }

    void follow_path(const FitTask& task, std::size_t k, const FitOutput& out, Pacer& pacer) {
        const std::size_t terms = study_.features(k) + 1;
        const IndexRange lambdas = task.cells.lambdas;
        solver_->load(design_.all().columns(0, terms), softmax_.indicators());
        weights_.assign(terms, softmax_.scores());
        solutions_.assign(terms, softmax_.scores() * lambdas.size());
        Path path;
        for (std::size_t lambda = lambdas.end; lambda-- > lambdas.begin;) {
            const double penalty = study_.penalty(task.training.count, lambda);
            path.extrapolate(penalty, weights_);
            const bool is_optimal =
                penalty > 0 ? minimise(task, penalty, 1, pacer) : minimise_unpenalised(task, pacer);
            path.add(penalty, weights_);
            out.failed[task.cells.index(k, lambda)] = is_optimal ? 0 : 1;
            std::ranges::copy(weights_.entries(),
                              solutions_[(lambda - lambdas.begin) * softmax_.scores()]);
        }
    }

    void predict(const FitTask& task, std::size_t k, const FitOutput& out, Pacer& pacer) {
        constexpr std::size_t most_points = 240;  // so that their features and scores stay in cache
        const std::size_t scores = softmax_.scores();
        const std::size_t count = task.points.count;
        scores_.assign(most_points, solutions_.all().count);
        for (std::size_t first = 0; first < count; first += most_points) {
            MatrixRef all = scores_.all();
            all.rows = std::min(most_points, count - first);
            load_design(task, task.points, {first, first + all.rows}, study_.features(k), points_);
            BVSWEEP_OF_PATH(path_, multiply)(points_.all(), Scalars::of(solutions_.all()), all);
            for (std::size_t l = 0; l < task.cells.lambdas.size(); ++l) {
                const std::size_t cell = task.cells.index(k, task.cells.lambdas.begin + l);
                softmax_.write(all.columns(l * scores, scores), out.of(cell) + first, count);
            }
            pacer.advance(all.rows * all.count * (4 + study_.features(k) / 8));
        }
    }

    const Study& study_;
    std::size_t classes_;
    const VectorPath& path_;
    std::unique_ptr<LogisticSolver> solver_;
    Softmax softmax_;
    Scaler scaler_;
    Columns design_, weights_, solutions_, points_, scores_;
    std::vector<double> least_penalties_, penalties_;
};

}  // namespace

std::unique_ptr<Model> make_logistic_model(const Study& study, std::size_t classes,
                                           const VectorPath& path) {
    return std::make_unique<LogisticModel>(study, classes, path);
}

}  // namespace bvsweep
