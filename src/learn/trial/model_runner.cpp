#include "bvsweep/learn/trial/model_runner.hpp"

#include <Eigen/Core>
#include <algorithm>

namespace bvsweep {
namespace {

Eigen::Index as_index(std::size_t size) {
    return static_cast<Eigen::Index>(size);
}

}  // namespace

FitTask ModelRunner::task_of(const TrainingSet& set, const FitOrder& order,
                             const FitCall& call) const {
    return {.training = set.inputs(),
            .targets = set.targets.data(),
            .first_copy = set.first_copy.empty() ? nullptr : set.first_copy.data(),
            .intercept = study_of(call).intercepts[call.intercept],
            .cells = call.cells,
            .points = {},
            .random = order.random,
            .wants_residuals = order.wants_residuals,
            .wants_all_digits = order.wants_all_digits};
}

void ModelRunner::choose_basis(const FitCall& call, const FitRandom& random) {
    const std::size_t k = call.cells.ks.end - 1;
    std::unique_ptr<Basis>& basis = bases_[{call.variant, k}];
    if (study_of(call).redraws_features) {
        const auto draws = [&](std::size_t feature, std::size_t count) {
            constexpr std::size_t first_stream = std::size_t{1} << 31U;  // clear of the model's
            std::vector<double> values(count);
            random.normal(first_stream + feature, values);
            return values;
        };
        basis = problem_.posed_to(study_of(call)).make_basis(k, draws);
    } else if (!basis) {
        basis = problem_.posed_to(study_of(call)).make_basis(k);
    }
    basis_ = basis.get();
}

void ModelRunner::fit_coefficients(const TrainingSet& set, const FitOrder& order,
                                   const FitOutput& out, const Poll& poll) {
    const FitCall& call = order.calls.front();
    choose_basis(call, order.random);
    FitTask task = task_of(set, order, call);
    task.inputs = task.training;
    task.training.dimension = study_of(call).features(call.cells.ks.end - 1);
    features_.resize(task.training.count * task.training.dimension);
    if (!features_.empty()) {
        basis_->evaluate(set.columns.data(), task.training.count, features_.data(), math_);
    }
    task.training.values = features_.data();
    models_[call.variant].fit(task, out, poll);
}

void ModelRunner::fit_predictions(const TrainingSet& set, const FitOrder& order, Inputs points,
                                  const FitOutput& out, const Poll& poll) {
    std::size_t first = 0;
    for (const FitCall& call : order.calls) {
        const FitOutput own = out.from(first, study_of(call).tallies.size());
        try {
            if (study_of(call).basis != nullptr) {
                fit_with_basis(set, order, call, points, own, poll);
            } else {
                FitTask task = task_of(set, order, call);
                task.points = points;
                models_[call.variant].fit(task, own, poll);
            }
        } catch (CellFailure& failure) {
            failure.index += first;
            throw;
        }
        for (Notice& notice : models_[call.variant].take_notices()) {
            notices_.push_back({std::move(notice.text), first + notice.cell});
        }
        first += call.cells.size();
    }
}

void ModelRunner::fit_with_basis(const TrainingSet& set, FitOrder order, const FitCall& call,
                                 Inputs points, const FitOutput& out, const Poll& poll) {
    const Study& study = study_of(call);
    const IndexRange ks = call.cells.ks;
    const std::size_t together = study.basis->nested ? ks.size() : 1;
    FitCall part = call;
    order.calls = {&part, 1};
    for (std::size_t k = ks.begin; k < ks.end; k += together) {
        part.cells.ks = {k, k + together};
        const FitOutput predictions =
            out.from(call.cells.index(k, call.cells.lambdas.begin), study.tallies.size());
        FitOutput coefficients = predictions;
        coefficients.stride = study.features(k + together - 1) + 1;
        coefficients_.resize(part.cells.size() * coefficients.stride);
        coefficients.values = coefficients_.data();
        fit_coefficients(set, order, coefficients, poll);
        predict_linear(part, points, coefficients, predictions, poll);
    }
}

void ModelRunner::predict_linear(const FitCall& call, Inputs points, const FitOutput& coefficients,
                                 const FitOutput& out, const Poll& poll) {
    const CellBox& cells = call.cells;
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
            const Eigen::Index terms = as_index(study_of(call).features(k) + 1);
            Block(out.of(cell) + first, as_index(count), lambdas, Stride(as_index(out.stride)))
                .noalias() =
                Block(features_.data(), as_index(count), terms, Stride(as_index(count))) *
                Block(coefficients.of(cell), terms, lambdas, Stride(as_index(coefficients.stride)));
        }
    }
}

}  // namespace bvsweep
