#pragma once

#include <span>
#include <vector>

#include "bvsweep/core/errors.hpp"
#include "bvsweep/measure/test_points.hpp"
#include "bvsweep/problem/problem.hpp"

namespace bvsweep {

/// The test average of a fit's squared error, without the test points.
///
/// Let Q R be the QR factorisation of the weighted test features, the constant first. A fit with
/// the first q terms and coefficients w has the coordinates u = R w in an orthonormal basis, so
/// ⟨(prediction − f)²⟩ = ‖u − target‖² + unexplained[q], and the variance of u is the fit's own.
///
/// Fits without coefficients take √weight × prediction at the test points as their coordinates.
/// Their projection has no factor, and one value of `unexplained`.
struct Projection {
    /// With independent inputs as the features, R is zero off its diagonal and its first row.
    bool independent = false;
    std::vector<double>
        factor;  ///< R's rows from the diagonal; or its first row, then its diagonal
    std::vector<double> target;
    std::vector<double> unexplained;
    /// For classes, those of the test points, and then a 0 for each point of --at. `target` has the
    /// classes' probabilities there, one class after another.
    std::vector<double> weights = {};

    [[nodiscard]] std::size_t terms() const { return target.size(); }

    /// u = R w. `out` may be longer than `coefficients`, which then count as padded with zeros.
    void to_coordinates(std::span<const double> coefficients, std::span<double> out) const;
    /// Inputs with a structured `Covariance` are stored as `independent` ones, followed by its
    /// decay and its couplings. This adds their part of R w to u, for single fits or for lanes of
    /// them.
    template <class Number>
    void add_couplings(const Number* w, std::size_t count, Number* u) const {
        if (factor.size() == 3 * terms()) {
            const double* const couplings = &factor[2 * terms()];
            const double decay = couplings[0];
            Number later(0.0);
            for (std::size_t j = count - 1; j > 0; --j) {
                u[j] += couplings[j] * later;
                later = w[j] + decay * later;
            }
        }
    }

    /// The rows of R that are stored. With fewer test points than terms, the others are zero.
    [[nodiscard]] std::size_t rows() const;
    /// Indexed by column, from `j` on.
    [[nodiscard]] const double* row(std::size_t j) const {
        return factor.data() + j * terms() - j * (j + 1) / 2;
    }
};

/// The projection of the features at position `k` of the K axis.
Projection project(const Problem& problem, std::size_t k, const TestPoints& points,
                   const Poll& poll);

/// Whether the truth is linear and the basis is the inputs themselves.
bool has_exact_average(const Study& study);

/// Where `has_exact_average`, from the inputs' moments.
Projection exact_projection(const Problem& problem);

/// Shards from different machines may differ by the rounding of their C libraries, and no more.
bool agree(const Projection& left, const Projection& right);
bool agree(const std::vector<double>& left, const std::vector<double>& right);

}  // namespace bvsweep
