#pragma once

#include <vector>

#include "bvsweep/stats/estimates.hpp"
#include "bvsweep/stats/metric.hpp"

namespace bvsweep {

/// The estimates of a classifier. Its bias is no quadratic of the mean fit, so its error and its
/// excess from a finite number of trials come from balanced half-samples of the trials
/// (McCarthy, 1969). docs/method.md derives them.

/// Where the terms of `Sum::class_means` lie: the coordinates at all points, and then at the points
/// of --at the losses and the probabilities.
struct ClassTerms {
    std::size_t classes;
    std::size_t points;  ///< those of --at included
    std::size_t chosen;

    [[nodiscard]] std::size_t first_loss() const { return classes * points; }
    [[nodiscard]] std::size_t first_probability() const { return first_loss() + chosen; }
    [[nodiscard]] std::size_t size() const { return first_probability() + classes * chosen; }
};

struct WithError {
    double value;
    double error;
};

struct ClassEstimates {
    Decomposition average;  ///< its loss is that of `estimate_loss`
    WithError disagreement;
    std::vector<Decomposition> points;
    std::vector<double> mean_probabilities;  ///< at those, class by class
};

/// The true distributions of a reference.
Outputs truth_of(const Reference& reference);

/// Its noise, averaged over the test points.
double class_noise(const Reference& reference);

ClassEstimates estimate_classes(const CellTotals& totals, const Reference& reference);

WithError estimate_error_rate(const CellTotals& totals);

}  // namespace bvsweep
