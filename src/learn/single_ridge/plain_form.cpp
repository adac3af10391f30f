#include "bvsweep/learn/single_ridge/plain_form.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <limits>

#include "bvsweep/problem/problem.hpp"

namespace bvsweep {
namespace {

// Eigen orders a sum by the address of its first term, so only aligned columns are summed.
using AlignedArray = Eigen::Map<Eigen::ArrayXd, Eigen::Aligned64>;
using RawArray = Eigen::Map<const Eigen::ArrayXd>;

}  // namespace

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

double PlainForm::rounding(std::size_t count) const {
    return std::numeric_limits<double>::epsilon() *
           (100 + static_cast<double>(count) + 4 * std::sqrt(static_cast<double>(samples_)));
}

std::size_t PlainForm::least_rank(std::size_t k) const {
    const Study& study = problem_.study();
    std::vector<double> places;
    if (inputs_.dimension == 1) {
        places.assign(inputs_.values, inputs_.values + samples_);
        std::sort(places.begin(), places.end());
        places.erase(std::unique(places.begin(), places.end()), places.end());
    }
    const std::size_t rank = problem_.make_basis(k)->least_rank(
        {samples_, study.features(k), intercept_ != Intercept::none, study.has_random_inputs(),
         places});
    return rank - (is_centred() && rank > 0 ? 1 : 0);
}

void PlainForm::merge_copies(const std::uint32_t* first_copy) {
    std::vector<double> copies(samples_);
    sources_.clear();
    for (std::size_t i = 0; i < samples_; ++i) {
        const std::size_t source = first_copy == nullptr ? i : first_copy[i];
        copies[source] += 1;
        if (source == i) {
            sources_.push_back(i);
        }
    }
    roots_.assign(rows(), 1);
    for (std::size_t row = 0; row < rows(); ++row) {
        roots_[0][row] = std::sqrt(copies[sources_[row]]);
    }
}

PlainForm::Moments PlainForm::load_column(const double* values, std::size_t column) {
    const auto size = static_cast<Eigen::Index>(rows());
    const AlignedArray roots(roots_[0], size);
    AlignedArray entries(matrix_[column], size);
    const auto load_from = [&](double origin) {
        if (rows() == samples_) {
            entries = RawArray(values, size) - origin;
        } else {
            std::transform(sources_.begin(), sources_.end(), entries.data(),
                           [&](std::size_t source) { return values[source] - origin; });
            entries *= roots;
        }
    };
    // Measuring from the first value turns a constant column into exact zeros.
    load_from(values[0]);
    const double offset = (entries * roots).sum() / static_cast<double>(samples_);
    entries -= offset * roots;
    const Moments moments{values[0] + offset, entries.square().sum()};
    squares_[column] = moments.spread;
    if (!is_centred()) {
        load_from(0);
        squares_[column] = entries.square().sum();
    }
    return moments;
}

void PlainForm::load_feature(const double* values, std::size_t column, double rounding_floor) {
    const auto n = static_cast<double>(samples_);
    const auto [mean, spread] = load_column(values, column);
    const double size = std::max(spread + n * mean * mean, n * rounding_floor * rounding_floor);
    double scaling = 1;
    // A column that is constant but for rounding keeps its scale, as in scikit-learn.
    if (problem_.study().standardize && spread > std::max(1e-28 * size, 1e-290)) {
        scaling = std::sqrt(n / spread);
        AlignedArray(matrix_[column], static_cast<Eigen::Index>(rows())) *= scaling;
    }
    means_[column] = mean;
    scalings_[column] = scaling;
    squares_[column] *= scaling * scaling;
    squared_sizes_[column] = squares_[column] > 0 ? size * scaling * scaling : 0;
}

void PlainForm::load(const FitTask& task) {
    inputs_ = task.inputs;
    samples_ = task.training.count;
    intercept_ = task.intercept;
    merge_copies(task.first_copy);
    const std::size_t count = unknowns(task.cells.ks.end - 1);
    for (auto* values : {&means_, &scalings_, &squared_sizes_}) {
        values->resize(count);
    }
    squares_.resize(count + 1);
    matrix_.assign(rows(), count + 2);

    std::size_t column = 0;
    if (intercept_ == Intercept::penalized) {
        load_feature(std::vector(samples_, 1.0).data(), column++, 0);
    }
    for (std::size_t feature = 0; column < count; ++feature) {
        load_feature(task.training.column(feature), column++, rounding_floors_[feature]);
    }
    target_mean_ = load_column(task.targets, count).mean;
    const double scale = 1 / std::sqrt(static_cast<double>(samples_));
    std::transform(roots_[0], roots_[0] + rows(), matrix_[count + 1],
                   [scale](double root) { return scale * root; });
}

bool PlainForm::restore(double* coefficients, std::size_t count) const {
    double* const weights = unknowns_in(coefficients);
    double at_means = 0;
    for (std::size_t j = 0; j < count; ++j) {
        weights[j] *= scalings_[j];
        at_means += weights[j] * means_[j];
    }
    if (intercept_ != Intercept::penalized) {
        coefficients[0] = is_centred() ? target_mean_ - at_means : 0;
    }
    if (!std::isfinite(at_means)) {
        std::fill(coefficients, weights + count, 0.0);
    }
    return std::isfinite(at_means);
}

}  // namespace bvsweep
