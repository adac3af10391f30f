#include "bvsweep/learn/trial/model_runner.hpp"

#include <Eigen/Core>
#include <algorithm>

namespace bvsweep {
namespace {

FitTask task_of(const TrainingSet& set, const FitOrder& order) {
    return {.training = set.inputs(),
            .targets = set.targets.data(),
            .first_copy = set.first_copy.empty() ? nullptr : set.first_copy.data(),
            .intercept = order.intercept,
            .cells = order.cells,
            .points = {},
            .random = order.random,
            .wants_residuals = order.wants_residuals,
            .wants_all_digits = order.wants_all_digits};
}

/// The part of `out` from one cell on.
FitOutput from_cell(FitOutput out, std::size_t cell, std::size_t tallies) {
    out.values = out.of(cell);
    out.residual_squares += cell;
    out.failed += cell;
    out.tallies += cell * tallies;
    out.scores = out.scores != nullptr ? out.scores + cell : nullptr;
    return out;
}

Eigen::Index as_index(std::size_t size) {
    return static_cast<Eigen::Index>(size);
}

}  // namespace

void ModelRunner::choose_basis(std::size_t k, const FitRandom& random) {
    if (study_.redraws_features) {
        const auto draws = [&](std::size_t feature, std::size_t count) {
            constexpr std::size_t first_stream = std::size_t{1} << 31U;  // clear of the model's
            std::vector<double> values(count);
            random.normal(first_stream + feature, values);
            return values;
        };
        bases_.clear();
        bases_[k] = problem_.make_basis(k, draws);
    } else if (!bases_.contains(k)) {
        bases_[k] = problem_.make_basis(k);
    }
    basis_ = bases_[k].get();
}

void ModelRunner::fit_coefficients(const TrainingSet& set, const FitOrder& order,
                                   const FitOutput& out, const Poll& poll) {
    const std::size_t largest = order.cells.ks.end - 1;
    choose_basis(largest, order.random);
    FitTask task = task_of(set, order);
    task.inputs = task.training;
    task.training.dimension = study_.features(largest);
    features_.resize(task.training.count * task.training.dimension);
    if (!features_.empty()) {
        basis_->evaluate(set.columns.data(), task.training.count, features_.data(), math_);
    }
    task.training.values = features_.data();
    model_.fit(task, out, poll);
}

void ModelRunner::fit_predictions(const TrainingSet& set, const FitOrder& order, Inputs points,
                                  const FitOutput& out, const Poll& poll) {
    if (study_.basis == nullptr) {
        FitTask task = task_of(set, order);
        task.points = points;
        model_.fit(task, out, poll);
        return;
    }
    const auto [ks, lambdas] = order.cells;
    const std::size_t together = study_.basis->nested ? ks.size() : 1;
    for (std::size_t k = ks.begin; k < ks.end; k += together) {
        FitOrder part = order;
        part.cells.ks = {k, k + together};
        const FitOutput predictions =
            from_cell(out, order.cells.index(k, lambdas.begin), study_.tallies.size());
        FitOutput coefficients = predictions;
        coefficients.stride = study_.features(k + together - 1) + 1;
        coefficients_.resize(part.cells.size() * coefficients.stride);
        coefficients.values = coefficients_.data();
        fit_coefficients(set, part, coefficients, poll);
        predict_linear(part.cells, points, coefficients, predictions, poll);
    }
}

void ModelRunner::predict_linear(const CellBox& cells, Inputs points, const FitOutput& coefficients,
                                 const FitOutput& out, const Poll& poll) {
    using Stride = Eigen::OuterStride<>;
    using Block = Eigen::Map<Eigen::MatrixXd, 0, Stride>;
    constexpr std::size_t most_points = 256;  // so that their features stay in cache
    for (std::size_t first = 0; first < points.count; first += most_points) {
        poll();
        const std::size_t count = std::min(most_points, points.count - first);
        stretch_.resize(count * points.dimension);
        for (std::size_t input = 0; input < points.dimension; ++input) {
            std::copy_n(points.column(input) + first, count, &stretch_[input * count]);
        }
        features_.resize(count * coefficients.stride);
        std::fill_n(features_.begin(), count, 1.0);
        if (coefficients.stride > 1) {
            basis_->evaluate(stretch_.data(), count, &features_[count], math_);
        }
        const Eigen::Index lambdas = as_index(cells.lambdas.size());
        for (std::size_t k = cells.ks.begin; k < cells.ks.end; ++k) {
            const std::size_t cell = cells.index(k, cells.lambdas.begin);
            const Eigen::Index terms = as_index(study_.features(k) + 1);
            Block(out.of(cell) + first, as_index(count), lambdas, Stride(as_index(out.stride)))
                .noalias() =
                Block(features_.data(), as_index(count), terms, Stride(as_index(count))) *
                Block(coefficients.of(cell), terms, lambdas, Stride(as_index(coefficients.stride)));
        }
    }
}

}  // namespace bvsweep
