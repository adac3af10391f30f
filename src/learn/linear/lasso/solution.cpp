#include "bvsweep/learn/linear/lasso/solution.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace bvsweep {

/// A weight that is zero in theory, as in an exact fit, must not be counted for its rounding error.
void SolutionReader::scatter(const ActiveSet& active, LassoSolution& solution) {
    solution.weights.assign(padded(solution.count), 0.0);
    for (std::size_t i = 0; i < active.size(); ++i) {
        const std::size_t j = active.members()[i];
        if (std::abs(weights_[i]) * design_.length(j) < 1e-12 * design_.target_length()) {
            weights_[i] = 0;
        }
        solution.weights[j] = weights_[i];
    }
}

bool SolutionReader::meets_conditions(const LassoSolution& solution, double share) const {
    return design_.kernels().count_misses({solution.gradients.data(), solution.weights.data(),
                                           design_.lengths(), solution.count,
                                           solution.penalty.bound, solution.penalty.ridge,
                                           share * design_.target_length()}) == 0;
}

/// Among nearly dependent columns, a fit can meet its conditions and still be far from the minimum.
/// So one more Newton step must leave it where it is, and no other unknown may then want to enter.
bool SolutionReader::is_settled(ActiveSet& active, const LassoSolution& solution) {
    const auto& [count, penalty, weights, gradients] = solution;
    std::vector<double> misses(padded(count));
    std::vector<double> step(padded(count));
    for (std::size_t i = 0; i < active.size(); ++i) {
        const double gradient = gradients[active.members()[i]];
        const double weight = weights_[i];
        misses[i] = gradient - penalty.ridge * weight -
                    (weight == 0 ? std::clamp(gradient, -penalty.bound, penalty.bound)
                                 : std::copysign(penalty.bound, weight));
    }
    const double movement = active.solve(misses.data(), step.data());
    std::vector<double> changes(padded(count));
    design_.kernels().combine(active.products(count), step.data(), changes.data());
    for (const std::size_t j : active.members()) {
        changes[j] = gradients[j];
    }
    const double scale = design_.target_length();
    for (std::size_t j = 0; j < count; ++j) {
        if (std::abs(gradients[j] - changes[j]) - penalty.bound >
            2e-13 * scale * design_.length(j)) {
            return false;
        }
    }
    return movement <= 1e-12 * scale * scale;
}

SolutionReader::Verdict SolutionReader::read(Homotopy& path, LassoSolution& solution) {
    const std::size_t count = solution.count;
    std::vector<double>& gradients = solution.gradients;
    for (auto* values : {&weights_, &pulls_, &gradients}) {
        values->resize(padded(count));
    }
    ActiveSet& active = path.active();
    const LassoKernels& kernels = design_.kernels();
    path.read(weights_.data(), pulls_.data());

    // AᵀA is the quick way to the gradients and the RSS, unless large terms cancel.
    if (!active.is_delicate()) {
        scatter(active, solution);
        design_.count_work((active.size() + 20) * count);
        kernels.combine(active.products(count), weights_.data(), gradients.data());
        const std::vector<double>& correlations = design_.correlations();
        std::transform(correlations.data(), correlations.data() + count, gradients.begin(),
                       gradients.begin(), std::minus());
        double squares = design_.target_length() * design_.target_length();
        double terms = design_.target_length();
        for (std::size_t i = 0; i < active.size(); ++i) {
            const std::size_t j = active.members()[i];
            squares -= weights_[i] * (correlations[j] + gradients[j]);
            terms += std::abs(weights_[i]) * design_.length(j);
        }
        if (squares > 1e-7 * terms * terms && meets_conditions(solution, 1e-12)) {
            return {squares, true};
        }
    }

    const double* const targets = design_.form().targets();
    active.refine(targets, pulls_.data(), weights_.data());
    scatter(active, solution);
    const std::span<const double> residuals = active.residuals(targets, weights_.data());
    design_.count_work(residuals.size() * count);
    kernels.dots(design_.columns(count), residuals.data(), gradients.data());
    return {std::inner_product(residuals.begin(), residuals.end(), residuals.begin(), 0.0),
            meets_conditions(solution, tolerance) &&
                (!active.is_delicate() || is_settled(active, solution))};
}

}  // namespace bvsweep
