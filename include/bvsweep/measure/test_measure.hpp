#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "bvsweep/measure/test_points.hpp"
#include "bvsweep/problem/problem.hpp"

namespace bvsweep {

/// The test average of a fit's squared error, without the test points.
///
/// Let Q R be the QR factorisation of the weighted test features, the constant first. A fit with
/// the first q terms and coefficients w has the coordinates u = R w in an orthonormal basis, so
/// ⟨(prediction − f)²⟩ = ‖u − target‖² + unexplained[q], and the variance of u is the fit's own.
struct Projection {
    /// With independent inputs as the features, R is zero off its diagonal and its first row.
    bool independent = false;
    std::vector<double>
        factor;  ///< R's rows from the diagonal; or its first row, then its diagonal
    std::vector<double> target;
    std::vector<double> unexplained;

    [[nodiscard]] std::size_t terms() const { return target.size(); }

    /// Indexed by column, from `j` on.
    [[nodiscard]] const double* row(std::size_t j) const {
        return factor.data() + j * terms() - j * (j + 1) / 2;
    }
};

/// All that a sweep knows of the test distribution. Result files keep it, so that a resumed run
/// adds to its sums in the very same coordinates.
struct TestMeasure {
    enum class Rule { quadrature = 0, exact = 1, grid = 2, fixed_points = 3, table_rows = 4 };

    Rule rule = Rule::quadrature;
    std::size_t size = 0;  ///< of the fixed points or the table's test rows
    /// ⟨noise scale²⟩: one value, or on a grid one for each n.
    std::vector<double> noise_factors;
    /// For each noise factor: one for a nested basis, else one for each K.
    std::vector<Projection> projections;
    std::vector<double> point_truths;
    std::vector<double> point_noise_factors;

    [[nodiscard]] double noise_factor(std::size_t n) const {
        return noise_factors[noise_factors.size() > 1 ? n : 0];
    }
    [[nodiscard]] const Projection& projection(std::size_t n, std::size_t k) const;
    [[nodiscard]] std::string describe() const;

    [[nodiscard]] std::vector<double> pack() const;
    static TestMeasure unpack(std::span<const double> values);
};

/// One of several builders of a measure, who take its projections in turn.
struct Turn {
    std::size_t builder = 0;
    std::size_t builders = 1;

    [[nodiscard]] std::size_t builder_of(std::size_t projection) const {
        return projection % builders;
    }
};

/// Chooses the rule and factorises; the projections of other builders stay empty.
/// Throws `InputError` if the truth or a feature is not finite.
TestMeasure build_test_measure(const Problem& problem, const Poll& poll, Turn turn = {});

/// The projection of the features at position `k` of the K axis.
Projection project(const Problem& problem, std::size_t k, const TestPoints& points,
                   const Poll& poll);

}  // namespace bvsweep
