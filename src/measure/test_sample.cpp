#include "bvsweep/measure/test_sample.hpp"

#include <Eigen/Core>
#include <algorithm>

namespace bvsweep {

TestSample::TestSample(const Problem& problem, const TestMeasure& measure, const Poll& poll)
    : problem_(problem), population_(measure.size) {
    const Study& study = problem.study();
    is_exact_ = study.has_coefficients() && has_exact_average(study);
    // A table's errors have heavier tails than those of a simulation, and need more rows.
    const std::size_t count = std::min<std::size_t>(population_, study.resampling ? 8192 : 2048);
    for (std::size_t i = 0; i < count; ++i) {
        places_.push_back(i * population_ / count);
        ++sizes_.at(i % group_count);
    }
    inputs_.resize(is_exact_ ? 0 : count * problem.dimension());
    const TestPoints points =
        study.resampling ? table_points(problem)
                         : drawn_points(problem, study.simulation.test_inputs, population_);
    for_each_chunk(points, poll, [&](const TestChunk& chunk, IndexRange range) {
        for (std::size_t i = targets_.size(); i < count && places_[i] < range.end; ++i) {
            const std::size_t at = places_[i] - range.begin;
            targets_.push_back(chunk.targets[at]);
            noise_factors_.push_back(chunk.noise_scales[at] * chunk.noise_scales[at]);
            for (std::size_t d = 0; !is_exact_ && d < problem.dimension(); ++d) {
                inputs_[d * count + i] = chunk.inputs[d * range.size() + at];
            }
        }
    });
}

template <class Residual>
void TestSample::add(Residual residual, double sigma, double* out) const {
    const double noise = problem_.has_noise_scale() ? sigma * sigma : 0;
    Groups sums{};
    for (std::size_t first = 0; first < places_.size(); first += group_count) {
        const std::size_t count = std::min(group_count, places_.size() - first);
        for (std::size_t group = 0; group < count; ++group) {
            const double error = residual(first + group);
            sums[group] += error * error + noise * noise_factors_[first + group];
        }
    }
    const Groups deviations = group_deviations(sums, sizes_, static_cast<double>(population_));
    std::transform(deviations.begin(), deviations.end(), out, out, std::plus<>());
}

void TestSample::add_predicted(const double* predictions, double sigma, double* out) const {
    add([&](std::size_t i) { return predictions[places_[i]] - targets_[i]; }, sigma, out);
}

void TestSample::add_linear(std::size_t k, std::span<const double> coefficients, double sigma,
                            double* out, std::size_t stride) {
    const Study& study = problem_.study();
    const std::size_t count = places_.size();
    const std::size_t terms = study.features(k) + 1;
    const std::size_t fits = coefficients.size() / terms;
    if (is_exact_) {
        for (std::size_t fit = 0; fit < fits; ++fit) {
            add([](std::size_t /*point*/) { return 0.0; }, sigma, out + fit * stride);
        }
        return;
    }
    const std::size_t wanted = study.basis->nested ? study.grid.complexities.size() - 1 : k;
    if (features_.empty() || features_of_ != wanted) {
        features_of_ = wanted;
        features_.assign(count * (study.features(wanted) + 1), 1);
        problem_.make_basis(wanted)->evaluate(inputs_.data(), count, features_.data() + count,
                                              scalar_math());
    }
    predictions_.resize(count * fits);
    const auto index = [](std::size_t size) { return static_cast<Eigen::Index>(size); };
    using Matrix = Eigen::Map<const Eigen::MatrixXd>;
    Eigen::Map<Eigen::MatrixXd>(predictions_.data(), index(count), index(fits)).noalias() =
        Matrix(features_.data(), index(count), index(terms)) *
        Matrix(coefficients.data(), index(terms), index(fits));
    for (std::size_t fit = 0; fit < fits; ++fit) {
        const double* const own = &predictions_[fit * count];
        add([&](std::size_t i) { return own[i] - targets_[i]; }, sigma, out + fit * stride);
    }
}

}  // namespace bvsweep
