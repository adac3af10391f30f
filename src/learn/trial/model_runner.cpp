#include "bvsweep/learn/trial/model_runner.hpp"

#include <algorithm>

#include "bvsweep/learn/dense/algebra.hpp"
#include "bvsweep/learn/row_sample.hpp"

namespace bvsweep {

FitTask ModelRunner::task_of(const TrainingSet& set, const FitOrder& order,
                             const FitCall& call) const {
    return {.training = set.inputs(),
            .targets = set.targets.data(),
            .classes = problem_.classes(),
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

Inputs ModelRunner::features_of(const FitCall& call, Inputs inputs,
                                std::vector<double>& store) const {
    const double* const values = inputs.values;
    inputs.dimension = study_of(call).features(call.cells.ks.end - 1);
    if (study_of(call).basis->inputs == BasisKind::Inputs::first_k) {
        return inputs;  // they are their own features
    }
    store.resize(inputs.count * inputs.dimension);
    if (!store.empty()) {
        basis_->evaluate(values, inputs.count, store.data(), path_.math);
    }
    inputs.values = store.data();
    return inputs;
}

FitTask ModelRunner::task_with_basis(const TrainingSet& set, const FitOrder& order) {
    const FitCall& call = order.calls.front();
    choose_basis(call, order.random);
    FitTask task = task_of(set, order, call);
    task.inputs = task.training;
    task.training = features_of(call, task.inputs, features_);
    return task;
}

void ModelRunner::fit_coefficients(const TrainingSet& set, const FitOrder& order,
                                   const FitOutput& out, const Poll& poll) {
    models_[order.calls.front().variant].fit(task_with_basis(set, order), out, poll);
}

void ModelRunner::fit_predictions(const TrainingSet& set, const FitOrder& order, Inputs points,
                                  const FitOutput& out, const Poll& poll) {
    problem_.classes() > 0 ? classify(set, order, points, out, poll)
                           : fit_calls(set, order, points, out, poll);
}

void ModelRunner::trace_hats(const TrainingSet& set, FitOrder order, double* out,
                             const Poll& poll) {
    FitCall part = order.calls.front();
    order.calls = {&part, 1};
    const Study& study = study_of(part);
    for (const IndexRange ks : study.nested_parts(part.cells.ks)) {
        part.cells.ks = ks;
        models_[part.variant].trace_hats(
            study.basis == nullptr ? task_of(set, order, part) : task_with_basis(set, order), out,
            poll);
        out += part.cells.size();
    }
}

Inputs ModelRunner::with_training_rows(const TrainingSet& set, Inputs points) {
    const Inputs rows = set.inputs();
    joined_columns_.clear();
    for (std::size_t input = 0; input < points.dimension; ++input) {
        joined_columns_.insert(joined_columns_.end(), rows.column(input), rows.column(input + 1));
        joined_columns_.insert(joined_columns_.end(), points.column(input),
                               points.column(input + 1));
    }
    joined_places_ = set.places;
    if (points.rows != nullptr) {
        joined_places_.insert(joined_places_.end(), points.rows,
                              points.rows + (points.count - points.chosen));
    }
    return {joined_columns_.data(), rows.count + points.count, points.dimension,
            points.rows != nullptr ? joined_places_.data() : nullptr, points.chosen};
}

void ModelRunner::classify(const TrainingSet& set, FitOrder order, Inputs points,
                           const FitOutput& out, const Poll& poll) {
    const std::size_t classes = problem_.classes();
    const auto [first, step] =
        sample_training_rows(problem_.study(), set.targets.size(), points, order.random);
    RowList scored;
    for (std::size_t row = first; order.wants_residuals && row < set.targets.size(); row += step) {
        scored.push_back(static_cast<std::uint32_t>(row));
    }
    scored_.select(set, scored);
    order.wants_residuals = false;
    const std::size_t rows = scored.size();
    const double weight = as_double(set.targets.size()) / as_double(std::max<std::size_t>(rows, 1));
    const std::size_t count = rows + points.count;
    FitOutput joined = out;
    joined.stride = classes * count;
    joined_values_.resize(order.fits() * joined.stride);
    joined.values = joined_values_.data();
    if (std::ranges::count(set.targets, set.targets[0]) < std::ssize(set.targets)) {
        fit_calls(set, order, rows > 0 ? with_training_rows(scored_, points) : points, joined,
                  poll);
    } else {  // many classifiers refuse a single class, and all would predict it
        std::ranges::fill(joined_values_, 0);
        for (std::size_t fit = 0; fit < order.fits(); ++fit) {
            std::fill_n(joined.of(fit) + static_cast<std::size_t>(set.targets[0]) * count, count,
                        1);
        }
    }
    scorer_.set_targets(scored_.targets);
    for (std::size_t fit = 0; fit < order.fits(); ++fit) {
        const Outputs all{joined.of(fit), count, classes};
        for (std::size_t c = 0; c < classes; ++c) {
            std::copy_n(all[c] + rows, points.count, out.of(fit) + c * points.count);
        }
        for (std::size_t cell = fit; const MetricKind metric : problem_.study().metrics) {
            out.residual_squares[cell] =
                weight * finite_loss(metric, scorer_.total_loss(metric, all.part(0, rows)));
            cell += order.fits();
        }
    }
}

void ModelRunner::fit_calls(const TrainingSet& set, const FitOrder& order, Inputs points,
                            const FitOutput& out, const Poll& poll) {
    std::size_t first = 0;
    for (const FitCall& call : order.calls) {
        const FitOutput own = out.from(first, study_of(call).diagnostics.size());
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
    FitCall part = call;
    order.calls = {&part, 1};
    for (const IndexRange ks : study.nested_parts(call.cells.ks)) {
        part.cells.ks = ks;
        const FitOutput predictions = out.from(call.cells.index(ks.begin, call.cells.lambdas.begin),
                                               study.diagnostics.size());
        if (study.classifies()) {
            FitTask task = task_with_basis(set, order);
            task.points = features_of(part, points, stretch_);
            models_[call.variant].fit(task, predictions, poll);
            continue;
        }
        FitOutput coefficients = predictions;
        coefficients.stride = study.features(ks.end - 1) + 1;
        coefficients_.resize(part.cells.size() * coefficients.stride);
        coefficients.values = coefficients_.data();
        fit_coefficients(set, order, coefficients, poll);
        predict_linear(part, points, coefficients, predictions, poll);
    }
}

void ModelRunner::predict_linear(const FitCall& call, Inputs points, const FitOutput& coefficients,
                                 const FitOutput& out, const Poll& poll) {
    const CellBox& cells = call.cells;
    constexpr std::size_t most_points = 256;  // so that their features stay in cache
    for (std::size_t first = 0; first < points.count; first += most_points) {
        poll();
        const std::size_t count = std::min(most_points, points.count - first);
        point_features_.reshape(count, coefficients.stride);
        std::fill_n(point_features_[0], count, 1.0);
        // The basis fills the padding too, so that has copies of the last point.
        const std::size_t padded = point_features_.stride();
        stretch_.resize(padded * points.dimension);
        for (std::size_t input = 0; input < points.dimension; ++input) {
            const double* const values = points.column(input) + first;
            std::fill_n(std::copy_n(values, count, &stretch_[input * padded]), padded - count,
                        values[count - 1]);
        }
        if (coefficients.stride > 1) {
            basis_->evaluate(stretch_.data(), padded, point_features_[1], path_.math);
        }
        products_.reshape(count, cells.lambdas.size());
        for (std::size_t k = cells.ks.begin; k < cells.ks.end; ++k) {
            const std::size_t cell = cells.index(k, cells.lambdas.begin);
            BVSWEEP_OF_PATH(path_, multiply)
            (point_features_.all().columns(0, study_of(call).features(k) + 1),
             {coefficients.of(cell), 1, coefficients.stride}, products_.all());
            for (std::size_t at = 0; at < cells.lambdas.size(); ++at) {
                std::copy_n(products_[at], count, out.of(cell + at) + first);
            }
        }
    }
}

}  // namespace bvsweep
