#pragma once

#include <optional>
#include <vector>

#include "bvsweep/problem/problem.hpp"

namespace bvsweep {

/// The weights include the density, and sum to one.
struct Quadrature {
    std::vector<double> nodes;
    std::vector<double> weights;
};

/// A composite Gauss rule for a uniform or normal input, cut to suit `basis` and then bisected
/// until it integrates the truth, its square and the squared noise scale.
/// Nothing if that takes too many nodes. Refuses a formula that is not finite or has a pole.
std::optional<Quadrature> build_quadrature(const Problem& problem, const Distribution& distribution,
                                           const Basis& basis);

}  // namespace bvsweep
