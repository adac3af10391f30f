// The fit is b + Σ αᵢ k(x, xᵢ), with (K + λ)α + b = y and, for a free intercept, Σ αᵢ = 0. K gets a
// border of ones, which its first reflector turns into one axis. Leaving that axis out then keeps
// the constraint. The m copies of a row are one row, times √m.
#include "bvsweep/learn/kernel/model.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "bvsweep/learn/dense/algebra.hpp"
#include "bvsweep/learn/dense/scaler.hpp"
#include "bvsweep/learn/dense/tridiagonal.hpp"
#include "bvsweep/learn/kernel/gaussian.hpp"
#include "bvsweep/learn/smoothers.hpp"
#include "bvsweep/problem/problem.hpp"

namespace bvsweep {
namespace {

/// Points that are handled at once, so that their kernel values stay in cache.
constexpr std::size_t stretch = 24;

class KernelModel final : public Model {
public:
    KernelModel(const Problem& problem, double width, const VectorPath& path)
        : study_(problem.study()),
          dimension_(problem.dimension()),
          width_(width),
          path_(path),
          system_(path) {}

    [[nodiscard]] FitEffort effort(std::size_t samples, std::size_t points,
                                   const CellBox& cells) const override {
        const double rows = as_double(samples);
        const double lambdas = as_double(cells.lambdas.size());
        const double each = 1 + as_double(dimension_) / 8 + lambdas / 12;
        return {1000 + rows * rows * rows / (tunes_by_loo(study_) ? 4 : 16) +
                    rows * (rows + as_double(points)) * each,
                8 * rows * (rows + 2 * lambdas + 2 * as_double(dimension_) + 100)};
    }

    void fit(const FitTask& task, const FitOutput& out, const Poll& poll) override {
        Pacer pacer(poll);
        load_rows(task);
        load_system(task, pacer);
        system_.reduce(pacer);
        solve(task, out, pacer);
        if (out.scores != nullptr && tunes_by_loo(study_)) {
            leave_one_out(task, out.scores, pacer);
        }
        predict(task, out, pacer);
    }

    [[nodiscard]] bool is_random() const override { return false; }

private:
    [[nodiscard]] std::size_t rows() const { return roots_.size(); }

    void load_rows(const FitTask& task) {
        const std::size_t samples = task.training.count;
        scaler_.fit(task.training, true, study_.standardize);
        points_.assign(samples, dimension_);
        scaler_.apply(task.training, 0, points_.all());
        // Without --width, a typical pair of rows is at e⁻², as with scikit-learn's gamma="scale".
        const std::span<double> scaled = points_.entries();
        const double spread =
            std::inner_product(scaled.begin(), scaled.end(), scaled.begin(), 0.0) /
            as_double(samples);
        rate_ = -1 / (width_ > 0 ? 2 * width_ * width_ : std::max(spread, 1e-290));

        const std::vector<double> copies = count_copies(task);
        const std::size_t distinct =
            samples - static_cast<std::size_t>(std::ranges::count(copies, 0));
        mean_ =
            task.intercept == Intercept::free ? column_moments({task.targets, samples}).mean() : 0;
        centres_.assign(distinct, dimension_);
        targets_.assign(1, distinct + 1);
        roots_.clear();
        for (std::size_t i = 0; i < samples; ++i) {
            for (std::size_t input = 0; copies[i] > 0 && input < dimension_; ++input) {
                centres_[input][rows()] = points_[input][i];
            }
            if (copies[i] > 0) {
                roots_.push_back(std::sqrt(copies[i]));
                targets_[rows()][0] = roots_.back() * (task.targets[i] - mean_);
            }
        }
    }

    void load_system(const FitTask& task, Pacer& pacer) {
        const bool is_free = task.intercept == Intercept::free;
        const MatrixRef matrix = system_.open(rows() + 1);
        first_ = is_free ? 2 : 1;
        mean_kernels_.assign(rows(), 0);
        kernels_.assign(rows(), stretch);
        std::copy_n(roots_.begin(), is_free ? rows() : 0, matrix[0] + 1);
        for (std::size_t first = 0; first < rows(); first += stretch) {
            MatrixView some = centres_.all().from_row(first);
            const MatrixView rest = some;
            some.rows = std::min(stretch, some.rows);
            BVSWEEP_OF_PATH(path_, gaussian_kernel)(rest, some, rate_, kernels_.all());
            for (std::size_t j = first; j < first + some.rows; ++j) {
                double* const column = matrix[j + 1] + 1;
                column[j] = roots_[j] * roots_[j];
                for (std::size_t i = j + 1; i < rows(); ++i) {
                    column[i] = kernels_[j - first][i - first] * roots_[i] * roots_[j];
                    mean_kernels_[i] += column[i] * roots_[j];
                }
                mean_kernels_[j] +=
                    std::inner_product(column + j, column + rows(), &roots_[j], 0.0);
                mean_kernels_[j] *= is_free ? 1 / as_double(task.training.count) : 0;
            }
            pacer.advance(rest.rows * stretch * (4 + dimension_ / 8));
        }
    }

    /// The entries of K are rounded, and a smaller λ than this would only fit that.
    static double least_penalty(const FitTask& task) {
        return 1e-14 * as_double(task.training.count);
    }

    [[nodiscard]] double penalty(const FitTask& task, std::size_t cell) const {
        const double given = study_.penalty(task.training.count, task.cells.lambda(cell));
        return std::clamp(given, least_penalty(task), 1e100);
    }

    void solve(const FitTask& task, const FitOutput& out, Pacer& pacer) {
        system_.to_basis(targets_.all(), pacer);
        weights_.assign(task.cells.size(), rows() + 1);
        std::vector<double> solution(rows() + 1);
        for (std::size_t cell = 0; cell < task.cells.size(); ++cell) {
            const double lambda = penalty(task, cell);
            const double df = out.diagnostics[cell] =
                as_double(first_ - 1) + system_.shift(first_, lambda);
            double total = 0;
            for (std::size_t i = 0; i <= rows(); ++i) {
                solution[i] = targets_[i][0];
                total += solution[i] * solution[i];
            }
            system_.solve(solution);
            double squares = 0;  // the residuals are λα
            for (std::size_t i = 0; i <= rows(); ++i) {
                weights_[i][cell] = solution[i];
                squares += (lambda * solution[i]) * (lambda * solution[i]);
            }
            out.residual_squares[cell] = squares;
            out.failed[cell] = lambda == least_penalty(task) && squares > 1e-10 * total ? 1 : 0;
            if (out.scores != nullptr) {
                out.scores[cell] = generalised_score(squares, df, task.training.count);
            }
            pacer.advance(20 * rows());
        }
        system_.from_basis(weights_.all(), pacer);
    }

    /// Without row i, its residual is αᵢ over the diagonal of Q (T + λ)⁻¹Qᵀ.
    void leave_one_out(const FitTask& task, double* scores, Pacer& pacer) {
        constexpr std::size_t together = 32;
        std::fill_n(scores, task.cells.size(), rows() < first_ ? HUGE_VAL : 0);
        for (std::size_t first = 1; rows() >= first_ && first <= rows(); first += together) {
            const std::size_t count = std::min(together, rows() + 1 - first);
            kernels_.assign(together, rows() + 1);
            for (std::size_t i = 0; i < count; ++i) {
                kernels_[first + i][i] = 1;
            }
            system_.to_basis(kernels_.all(), pacer);
            for (std::size_t cell = 0; cell < task.cells.size(); ++cell) {
                system_.shift(first_, penalty(task, cell));
                std::array<double, together> solved{};
                std::array<double, together> diagonal{};
                for (std::size_t j = first_; j <= rows(); ++j) {
                    const double multiplier = system_.multipliers()[j];
                    const double inverse = 1 / system_.pivots()[j];
                    for (std::size_t i = 0; i < together; ++i) {
                        solved[i] = kernels_[j][i] - multiplier * solved[i];
                        diagonal[i] += solved[i] * solved[i] * inverse;
                    }
                }
                for (std::size_t i = 0; i < count; ++i) {
                    const double residual = weights_[first + i][cell] / diagonal[i];
                    scores[cell] += residual * residual / as_double(task.training.count);
                }
                pacer.advance(40 * rows());
            }
        }
    }

    void predict(const FitTask& task, const FitOutput& out, Pacer& pacer) {
        const std::size_t cells = task.cells.size();
        std::vector intercepts(cells, mean_);
        for (std::size_t i = 0; i < rows(); ++i) {
            for (std::size_t cell = 0; cell < cells; ++cell) {
                intercepts[cell] -= mean_kernels_[i] * weights_[i + 1][cell];
                weights_[i + 1][cell] *= roots_[i];
            }
        }
        kernels_.assign(stretch, rows());
        points_.assign(stretch, dimension_);
        predictions_.assign(stretch, cells);
        for (std::size_t first = 0; first < task.points.count; first += stretch) {
            MatrixRef some = points_.all();
            some.rows = std::min(stretch, task.points.count - first);
            scaler_.apply(task.points, first, some);
            BVSWEEP_OF_PATH(path_, gaussian_kernel)(some, centres_.all(), rate_, kernels_.all());
            BVSWEEP_OF_PATH(path_, multiply)
            (kernels_.all(), {weights_[1], weights_.stride(), 1}, predictions_.all());
            for (std::size_t cell = 0; cell < cells; ++cell) {
                std::transform(
                    predictions_[cell], predictions_[cell] + some.rows, out.of(cell) + first,
                    [intercept = intercepts[cell]](double sum) { return intercept + sum; });
            }
            pacer.advance(stretch * rows() * (2 + (dimension_ + cells) / 8));
        }
    }

    const Study& study_;
    std::size_t dimension_;
    double width_;
    const VectorPath& path_;
    TridiagonalForm system_;
    Scaler scaler_;
    double rate_ = 0;
    double mean_ = 0;
    std::size_t first_ = 1;             ///< the first axis of the system that α may have
    std::vector<double> roots_;         ///< of each row's number of copies
    std::vector<double> mean_kernels_;  ///< what each row's weight adds to the mean fit
    Columns centres_, points_, kernels_, predictions_;
    Columns targets_, weights_;  ///< as rows, with a first column for the border
};

}  // namespace

std::unique_ptr<Model> make_kernel_model(const Problem& problem, double width,
                                         const VectorPath& path) {
    return std::make_unique<KernelModel>(problem, width, path);
}

}  // namespace bvsweep
