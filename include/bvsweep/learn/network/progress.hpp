#pragma once

#include <algorithm>
#include <cmath>

namespace bvsweep {

/// The objective RSS + λ‖θ‖² at three moments of one training, and what that says of it.
struct TrainingProgress {
    double start = 0;
    double halfway = 0;
    double end = 0;
    double of_zero = 0;      ///< the objective of the network whose parameters are all zero
    double of_constant = 0;  ///< the RSS of the targets' mean

    /// Adam's steps are bounded, so a rate that is too large seldom leads to an overflow.
    /// It leaves the network worse than it began, and worse than none at all.
    [[nodiscard]] bool diverged() const { return !(end <= std::max(start, of_zero)); }

    /// Whether further steps are not worth taking. A rise is one of Adam's spikes, and passes.
    [[nodiscard]] bool settled() const {
        return interpolates() || (std::abs(halfway - end) <= 0.003 * end && !unfinished());
    }

    /// Its objective may then fall for ever, to no effect.
    [[nodiscard]] bool interpolates() const {
        return std::max(halfway, end) <= 1e-3 * (of_constant > 0 ? of_constant : start);
    }

    /// Whether the second half of the steps still mattered. Either it took a good share off the
    /// objective, or the descent has hardly slowed, as when the target is too far off to reach.
    [[nodiscard]] bool unfinished() const {
        const double late_fall = halfway - end;
        return !interpolates() && (late_fall > 0.03 * end || late_fall >= 0.25 * (start - end));
    }
};

}  // namespace bvsweep
