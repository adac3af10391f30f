#include "bvsweep/measure/cancellation.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace bvsweep {

Cancellation::Rounding Cancellation::estimate(const Projection& projection, std::size_t k) const {
    const std::size_t terms = projection.terms();
    if (has_coarse_inputs(problem_.study())) {
        return {std::vector(terms, HUGE_VAL), HUGE_VAL};
    }
    std::vector<double> squares(terms);
    // Back substitution with |R| bounds each coefficient, for coordinates that are at most 1.
    std::vector<double> bounds(terms, HUGE_VAL);
    if (projection.independent) {
        const double* const means = projection.factor.data();
        const double* const deviations = means + projection.terms();
        squares[0] = bounds[0] = 1;
        for (std::size_t j = 1; j < terms; ++j) {
            squares[j] = means[j] * means[j] + deviations[j] * deviations[j];
            bounds[j] = 1 / deviations[j];
            bounds[0] += std::abs(means[j]) * bounds[j];
        }
    } else {
        for (std::size_t j = projection.rows(); j-- > 0;) {
            const double* const row = projection.row(j);
            double sum = 1;
            for (std::size_t column = j + 1; column < terms; ++column) {
                sum += std::abs(row[column]) * bounds[column];
                squares[column] += row[column] * row[column];
            }
            bounds[j] = sum / row[j];
            squares[j] += row[j] * row[j];
        }
    }
    const Study& study = problem_.study();
    const auto basis = problem_.make_basis(study.basis->nested ? study.complexities.size() - 1 : k);
    Rounding rounding;
    for (std::size_t j = 0; j < terms; ++j) {
        const double size =
            std::max(std::sqrt(squares[j]), j == 0 ? 0 : 4 * basis->rounding_floor(j - 1));
        rounding.weights.push_back(1e4 * std::numeric_limits<double>::epsilon() * size);
        rounding.gain += std::pow(rounding.weights[j] * bounds[j], 2);
    }
    return rounding;
}

std::optional<Cancellation::Test> Cancellation::test(std::size_t n, std::size_t k, double sigma) {
    const Projection& projection = measure_.projection(n, k);
    Rounding& rounding = known_[&projection];
    if (rounding.weights.empty()) {
        rounding = estimate(projection, k);
    }
    const double truth_squares = projection.unexplained[0];
    const double truth_variance = projection.unexplained[1];
    const double noise = sigma * sigma * measure_.noise_factor(n);
    // Without noise a fit can be exact, and its error is then rounding by right.
    const double floor = noise > 0 ? noise / static_cast<double>(problem_.study().samples[n])
                                   : 1e-6 * (truth_variance > 0 ? truth_variance : truth_squares);
    if (rounding.gain * (floor + truth_squares) < floor / 2) {
        return std::nullopt;
    }
    return Test{rounding.weights, floor, noise > 0};
}

}  // namespace bvsweep
