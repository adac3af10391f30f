#include <algorithm>
#include <cmath>
#include <numeric>

#include "bvsweep/measure/quadrature.hpp"
#include "catch.hpp"
#include "studies.hpp"

using namespace bvsweep;

namespace {

std::vector<double> features_at(const Problem& problem, std::size_t k,
                                const std::vector<double>& x) {
    // The last entry is a guard that the basis must leave alone.
    std::vector<double> features(problem.study().features(k) * x.size() + 1, NAN);
    problem.make_basis(k)->evaluate(x.data(), x.size(), features.data(), scalar_math());
    REQUIRE(std::isnan(features.back()));
    features.pop_back();
    return features;
}

}  // namespace

TEST_CASE("every basis keeps the contract") {
    const BasisKind& kind = basis_kinds()[GENERATE(range(std::size_t{0}, basis_kinds().size()))];
    CAPTURE(kind.name);
    const bool is_linear = kind.inputs == BasisKind::Inputs::first_k;
    const Study study = study_from("inputs = uniform:-1:2\nbasis = " + std::string(kind.name) +
                                   (is_linear ? "\nK = 0,1" : "\nK = 0,5,24"));
    const Problem problem(study, {});
    const std::size_t last = study.complexities.size() - 1;
    const std::vector x{-4.0, -1.0, -0.3, 0.5, 1.7, 2.0, 3.0};
    const std::vector<double> all = features_at(problem, last, x);

    SECTION("K = 0 has no features, and all others are finite, also past the interval") {
        CHECK(features_at(problem, 0, x).empty());
        CHECK(std::isfinite(std::accumulate(all.begin(), all.end(), 0.0)));
    }
    SECTION("a point's features do not depend on its neighbours") {
        const std::vector<double> alone = features_at(problem, last, {x[3]});
        for (std::size_t j = 0; j < alone.size(); ++j) {
            CHECK(alone[j] == all[j * x.size() + 3]);
        }
    }
    SECTION("it is nested exactly if it says so") {
        const std::vector<double> fewer = features_at(problem, 1, x);
        CHECK(std::equal(fewer.begin(), fewer.end(), all.begin()) == kind.nested);
    }
    SECTION("its cuts integrate each squared feature as a fine midpoint rule does") {
        const Poll poll = [] {};
        QuadratureMaker maker(problem, study.simulation.inputs, poll);
        const Quadrature rule = maker.make(*problem.make_basis(last)).value();
        std::vector<double> fine(200'000);
        for (std::size_t i = 0; i < fine.size(); ++i) {
            fine[i] = -1 + 3 * (static_cast<double>(i) + 0.5) / static_cast<double>(fine.size());
        }
        const std::vector<double> at_nodes = features_at(problem, last, rule.nodes);
        const std::vector<double> at_fine = features_at(problem, last, fine);
        for (std::size_t j = 0; j < study.features(last); ++j) {
            double sum = 0;
            for (std::size_t i = 0; i < rule.nodes.size(); ++i) {
                sum += rule.weights[i] * std::pow(at_nodes[j * rule.nodes.size() + i], 2);
            }
            const double* const values = &at_fine[j * fine.size()];
            const double expected = std::inner_product(values, values + fine.size(), values, 0.0) /
                                    static_cast<double>(fine.size());
            CHECK_THAT(sum, WithinRel(expected, 1e-5) || WithinAbs(expected, 1e-12));
        }
    }
}
