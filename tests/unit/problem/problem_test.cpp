#include <array>
#include <cmath>
#include <numbers>
#include <set>

#include "bvsweep/measure/test_measure.hpp"
#include "bvsweep/problem/random.hpp"
#include "bvsweep/problem/training_source.hpp"
#include "catch.hpp"
#include "studies.hpp"

using namespace bvsweep;

namespace {

double evaluate(const std::string& text, double x) {
    std::vector<double> scratch;
    const std::array inputs{0.125, x};
    std::array<double, 2> values{};
    Expression(text, 1).evaluate(inputs.data(), 2, values.data(), scalar_math(), scratch);
    return values[1];
}

double variance_of_truth(const std::string& text) {
    const Study study = study_from(text + "\nK = 0");
    return build_test_measure(Problem(study, {}), [] {}).projection(0, 0).unexplained[1];
}

}  // namespace

TEST_CASE("the generator is Philox4x64-10") {
    // Random123's published answer for a zero counter and key.
    const std::array<std::uint64_t, 4> bits{0x16554d9eca36314c, 0xdb20fe9d672d0fdc,
                                            0xd7e772cee186176b, 0x7e68b68aec7ba23b};
    std::array<double, 4> draws{};
    Random(0, scalar_math()).uniform({.count = 4}, draws.data());
    for (std::size_t i = 0; i < bits.size(); ++i) {
        CHECK(draws[i] == (static_cast<double>(bits[i] >> 12U) + 0.5) * 0x1p-52);
    }
}

TEST_CASE("a draw depends on its trial and index, not on how it is fetched") {
    const Noise noise{GENERATE(Noise::Kind::normal, Noise::Kind::uniform, Noise::Kind::laplace,
                               Noise::Kind::student),
                      5};
    Random random(7, scalar_math());
    std::array<double, 33> many{};
    std::array<double, 3> few{};
    random.noise(noise, {.first_trial = 4, .lanes = 3, .count = 11}, many.data());
    random.noise(noise, {.first_trial = 6, .first = 8, .count = 3}, few.data());
    CHECK(few == std::array{many[26], many[29], many[32]});
}

TEST_CASE("formulas mean what they say") {
    CHECK(evaluate("-x**2 + 2^3^2", 3) == 503);
    CHECK(evaluate("PI", 0) == std::numbers::pi);
    CHECK(evaluate("x < 1 ? log(-x) : x > 2 ? 7 : 8", 3) == 7);
    CHECK(evaluate("min(x, 5, 4) - pow(2, floor(x)) / abs(-4)", 3.5) == 1.5);
    CHECK(evaluate("(x > 1 && x <= 3) + (x == 0 || x != 3)", 3) == 1);
    CHECK_THROWS_WITH(evaluate("0,5*x", 0), mentions("comma"));
    CHECK_THROWS_WITH(evaluate("x=5", 0), mentions("assign"));
    CHECK_THROWS_WITH(evaluate("sine(x)", 0), mentions("'sine' is not known"));
}

TEST_CASE("the test average matches integrals in closed form") {
    CHECK_THAT(variance_of_truth("truth = exp(x)\ninputs = normal:0:2"),
               WithinRel(std::exp(8) - std::exp(4), 1e-11));
    CHECK_THAT(variance_of_truth("truth = x > 0.3\ninputs = uniform:0:1"), WithinRel(0.21, 1e-11));
    CHECK_THAT(variance_of_truth("truth = log(x)\ninputs = uniform:0:1"), WithinRel(1, 1e-10));
    CHECK_THAT(variance_of_truth("truth = sin(200*pi*x)\ninputs = uniform:0:1"),
               WithinRel(0.5, 1e-11));
    CHECK_THAT(variance_of_truth("truth = 1e9 + x\ninputs = uniform:0:12"), WithinRel(12, 1e-7));
}

TEST_CASE("a pole is refused even if no node meets it") {
    const std::string truth = GENERATE("1/x", "1/(x - 3.3)", "tan(x)", "1/sqrt(x)");
    CHECK_THROWS_WITH(variance_of_truth("truth = " + truth), mentions("not finite"));
}
