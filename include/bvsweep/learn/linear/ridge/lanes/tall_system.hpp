#pragma once

#include "bvsweep/learn/linear/ridge/lanes/design_reducer.hpp"

namespace bvsweep::BVSWEEP_PATH {

/// One batch with more samples than features, reduced by QR to R w ≈ c. The leading block of R
/// is the same reduction for each smaller K.
class TallSystem {
public:
    /// Derives the system from `design`, for one intercept mode.
    void prepare(const Job& job, Intercept intercept);

    /// The squared targets that the first `count` unknowns cannot reach at any λ.
    [[nodiscard]] Lanes unreachable(std::size_t side, std::size_t count) const {
        return unreachable_[side * (factor.size() + 1) + count];
    }

    /// The RSS of a fit in the first `count` unknowns, by its definition.
    [[nodiscard]] Lanes residual_squares(const Lanes* w, std::size_t count, std::size_t side) const;

    ReducedDesign design;  ///< which all intercept modes share
    Unknowns unknowns;
    Triangle factor;  ///< R, with c for each σ as its sides
    Lanes trace;      ///< of RᵀR

private:
    LaneVector unreachable_;
    LaneVector row_;
};

}  // namespace bvsweep::BVSWEEP_PATH
