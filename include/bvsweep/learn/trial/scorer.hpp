#pragma once

#include <array>
#include <span>
#include <vector>

#include "bvsweep/problem/problem.hpp"
#include "bvsweep/stats/metric.hpp"

namespace bvsweep {

/// Applies metrics to fits. What it returns lasts until the next call of the same function.
class Scorer {
public:
    Scorer(const Problem& problem, const ArrayMath& math)
        : classes_(problem.classes()), smoothing_(problem.study().smoothing), math_(math) {}

    /// What fits are compared with, at their first points. Either must outlive its use.
    void set_truth(Outputs truth) { truth_ = truth; }
    void set_targets(std::span<const double> targets);

    /// Each of the two `slot`s holds one fit's.
    Outputs coordinates(MetricKind metric, Outputs fit, std::size_t slot = 0);
    std::span<const double> losses(MetricKind metric, Outputs coordinates);
    /// At all the points of the fits; empty for a metric that has none.
    std::span<const double> gaps(MetricKind metric, Outputs first, Outputs second);
    double total_loss(MetricKind metric, Outputs fit);

private:
    std::size_t classes_;
    double smoothing_;
    const ArrayMath& math_;
    Outputs truth_;
    std::array<std::vector<double>, 2> coordinates_;
    std::vector<double> indicators_, losses_, gaps_;
};

/// Returns `loss`, or throws `InputError` if it is the log loss of a probability of 0.
double finite_loss(MetricKind metric, double loss);

}  // namespace bvsweep
