#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "bvsweep/measure/doubt.hpp"
#include "bvsweep/measure/projection.hpp"
#include "bvsweep/measure/test_points.hpp"
#include "bvsweep/problem/problem.hpp"

namespace bvsweep {

/// What the coordinates of a cell's fits are compared with.
struct Goal {
    std::span<const double> target;
    double unexplained = 0;  ///< the part of bias² that no fit of this size can remove
};

/// All that a sweep knows of the test distribution. Result files keep it, so that a resumed run
/// adds to its sums in the very same coordinates.
struct TestMeasure {
    enum class Rule {
        quadrature = 0,
        exact = 1,
        grid = 2,
        fixed_points = 3,
        table_rows = 4,
        folds = 5
    };

    Rule rule = Rule::quadrature;
    Doubt doubt = Doubt::none;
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
    [[nodiscard]] Goal goal(const Study& study, std::size_t n, std::size_t k) const;
    /// Whether the test points are a random sample, so that the average has an error of its own.
    [[nodiscard]] bool is_sampled() const { return rule >= Rule::fixed_points; }
};

/// Their rules, in words.
std::string describe_measures(std::span<const TestMeasure> measures);

/// The measures of a study's substudies as one list of numbers, and back.
std::vector<double> pack_measures(std::span<const TestMeasure> measures);
std::vector<TestMeasure> unpack_measures(std::span<const double> values);

/// One of several builders of a measure, who take its projections in turn.
struct Turn {
    std::size_t builder = 0;
    std::size_t builders = 1;

    [[nodiscard]] std::size_t builder_of(std::size_t projection) const {
        return projection % builders;
    }
};

/// For fits with coefficients: chooses the rule and factorises; the projections of other builders
/// stay empty. Throws `InputError` if the truth or a feature is not finite.
TestMeasure build_test_measure(const Problem& problem, const Poll& poll, Turn turn = {});

/// The inputs of the points of --at, one input after another.
std::vector<double> chosen_inputs(const Study& study);

/// For fits that are compared by their predictions: one set of points, or on a grid one for each n.
struct PointRule {
    TestMeasure::Rule rule = TestMeasure::Rule::quadrature;
    std::vector<TestPoints> sets;
    bool diverges = false;  ///< see `QuadratureMaker`
};

PointRule choose_test_points(const Problem& problem);

/// The measure whose coordinates are √weight × prediction at those points, or that of classes.
TestMeasure measure_at_points(const Problem& problem, const PointRule& points, const Poll& poll);

bool agree(std::span<const TestMeasure> left, std::span<const TestMeasure> right);

}  // namespace bvsweep
