#pragma once

#include <cstddef>

#include "bvsweep/core/array_math.hpp"
#include "bvsweep/study/metric_kind.hpp"

namespace bvsweep {

/// Numbers at some points, one output after another: a regression's one, or one for each class.
struct Outputs {
    const double* values = nullptr;
    std::size_t points = 0;
    std::size_t outputs = 1;
    std::size_t stride = points;

    [[nodiscard]] const double* operator[](std::size_t output) const {
        return values + output * stride;
    }
    [[nodiscard]] Outputs part(std::size_t first, std::size_t count) const {
        return {values + first, count, outputs, stride};
    }
};

/// A loss, and its split at each point. docs/method.md has the formulas.
///
/// A fit is judged by its *coordinates*, whose mean over the trials is the central fit. `truth` is
/// the true value, or the true distribution of the classes. The variance is the loss less the
/// noise and the bias. The functions after the first write one number for each point.
struct Metric {
    /// Writes them with a stride of `fit.points`. Null if they are the fit itself.
    void (*coordinates)(Outputs fit, double smoothing, const ArrayMath& math,
                        double* out) = nullptr;
    /// The expected loss, noise included.
    void (*loss)(Outputs truth, Outputs coordinates, double* out) = nullptr;
    void (*noise)(Outputs truth, double* out) = nullptr;
    void (*bias)(Outputs truth, Outputs mean, double* out) = nullptr;
    /// From two independent fits, a number whose mean is the variance. Null if there is none.
    void (*gap)(Outputs first, Outputs second, double* out) = nullptr;
    bool has_votes = false;  ///< whether the coordinates are votes
    /// Above the size of any coordinate or loss of classes, and a power of two.
    double range = 1;
};

const Metric& metric_of(MetricKind kind);

/// The share of the votes that go against the main prediction.
void disagreement(Outputs mean_votes, double* out);

}  // namespace bvsweep
