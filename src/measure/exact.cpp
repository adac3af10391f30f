#include <cmath>
#include <numeric>

#include "bvsweep/measure/projection.hpp"

namespace bvsweep {

bool has_exact_average(const Study& study) {
    return !study.simulation.beta.empty() && study.basis->inputs == BasisKind::Inputs::first_k;
}

// For inputs of mean μ and deviation s, ⟨(b + w·x)²⟩ = (b + μ Σw)² + s² ‖w‖².
Projection exact_projection(const Problem& problem) {
    const Study& study = problem.study();
    const Distribution& inputs = study.simulation.test_inputs;
    const std::vector<double>& beta = study.simulation.beta;
    const bool is_normal = inputs.kind == Distribution::Kind::normal;
    const double mean = is_normal ? inputs.first : inputs.interval().middle();
    const double deviation = is_normal ? inputs.second : inputs.interval().width() / std::sqrt(12);
    const std::size_t terms = study.grid.complexities.back() + 1;

    Projection projection;
    projection.independent = true;
    projection.factor.assign(terms, mean);
    projection.factor.resize(2 * terms, deviation);
    projection.factor[0] = projection.factor[terms] = 1;
    projection.target = {mean * std::accumulate(beta.begin(), beta.end(), 0.0)};
    for (const double slope : beta) {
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
