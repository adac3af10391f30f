#include <cmath>
#include <numeric>

#include "bvsweep/measure/projection.hpp"
#include "bvsweep/problem/covariance.hpp"

namespace bvsweep {
namespace {

/// The rest of a projection's factor after its first row, for the first `count` inputs.
void append_input_rows(const Covariance* covariance, double deviation, std::size_t count,
                       std::vector<double>& factor) {
    if (covariance != nullptr && !covariance->is_structured()) {
        for (std::size_t row = 0; row < count; ++row) {
            for (std::size_t column = row; column < count; ++column) {
                factor.push_back(deviation * covariance->entry(row, column));
            }
        }
        return;
    }
    factor.push_back(1);
    for (std::size_t j = 0; j < count; ++j) {
        factor.push_back(deviation * (covariance == nullptr ? 1 : covariance->diagonal()[j]));
    }
    if (covariance != nullptr && covariance->couplings().front() != 0) {
        factor.push_back(covariance->decay());
        for (std::size_t j = 0; j < count; ++j) {
            factor.push_back(deviation * covariance->couplings()[j]);
        }
    }
}

}  // namespace

bool has_exact_average(const Study& study) {
    return !study.simulation.beta.empty() && study.simulation.test_inputs.code.empty() &&
           study.basis->inputs == BasisKind::Inputs::first_k;
}

// For inputs of mean μ and covariance s² RᵀR, ⟨(b + w·x)²⟩ = (b + μ Σw)² + s² ‖R w‖².
Projection exact_projection(const Problem& problem) {
    const Study& study = problem.study();
    const Distribution& inputs = study.simulation.test_inputs;
    const std::vector<double>& beta = study.simulation.beta;
    const bool is_normal = inputs.kind == Distribution::Kind::normal;
    const double mean = is_normal ? inputs.first : inputs.interval().middle();
    const double deviation = is_normal ? inputs.second : inputs.interval().width() / std::sqrt(12);
    const std::size_t terms = study.complexities.back() + 1;
    const Covariance* const covariance = problem.covariance();

    Projection projection;
    projection.independent = covariance == nullptr || covariance->is_structured();
    projection.factor.assign(terms, mean);
    projection.factor[0] = 1;
    append_input_rows(covariance, deviation, terms - 1, projection.factor);
    projection.target = {mean * std::accumulate(beta.begin(), beta.end(), 0.0)};
    for (const double slope : covariance == nullptr ? beta : covariance->times(beta)) {
        projection.target.push_back(deviation * slope);
    }
    projection.unexplained.resize(projection.target.size() + 1);
    for (std::size_t j = projection.target.size(); j-- > 0;) {
        projection.unexplained[j] =
            projection.unexplained[j + 1] + std::pow(projection.target[j], 2);
    }
    projection.target.resize(terms);
    projection.unexplained.resize(terms + 1);
    return projection;
}

}  // namespace bvsweep
