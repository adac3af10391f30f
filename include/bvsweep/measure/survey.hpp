#pragma once

#include <cmath>
#include <vector>

#include "bvsweep/core/errors.hpp"
#include "bvsweep/measure/panel.hpp"

namespace bvsweep {

/// The integrals of an `Integrand` from some 70,000 points, and more around its jumps. That is too
/// many to average fits over, but it shows what a lean rule has missed: a narrow feature, or a
/// truth that grows fast in a normal input's tails.
class Survey {
public:
    /// `integrand` must outlive this.
    Survey(Integrand& integrand, const Poll& poll);

    [[nodiscard]] const Measured& total() const { return sums_.back(); }
    [[nodiscard]] Measured over(Interval span) const;

    /// For a normal input: the deviations past which the tails hold nothing but rounding.
    [[nodiscard]] double reach() const;

    /// Whether the integrands are still not small where they can no longer be computed.
    [[nodiscard]] bool diverges() const;

private:
    [[nodiscard]] Measured below(double x) const;
    [[nodiscard]] bool holds_share(Interval span, double share) const;

    Integrand& integrand_;
    std::vector<double> edges_;
    std::vector<Measured> sums_;  ///< up to each edge
    Interval finite_{HUGE_VAL, -HUGE_VAL};
};

}  // namespace bvsweep
