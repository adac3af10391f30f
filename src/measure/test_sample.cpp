#include "bvsweep/measure/test_sample.hpp"

#include <algorithm>

#include "bvsweep/core/vectorised.hpp"

namespace bvsweep {
namespace {

/// At the points of one round, whose features are `[feature][group]`. The intercept comes first.
void predict(const double* features, std::span<const double> coefficients, Groups& predictions) {
    constexpr std::size_t in_registers = 8;
    for (std::size_t first = 0; first < group_count; first += 4 * in_registers) {
        Four sums[in_registers];  // NOLINT(*-avoid-c-arrays): a template would drop the alignment
        _Pragma("GCC unroll 8") for (Four& sum : sums) {
            sum = Four{} + coefficients.front();
        }
        for (std::size_t term = 1; term < coefficients.size(); ++term) {
            const double* const feature = features + (term - 1) * group_count + first;
            _Pragma("GCC unroll 8") for (std::size_t i = 0; i < in_registers; ++i) {
                sums[i] += coefficients[term] * reinterpret_cast<const Four*>(feature)[i];
            }
        }
        _Pragma("GCC unroll 8") for (std::size_t i = 0; i < in_registers; ++i) {
            reinterpret_cast<Four*>(&predictions[first])[i] = sums[i];
        }
    }
}

}  // namespace

TestSample::TestSample(const Problem& problem, const TestMeasure& measure, const Poll& poll)
    : problem_(problem), population_(measure.size) {
    const Study& study = problem.study();
    is_exact_ = study.has_coefficients && has_exact_average(study);
    // A table's errors have heavier tails than those of a simulation, and need more rows.
    const std::size_t count = std::min<std::size_t>(population_, study.resampling ? 8192 : 2048);
    for (std::size_t i = 0; i < count; ++i) {
        places_.push_back(i * population_ / count);
        ++sizes_.at(i % group_count);
    }
    rounds_ = divide_up(count, group_count);
    const std::size_t dimension = is_exact_ ? 0 : problem.dimension();
    inputs_.resize(rounds_ * dimension * group_count);
    const TestPoints points =
        study.resampling ? table_points(problem)
                         : drawn_points(problem, study.simulation.test_inputs, population_);
    for_each_chunk(points, poll, [&](const TestChunk& chunk, IndexRange range) {
        for (std::size_t i = targets_.size(); i < count && places_[i] < range.end; ++i) {
            const std::size_t at = places_[i] - range.begin;
            targets_.push_back(chunk.targets[at]);
            noise_factors_.push_back(chunk.noise_scales[at] * chunk.noise_scales[at]);
            for (std::size_t d = 0; d < dimension; ++d) {
                inputs_[(i / group_count * dimension + d) * group_count + i % group_count] =
                    chunk.inputs[d * range.size() + at];
            }
        }
    });
}

std::size_t TestSample::points_in(std::size_t round) const {
    return std::min(group_count, places_.size() - round * group_count);
}

inline void TestSample::add_errors(std::size_t round, const Groups& predictions, double sigma,
                                   Groups& sums) const {
    const double noise = problem_.has_noise_scale() ? sigma * sigma : 0;
    const double* const targets = &targets_[round * group_count];
    const double* const noise_factors = &noise_factors_[round * group_count];
    for (std::size_t group = 0, count = points_in(round); group < count; ++group) {
        const double error = is_exact_ ? 0 : predictions[group] - targets[group];
        sums[group] += error * error + noise * noise_factors[group];
    }
}

void TestSample::add_deviations(const Groups& sums, double* out) const {
    const Groups deviations = group_deviations(sums, sizes_, static_cast<double>(population_));
    std::transform(deviations.begin(), deviations.end(), out, out, std::plus<>());
}

void TestSample::add_predicted(const double* predictions, double sigma, double* out) const {
    Groups sums{};
    Groups sampled{};
    for (std::size_t round = 0; round < rounds_; ++round) {
        for (std::size_t group = 0; group < points_in(round); ++group) {
            sampled[group] = predictions[places_[round * group_count + group]];
        }
        add_errors(round, sampled, sigma, sums);
    }
    add_deviations(sums, out);
}

void TestSample::evaluate_features(std::size_t k) {
    const Study& study = problem_.study();
    const std::size_t wanted = study.basis->nested ? study.complexities.size() - 1 : k;
    if (is_exact_ || features_of_ == wanted) {
        return;
    }
    features_of_ = wanted;
    const std::size_t stride = study.features(wanted) * group_count;
    features_.resize(rounds_ * stride);
    const auto basis = problem_.make_basis(wanted);
    for (std::size_t round = 0; round < rounds_; ++round) {
        basis->evaluate(inputs_.data() + round * problem_.dimension() * group_count, group_count,
                        features_.data() + round * stride, scalar_math());
    }
}

// Round by round, so that the features stay in cache for all the fits.
BVSWEEP_VECTORISED void TestSample::sum_errors(std::span<const double> coefficients, double sigma,
                                               std::span<Groups> sums) const {
    const std::size_t terms = coefficients.size() / sums.size();
    Groups predictions{};
    for (std::size_t round = 0; round < rounds_; ++round) {
        for (std::size_t fit = 0; fit < sums.size(); ++fit) {
            if (!is_exact_) {
                predict(features_.data() + round * (features_.size() / rounds_),
                        coefficients.subspan(fit * terms, terms), predictions);
            }
            add_errors(round, predictions, sigma, sums[fit]);
        }
    }
}

void TestSample::add_linear(std::size_t k, std::span<const double> coefficients, double sigma,
                            double* out, std::size_t stride) {
    evaluate_features(k);
    std::vector<Groups> sums(coefficients.size() / (problem_.study().features(k) + 1));
    sum_errors(coefficients, sigma, sums);
    for (std::size_t fit = 0; fit < sums.size(); ++fit) {
        add_deviations(sums[fit], out + fit * stride);
    }
}

}  // namespace bvsweep
