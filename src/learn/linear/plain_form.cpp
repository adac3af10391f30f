#include "bvsweep/learn/linear/plain_form.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "bvsweep/learn/smoothers.hpp"
#include "bvsweep/problem/problem.hpp"

namespace bvsweep {

PlainForm::PlainForm(const Problem& problem) : problem_(problem) {
    const std::size_t largest = problem.study().complexities.size() - 1;
    const auto basis = problem.make_basis(largest);
    for (std::size_t feature = 0; feature < problem.study().features(largest); ++feature) {
        rounding_floors_.push_back(basis->rounding_floor(feature));
    }
}

std::size_t PlainForm::unknowns(std::size_t k) const {
    return problem_.study().features(k) + 1 - first_column();
}

std::size_t PlainForm::least_rank(std::size_t k) const {
    const Study& study = problem_.study();
    std::vector<double> places;
    if (inputs_.dimension == 1) {
        places.assign(inputs_.values, inputs_.values + samples_);
        std::sort(places.begin(), places.end());
        places.erase(std::unique(places.begin(), places.end()), places.end());
    }
    return bvsweep::least_rank(study, *problem_.make_basis(k), intercept_, samples_,
                               study.features(k), places);
}

void PlainForm::merge_copies(const FitTask& task) {
    sources_.clear();
    roots_.assign(task.first_copy == nullptr ? samples_ : 0, 1);
    if (task.first_copy == nullptr) {
        return;
    }
    for (std::size_t sample = 0; const double copies : count_copies(task)) {
        if (copies > 0) {
            sources_.push_back(sample);
            roots_.push_back(std::sqrt(copies));
        }
        ++sample;
    }
}

void PlainForm::load_column(const double* values, std::size_t column, bool scales, double floor) {
    const double n = as_double(samples_);
    const ColumnMoments moments = column_moments({values, samples_}, floor);
    const ColumnMoments centre = is_centred() ? moments : ColumnMoments{};
    const double scaling = scales ? moments.factor() : 1;
    const auto entry = [=](double value) { return centre.centred(value) * scaling; };
    if (rows() == samples_) {
        std::transform(values, values + samples_, matrix_[column], entry);
    } else {
        std::ranges::transform(
            sources_, roots_, matrix_[column],
            [&](std::size_t sample, double root) { return entry(values[sample]) * root; });
    }
    const double uncentred = moments.squares + n * moments.mean() * moments.mean();
    means_[column] = moments.mean();
    scalings_[column] = scaling;
    squares_[column] = (is_centred() ? moments.squares : uncentred) * scaling * scaling;
    squared_sizes_[column] =
        squares_[column] > 0 ? std::max(uncentred, n * floor * floor) * scaling * scaling : 0;
}

void PlainForm::load(const FitTask& task) {
    inputs_ = task.inputs;
    samples_ = task.training.count;
    intercept_ = task.intercept;
    merge_copies(task);
    const std::size_t count = unknowns(task.cells.ks.end - 1);
    for (auto* values : {&means_, &scalings_, &squares_, &squared_sizes_}) {
        values->resize(count + 1);
    }
    matrix_.reshape(rows(), count + 2);
    std::size_t column = 0;
    if (intercept_ == Intercept::penalized) {
        load_column(std::vector(samples_, 1.0).data(), column++, false);
    }
    for (std::size_t feature = 0; column < count; ++feature) {
        load_column(task.training.column(feature), column++, problem_.study().standardize,
                    rounding_floors_[feature]);
    }
    load_column(task.targets, count, false);
    const double scale = 1 / std::sqrt(as_double(samples_));
    std::ranges::transform(roots_, matrix_[count + 1],
                           [scale](double root) { return scale * root; });
}

bool PlainForm::restore(double* coefficients, std::size_t count) const {
    double* const weights = unknowns_in(coefficients);
    if (problem_.study().standardize) {
        std::transform(weights, weights + count, scalings_.begin(), weights, std::multiplies());
    }
    const double at_means = std::transform_reduce(weights, weights + count, means_.begin(), 0.0);
    if (intercept_ != Intercept::penalized) {
        coefficients[0] = is_centred() ? means_.back() - at_means : 0;
    }
    if (!std::isfinite(at_means)) {
        std::fill(coefficients, weights + count, 0.0);
    }
    return std::isfinite(at_means);
}

}  // namespace bvsweep
